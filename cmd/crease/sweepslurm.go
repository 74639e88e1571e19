package main

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/minio/sha256-simd"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/crease/crease/cmd/internal/slurm"
	"github.com/crease/crease/engine/sweep"
)

// slurmFlags say how a sweep is submitted.
type slurmFlags struct {
	flags       *pflag.FlagSet
	tasks, cpus int
	others      []string
	wait, print bool
}

// sbatchFlags are passed on under their own names.
var sbatchFlags = []string{"partition", "time", "account", "mem", "cpus-per-task"}

func addSlurmFlags(cmd *cobra.Command) *slurmFlags {
	f := &slurmFlags{flags: cmd.Flags()}
	f.flags.Var(newCount(&f.tasks, 0, 1), "slurm", "submit the sweep as a Slurm job array of this many tasks; needs --out")
	f.flags.String("partition", "", "with --slurm: the partition's `NAME`")
	f.flags.String("time", "", "with --slurm: each task's time `LIMIT`, as in 2:00:00")
	f.flags.String("account", "", "with --slurm: the `NAME` of the account to charge")
	f.flags.String("mem", "", "with --slurm: each task's memory `SIZE`, as in 1G")
	f.flags.Var(newCount(&f.cpus, 0, 1), "cpus-per-task", "with --slurm: CPUs for each task (default: the cluster's)")
	f.flags.StringArrayVar(&f.others, "sbatch", nil, "with --slurm: any other sbatch `OPTION`, as in --sbatch=--qos=long; repeatable")
	f.flags.BoolVar(&f.wait, "wait", false, "with --slurm: wait for the tasks, then print the result")
	f.flags.BoolVar(&f.print, "print-script", false, "with --slurm: print the batch script instead of submitting it")
	return f
}

// passedOn writes those of the named flags that were given.
func (f *slurmFlags) passedOn(names ...string) []string {
	var options []string
	for _, name := range names {
		if flag := f.flags.Lookup(name); flag.Changed {
			options = append(options, "--"+name+"="+flag.Value.String())
		}
	}
	return options
}

func (f *slurmFlags) options() []string { return append(f.passedOn(sbatchFlags...), f.others...) }

func (c *sweepCommand) checkSlurm() error {
	f := c.slurm
	if f.tasks == 0 {
		if stray := f.passedOn(append(sbatchFlags, "sbatch", "wait", "print-script")...); len(stray) > 0 {
			name, _, _ := strings.Cut(stray[0], "=")
			return fmt.Errorf("%s is for a Slurm job; add --slurm TASKS, or leave it out", name)
		}
		return nil
	}
	switch {
	case c.options.Dir == "" && !c.dryRun:
		return errors.New("--slurm needs a folder that every node can write; add --out DIR")
	case c.shard != "":
		return errors.New("--slurm gives each task its shard; leave --shard out")
	case c.rows != "":
		return errors.New("--rows cannot go with --slurm, whose tasks would share one file; use --shard, with a file for each")
	case f.wait && f.print:
		return errors.New("--print-script submits nothing to wait for; leave --wait out")
	case !f.wait && (c.outputs.plot != "" || c.outputs.export != ""):
		return errors.New("--plot and --export need the result; add --wait, or give them to crease report later")
	}
	for _, option := range f.options() {
		if err := slurm.CheckOption(option); err != nil {
			return err
		}
	}
	return nil
}

// submit sends Slurm the shards that are neither finished nor in its queue.
func (c *sweepCommand) submit(ctx context.Context, plan sweep.Plan) error {
	dir, err := filepath.Abs(c.options.Dir)
	if err != nil {
		return err
	}
	array, err := c.newArray(dir, plan)
	if err != nil {
		return err
	}
	var queued []int
	if !c.slurm.print { // before the folder is read, so that a task that ends meanwhile is in one or the other
		if queued, err = array.Queued(ctx); err != nil {
			return err
		}
		slices.Sort(queued)
	}
	report, err := sweep.Load(dir)
	if err != nil {
		return err
	}
	array.Tasks = slices.DeleteFunc(report.Unfinished, func(task int) bool { _, found := slices.BinarySearch(queued, task); return found })
	switch {
	case c.slurm.print:
		return c.printScript(array)
	case len(array.Tasks)+len(queued) == 0:
		c.note("nothing to submit: %s is complete", c.options.Dir)
		return c.outputs.report(ctx, report)
	}
	job, message, err := c.enqueue(ctx, array, dir)
	if err != nil {
		return err
	}
	if len(queued) > 0 {
		message += fmt.Sprintf("; already in the queue: %s", slurm.Ranges(queued))
	}
	if c.slurm.wait {
		c.note("%s", message)
		return c.await(ctx, array, dir)
	}
	document := map[string]any{"job": job, "submitted": append([]int{}, array.Tasks...), "queued": append([]int{}, queued...)}
	return c.print(document, func() string {
		return fmt.Sprintf("%s\nfollow it with: crease report %s\n", message, slurm.Quote(c.options.Dir))
	})
}

// newArray makes tasks that take their plan from the folder, so that editing a
// plan file changes nothing in the queue.
func (c *sweepCommand) newArray(dir string, plan sweep.Plan) (slurm.Array, error) {
	program, err := os.Executable()
	if err != nil {
		return slurm.Array{}, err
	}
	identity, err := json.Marshal([]any{dir, plan, c.slurm.tasks})
	sum := sha256.Sum256(identity)
	return slurm.Array{
		Name:    "crease-" + hex.EncodeToString(sum[:5]),
		Command: append([]string{program, "sweep", "--out", dir}, c.slurm.passedOn("kernel", "exact", "max-breakpoints", "max-cells")...),
		Shards:  c.slurm.tasks,
		Options: c.slurm.options(),
	}, err
}

func (c *sweepCommand) printScript(array slurm.Array) error {
	if len(array.Tasks) == 0 {
		return fmt.Errorf("%s is complete, so there is no script; see the result with crease report", c.options.Dir)
	}
	script, err := array.Script()
	if err != nil {
		return err
	}
	return c.print(map[string]string{"script": script}, func() string { return script })
}

// enqueue returns the job's number, or nil if no task is left to submit.
func (c *sweepCommand) enqueue(ctx context.Context, array slurm.Array, dir string) (job any, message string, err error) {
	if len(array.Tasks) == 0 {
		return nil, "nothing to submit", nil
	}
	logs := filepath.Join(dir, "logs")
	if err := os.MkdirAll(logs, 0o777); err != nil {
		return nil, "", fmt.Errorf("%w; make the run folder writable", err)
	}
	id, err := array.Submit(ctx, logs)
	return id, "submitted job " + id + ": tasks " + slurm.Ranges(array.Tasks) + " of " + strconv.Itoa(array.Shards), err
}

func (c *sweepCommand) await(ctx context.Context, array slurm.Array, dir string) error {
	bar := c.newProgress(int64(array.Shards), "tasks")
	err := array.Wait(ctx, func(left int) { bar.set(int64(max(array.Shards-left, 0))) })
	bar.close()
	if err != nil {
		return fmt.Errorf("%w while waiting; the tasks go on, and scancel --name %s stops them", err, array.Name)
	}
	report, err := sweep.Load(dir)
	if err != nil {
		return err
	}
	if err := c.outputs.report(ctx, report); err != nil || len(report.Unfinished) == 0 {
		return err
	}
	return fmt.Errorf("tasks %s ended early, as the logs in %s may explain; repeat the command to submit them again",
		slurm.Ranges(report.Unfinished), filepath.Join(c.options.Dir, "logs"))
}
