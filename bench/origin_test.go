package bench

import (
	"runtime/debug"
	"testing"
)

func TestCommit(t *testing.T) {
	checkout := func(modified string) debug.BuildInfo {
		return debug.BuildInfo{
			Main:     debug.Module{Version: "v1.2.0"},
			Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "c0ffee"}, {Key: "vcs.modified", Value: modified}},
		}
	}
	for want, info := range map[string]debug.BuildInfo{
		"c0ffee":       checkout("false"),
		"c0ffee-dirty": checkout("true"),
		"0123456789ab": {Main: debug.Module{Version: "v1.2.1-0.20260102030405-0123456789ab", Sum: "h1:"}},
		"v1.2.0":       {Main: debug.Module{Version: "v1.2.0", Sum: "h1:"}},
		"unknown":      {Main: debug.Module{Version: "(devel)"}},
	} {
		if got := commit(&info); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
