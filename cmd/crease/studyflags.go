package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/crease/crease/cmd/internal/notation"
	"github.com/crease/crease/engine/chord"
	"github.com/crease/crease/engine/graph"
	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/study"
	"github.com/crease/crease/engine/train"
)

// defaultSlices is what --graph takes without --slices.
const defaultSlices = 3

// studyFlags lay out a study, and the grid that it is repeated over.
type studyFlags struct {
	*learnFlags
	design  study.Design
	options study.Options
	epochs  []int
	biases  [][]float64
	graph   bool
	// A second use of these would look like a grid, but replace the first.
	singles []*countedFlag
}

func addStudyFlags(cmd *cobra.Command) *studyFlags {
	f, flags := &studyFlags{learnFlags: addLearnFlags(cmd)}, cmd.Flags()
	flags.Lookup("widths").Usage = "hidden widths, as 64,64,64 or 64x3; repeat it for a grid (default 64,64 and 64,64,64)"
	bias := flags.Lookup("bias-var")
	bias.Usage += "; repeat it for a grid"
	bias.Value = flagValue[[][]float64]{&f.biases, "X,...", func(text string) ([][]float64, error) {
		variances, err := notation.ParseNumbers(text)
		return append(f.biases, variances), err
	}, func([][]float64) string { return "" }}
	flags.BoolVar(&f.design.Exploratory, "exploratory", false, "split without regard to class, and standardise over all rows")
	flags.Var(newCount(&f.design.Splits, 0, 1), "splits", "divisions into training and held-out rows (default 10; exploratory: 1)")
	flags.Var(newCount(&f.design.Seeds, 0, 1), "seeds", "networks trained on each split (default 5; exploratory: 20)")
	flags.Var(newCount(&f.design.Segments, 0, 1), "segments", "segments in each family (default 200; exploratory: 250)")
	flags.Var(newNumber(&f.design.Holdout, 0.3), "holdout", "share of the rows that is held out")
	flags.Var(newCounts(&f.epochs), "epochs", "length of training, or several for a grid (default: the last checkpoint, or 300)")
	flags.Var(newCounts(&f.design.Checkpoints), "checkpoints", "epochs at which to measure the trajectory, as 0,10,100,300")
	flags.BoolVar(&f.graph, "graph", false, "measure the exact transition graph at each checkpoint")
	flags.Var(newCount(&f.design.Slices, 0, 1), "slices", "planes through three training rows for --graph, which it implies (default 3)")
	flags.Var(newCount(&f.options.MaxBreakpoints, chord.DefaultMaxBreakpoints, 1), "max-breakpoints", "refuse a segment with more breakpoints than this")
	flags.Var(newCount(&f.options.MaxCells, graph.DefaultMaxNodes, 1), "max-cells", "refuse a slice with more cells than this")
	for _, name := range []string{"init", "weight-var", "slope", "rate", "batch", "holdout", "seed"} {
		flag := flags.Lookup(name)
		single := &countedFlag{Value: flag.Value, name: name}
		flag.Value, f.singles = single, append(f.singles, single)
	}
	return f
}

type countedFlag struct {
	pflag.Value
	name string
	uses int
}

func (f *countedFlag) Set(text string) error {
	f.uses++
	return f.Value.Set(text)
}

func joinAs[T any](items []T, separator string, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, separator)
}

// resolve completes the design. Every length of training is a checkpoint of one run.
func (f *studyFlags) resolve() (err error) {
	for _, flag := range f.singles {
		if flag.uses > 1 {
			return fmt.Errorf("--%s is given more than once, but a grid runs only over --widths, --bias-var and --epochs; run a study for each value", flag.name)
		}
	}
	if f.design.Holdout == 0 {
		return errors.New("--holdout 0 leaves no rows to draw segments between; use a share such as 0.3")
	}
	if f.graph && f.design.Slices == 0 {
		f.design.Slices = defaultSlices
	}
	f.design.Rate, f.design.Batch, f.design.Seed = f.rate, f.batch, f.seed
	f.design.Checkpoints = append(f.design.Checkpoints, f.epochs...)
	if f.design, err = f.design.Resolve(); err != nil {
		return err
	}
	if len(f.epochs) == 0 {
		f.epochs = []int{slices.Max(f.design.Checkpoints)}
	}
	if last, longest := slices.Max(f.design.Checkpoints), slices.Max(f.epochs); last > longest {
		return fmt.Errorf("the checkpoint %d comes after the %s of training; raise --epochs, or leave it out", last, plural(longest, "epoch"))
	}
	return nil
}

// grid returns a law for each --widths and each --bias-var, fitted to the data.
func (f *studyFlags) grid(data train.Data) ([]network.Law, error) {
	if len(f.widths) == 0 {
		f.widths = [][]int{{64, 64}, {64, 64, 64}}
	}
	if len(f.biases) == 0 {
		f.biases = [][]float64{nil}
	}
	var grid []network.Law
	for _, widths := range f.widths {
		for _, bias := range f.biases {
			if len(bias) > 1 && len(bias) != len(widths) {
				return nil, fmt.Errorf("--bias-var %s does not fit the widths %s; give one value or one per layer, and repeat the flag for a grid",
					notation.Numbers(bias), notation.Widths(widths))
			}
			law := f.shared
			law.Widths, law.BiasVar, law.Init = widths, bias, network.Init(strings.ToLower(f.family))
			law, err := data.Law(law)
			if err != nil {
				return nil, err
			}
			grid = append(grid, law)
		}
	}
	return grid, nil
}
