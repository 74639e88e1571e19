package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/crease/crease/bench"
	"github.com/crease/crease/cmd/internal/outfile"
	"github.com/crease/crease/kernel"
)

func init() { register(newBench) }

// Limits on one measurement, far above any use.
const (
	maxBenchRuns = 1000
	maxBenchTime = time.Minute
)

type benchCommand struct {
	*app
	options                  bench.Options
	list                     bool
	save, benchstat, compare string
	threshold                float64
}

func newBench(a *app) *cobra.Command {
	b := benchCommand{app: a}
	cmd := &cobra.Command{
		Use:   "bench [WORKLOAD...]",
		Short: "Time the engine, and each kernel against the limits of this core",
		Long: `Time the engine, and each kernel against the limits of this core.

A WORKLOAD is a name such as sweep/64x2, or a group: sweep, trace, slice, train,
kernel, peak, threads or width. With none, all are timed, which takes minutes.
Every instruction set is timed beside the gonum reference, unless --kernel names one.`,
		Example: `  crease bench sweep/64x2 kernel/product
  crease bench sweep trace --kernel auto --save before.json
  crease bench sweep trace --kernel auto --compare before.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			b.options.Workloads, b.options.Threads, b.options.Kernels = args, a.threads, checkedKernels()
			b.options.Sets, b.options.Gonum = chosenSets(cmd), !cmd.Flags().Changed("kernel")
			return b.run(cmd.Context())
		},
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			names, _ := bench.Options{Sets: kernel.Available(), Kernels: checkedKernels(), Threads: a.threads}.Names()
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
	flags := cmd.Flags()
	flags.Var(newCount(&b.options.Runs, 10, 1), "runs", "timed runs of each workload; a slow one stops after 5 s in all")
	flags.DurationVar(&b.options.Time, "time", 50*time.Millisecond, "`LENGTH` of a run, as in 200ms or 1s")
	flags.BoolVar(&b.list, "list", false, "list the workloads, and time nothing")
	flags.StringVar(&b.save, "save", "", "save the results as JSON in `FILE`")
	flags.StringVar(&b.benchstat, "benchstat", "", "write every run to `FILE` in benchstat's format")
	flags.StringVar(&b.compare, "compare", "", "compare with the results saved in `FILE`, and fail on a significant slowdown")
	flags.Var(newNumber(&b.threshold, 10), "threshold", "the least change, in percent, that --compare counts")
	return cmd
}

func (b *benchCommand) run(ctx context.Context) error {
	names, err := b.options.Names()
	if err != nil {
		return err
	}
	if b.list {
		return b.print(map[string][]string{"workloads": names}, func() string { return strings.Join(names, "\n") + "\n" })
	}
	if err := b.check(); err != nil {
		return err
	}
	saved, err := b.loadSaved(names)
	if err != nil {
		return err
	}
	var bar progress
	b.options.Progress = func(done, total int) {
		if done == 1 {
			bar = b.newProgress(int64(total), "runs")
		}
		bar.set(int64(done))
	}
	run, err := bench.Measure(ctx, b.options)
	bar.close()
	if err != nil {
		return err
	}
	return b.report(run, saved)
}

func (b *benchCommand) check() error {
	switch o := b.options; {
	case o.Runs > maxBenchRuns:
		return fmt.Errorf("--runs %d is too many; use at most %d", o.Runs, maxBenchRuns)
	case o.Time < time.Millisecond || o.Time > maxBenchTime:
		return fmt.Errorf("--time %v is out of range; use 1ms to 1m", o.Time)
	case b.threshold < 0:
		return fmt.Errorf("--threshold %v is negative; use a percentage such as 10", b.threshold)
	}
	return outfile.CheckAll([]string{b.save, b.benchstat}, b.compare)
}

// loadSaved reads the run to compare with, if there is one.
func (b *benchCommand) loadSaved(workloads []string) (*bench.Run, error) {
	if b.compare == "" {
		return nil, nil
	}
	file, err := os.Open(b.compare)
	if err != nil {
		return nil, fmt.Errorf("--compare: %w; name a file that --save wrote", err)
	}
	defer func() { _ = file.Close() }() // it was only read
	saved, err := bench.Load(file)
	if err != nil {
		return nil, fmt.Errorf("--compare %s: %w", b.compare, err)
	}
	if !slices.ContainsFunc(saved.Results, func(r bench.Result) bool {
		sameSet := slices.ContainsFunc(b.options.Sets, func(s kernel.Set) bool { return s.String() == r.Kernel })
		return sameSet && r.Group() != bench.GroupPeak && slices.Contains(workloads, r.Workload)
	}) {
		return nil, fmt.Errorf("--compare %s has none of these workloads on this kernel; time the ones that it holds", b.compare)
	}
	return saved, nil
}

func (b *benchCommand) report(run, saved *bench.Run) error {
	var changes []bench.Change
	if saved != nil {
		changes = run.Compare(saved, b.threshold)
		if saved.CPU != run.CPU {
			b.note("%s was measured on %q, so a change may be the machine's", b.compare, saved.CPU)
		}
	}
	for _, warning := range run.Warnings {
		b.note("%s", warning)
	}
	err := b.print(struct {
		*bench.Run
		Comparison []bench.Change `json:"comparison"`
	}{run, changes}, func() string { return benchText(run, changes) })
	if b.save != "" {
		err = errors.Join(err, outfile.Write(b.save, run.Save))
	}
	if b.benchstat != "" {
		err = errors.Join(err, outfile.Write(b.benchstat, run.WriteBenchstat))
	}
	if err != nil {
		return err
	}
	if len(run.Rejected) > 0 {
		return fmt.Errorf("a kernel failed validation, so its instruction set was not timed: %s; see crease validate", run.Rejected[0])
	}
	if slower := slices.DeleteFunc(changes, func(c bench.Change) bool { return c.Verdict != bench.Slower }); len(slower) > 0 {
		return fmt.Errorf("%s slowed down since %s, as %s on %s by %.0f%%; if the machine was busy, run it again",
			plural(len(slower), "result"), b.compare, slower[0].Workload, slower[0].Kernel, slower[0].Percent)
	}
	return nil
}
