package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crease/crease/kernel"
	"github.com/crease/crease/kernel/exercise"
	"github.com/crease/crease/validate"
)

func init() { register(newValidate) }

const maxValidateSamples = 1_000_000

// checkedKernels is a variable so that tests can add a faulty kernel.
var checkedKernels = exercise.Kernels

// chosenSets is every instruction set that this CPU has, unless --kernel names one.
func chosenSets(cmd *cobra.Command) []kernel.Set {
	if cmd.Flags().Changed("kernel") {
		return []kernel.Set{kernel.Active()}
	}
	return kernel.Available()
}

func newValidate(a *app) *cobra.Command {
	var o validate.Options
	var m modelFlags
	cmd := &cobra.Command{
		Use:   "validate [MODEL]",
		Short: "Cross-check the kernels and the engine, on this CPU or on your model",
		Long: `Cross-check the kernels and the engine, on this CPU or on your model.

Each kernel is compared with its portable twin, and the engine with independent
references in floating point and in rationals: on random and degenerate networks,
or on MODEL. Without a model, the generator is tested too, and sweeps are compared
with theory. Every instruction set is checked, unless --kernel names one.`,
		Example: `  crease validate
  crease validate model.onnx
  crease validate --only segments,planes --samples 1000 --seed 7`,
		Args: func(cmd *cobra.Command, args []string) error {
			return needs([]string{"MODEL"}[:min(len(args), 1)]...)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.Samples > maxValidateSamples {
				return fmt.Errorf("--samples %d is too many; use at most %d, and further seeds", o.Samples, maxValidateSamples)
			}
			if len(args) == 1 {
				loaded, err := m.load(args[0])
				if err != nil {
					return err
				}
				o.Model = loaded.Network
			}
			for i, name := range o.Only {
				o.Only[i] = strings.ToLower(strings.TrimSpace(name))
			}
			o.Sets, o.Kernels, o.Threads = chosenSets(cmd), checkedKernels(), a.threads
			bar := a.newProgress(-1, "checks")
			o.Progress = func() { bar.add(1) }
			rows, err := validate.Run(cmd.Context(), o)
			bar.close()
			if err != nil {
				return err
			}
			return a.reportValidation(o, rows)
		},
	}
	m.register(cmd)
	flags := cmd.Flags()
	flags.Var(newCount(&o.Seed, 1, 0), "seed", "seed of every random choice")
	flags.Var(newCount(&o.Samples, 32, 1), "samples", "networks of each kind, or segments through MODEL; the other checks grow with it")
	flags.StringSliceVar(&o.Only, "only", nil, "run only these `CHECKS`: "+strings.Join(validate.Checks(), ", "))
	completeWith(cmd, "only", validate.Checks()...)
	return cmd
}

type validationRow struct {
	Check    string   `json:"check"`
	Subject  string   `json:"subject"`
	Against  string   `json:"against"`
	Kernels  []string `json:"kernels"`
	Compared int      `json:"compared"`
	Unit     string   `json:"unit"`
	Worst    number   `json:"worst"`
	Limit    number   `json:"limit"`
	Measure  string   `json:"measure"`
	Passed   bool     `json:"passed"`
	Failure  string   `json:"failure,omitempty"`
}

func (a *app) reportValidation(o validate.Options, rows []*validate.Row) error {
	results := []validationRow{}
	for _, r := range rows {
		if r.Compared == 0 { // as when the guard sends every segment to integers
			continue
		}
		var sets []string
		for _, set := range r.Sets {
			sets = append(sets, set.String())
		}
		results = append(results, validationRow{
			r.Check, r.Subject, r.Against, sets, r.Compared, r.Unit, number(r.Worst), number(r.Limit), r.Measure, r.Failure == "", r.Failure,
		})
	}
	if len(results) == 0 {
		return fmt.Errorf("nothing was compared, as %s is the twin itself; run another check, or another kernel", kernel.Generic)
	}
	failed := slices.DeleteFunc(slices.Clone(results), func(r validationRow) bool { return r.Passed })
	err := a.print(struct {
		Seed    uint64          `json:"seed"`
		Samples int             `json:"samples"`
		Passed  bool            `json:"passed"`
		Results []validationRow `json:"results"`
	}{o.Seed, o.Samples, len(failed) == 0, results}, func() string { return validationText(o, results, failed) })
	if err != nil || len(failed) == 0 {
		return err
	}
	return fmt.Errorf("%d of %d comparisons failed, first %s; replay it with --seed %d --samples %d --only %s",
		len(failed), len(results), failed[0].Failure, o.Seed, o.Samples, failed[0].Check)
}

func validationText(o validate.Options, results, failed []validationRow) string {
	table := newTextTable("check", "against", "kernels", "compared", "worst error", "limit", "")
	for _, r := range results {
		verdict, compared := "ok", plural(r.Compared, r.Unit)
		if !r.Passed {
			verdict = "FAILED"
		}
		table.add(r.Check+": "+r.Subject, r.Against, strings.Join(r.Kernels, ","), compared,
			r.Worst.format("%.2g")+" "+r.Measure, r.Limit, verdict)
	}
	text := table.String() + "\n"
	for _, r := range failed {
		text += fmt.Sprintf("FAILED %s: %s\n", r.Check, r.Failure)
	}
	return text + fmt.Sprintf("%d of %d comparisons passed, with seed %d.\n", len(results)-len(failed), len(results), o.Seed)
}
