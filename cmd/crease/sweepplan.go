package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/crease/crease/cmd/internal/planfile"
	"github.com/crease/crease/engine/plane"
	"github.com/crease/crease/engine/sweep"
)

const defaultNetworks = 1000

// sweepPlanFlags say what a sweep measures.
type sweepPlanFlags struct {
	flags    *pflag.FlagSet
	law      *lawFlags
	segment  *segmentFlags
	ball     *ballFlags
	box      *plane.Box
	networks uint64
	settings sweep.Plan // without rows
}

func addSweepPlanFlags(cmd *cobra.Command) *sweepPlanFlags {
	f := &sweepPlanFlags{flags: cmd.Flags(), law: addLawFlags(cmd), segment: addSegmentFlags(cmd), ball: addBallFlags(cmd, planfile.DefaultChords)}
	f.flags.Var(flagValue[*plane.Box]{&f.box, "[A0,A1,B0,B1]", planfile.ParseBox, func(box *plane.Box) string {
		if box == nil {
			return ""
		}
		return box.String()
	}}, "box", "count cells in this box, with --dim 2; alone, it is -1,1,-1,1")
	f.flags.Var(newCount(&f.networks, 0, 1), "networks", fmt.Sprintf("networks per row; with --precision, the most to draw (default %d)", defaultNetworks))
	f.flags.Var(newNumber(&f.settings.Precision, 0), "precision", "run each row until the standard error of its regions, cells or surface is this small")
	f.flags.BoolVar(&f.settings.Conditional, "conditional", false, "also give each network's conditional Kac–Rice value, per layer")
	return f
}

// fillBareBox gives --box its default when no value follows. pflag's optional
// values would take the "-1,1,-1,1" of "--box -1,1,-1,1" for a flag.
func fillBareBox(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--box" && (i+1 == len(args) || strings.HasPrefix(args[i+1], "--") || strings.HasSuffix(args[i+1], ".toml")) {
			args[i] += "=" + plane.Square().String()
		}
	}
	return args
}

// build makes the plan from a file, from the flags, or else from the run folder.
func (f *sweepPlanFlags) build(args []string, dir string) (plan sweep.Plan, err error) {
	if f.flags.Changed("precision") && f.settings.Precision <= 0 {
		return plan, fmt.Errorf("--precision %v is not a standard error; use a positive number", f.settings.Precision)
	}
	given := map[string][]string{}
	f.flags.Visit(func(flag *pflag.Flag) {
		if planfile.IsKey(flag.Name) {
			given[flag.Name] = strings.Fields(flag.Value.String())
		}
	})
	switch {
	case len(args) > 0:
		plan, err = planfile.Read(args[0], given)
	case dir != "" && onlyGoal(given):
		plan, err = f.fromFolder(dir)
	default:
		plan, err = f.fromFlags()
	}
	if err != nil {
		return plan, err
	}
	for i, row := range plan.Rows {
		if row.Networks == 0 && plan.Precision == 0 {
			plan.Rows[i].Networks = defaultNetworks
		}
	}
	return plan.Resolve()
}

// onlyGoal tells whether the flags say how far to run, and nothing of what to run.
func onlyGoal(given map[string][]string) bool {
	for name := range given {
		if name != "networks" && name != "precision" {
			return false
		}
	}
	return true
}

func (f *sweepPlanFlags) fromFolder(dir string) (sweep.Plan, error) {
	plan, err := sweep.ReadPlan(dir)
	if err != nil {
		return plan, fmt.Errorf("neither --widths nor a plan is given, and %w", err)
	}
	if f.networks > 0 || f.settings.Precision > 0 {
		plan.Precision = f.settings.Precision
		for i := range plan.Rows {
			plan.Rows[i].Networks = f.networks
		}
	}
	return plan, nil
}

func (f *sweepPlanFlags) fromFlags() (sweep.Plan, error) {
	plan := f.settings
	plan.Seed = f.law.seed
	laws, err := f.law.laws()
	if err != nil {
		return plan, err
	}
	row := sweep.Row{Networks: f.networks, From: f.segment.from, To: f.segment.to, Box: f.box}
	if f.ball.given() {
		row.Ball = &sweep.Ball{Radius: f.ball.radius, Chords: f.ball.chords}
		row.Ball.Center, err = f.ball.centre(laws[0].Dim)
	} else if f.box == nil {
		row.From, row.To, err = f.segment.ends(laws[0].Dim)
	}
	for _, row.Law = range laws {
		plan.Rows = append(plan.Rows, row)
	}
	return plan, err
}
