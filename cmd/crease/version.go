package main

import (
	"fmt"

	"github.com/crease/crease/bench"
	"github.com/crease/crease/kernel"
)

func (a *app) printVersion() error {
	o, set := bench.Here(), kernel.Active().String()
	return a.print(struct {
		bench.Origin
		Kernel string `json:"kernel"`
	}{o, set}, func() string {
		return fmt.Sprintf("crease %s\ncommit %s\nbuilt  %s %s/%s\ncpu    %s\nkernel %s\n", o.Version, o.Commit, o.Go, o.OS, o.Arch, o.CPU, set)
	})
}
