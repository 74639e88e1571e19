package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crease/crease/cmd/internal/table"
	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/train"
)

// learnFlags are what train and study share: the table, the law and the optimiser.
type learnFlags struct {
	*lawFlags
	table table.Options
	rate  float64
	batch int
	// inputNames are those of the table that was read, for saved models.
	inputNames []string
}

func addLearnFlags(cmd *cobra.Command) *learnFlags {
	f, flags := &learnFlags{lawFlags: addWeightFlags(cmd, network.He)}, cmd.Flags()
	flags.StringVar(&f.table.Label, "label", "", "the `COLUMN` of classes, by name or by position from 1")
	flags.StringSliceVar(&f.table.Drop, "drop", nil, table.DropUsage)
	flags.Var(newNumber(&f.rate, train.DefaultRate), "rate", "Adam's learning rate")
	flags.Var(newCount(&f.batch, 0, 0), "batch", "rows in a mini-batch (default: all rows)")
	flags.Lookup("seed").Usage = "seed of the networks and of every other random choice"
	return f
}

// read checks the optimiser's flags, and reads the table.
func (f *learnFlags) read(ctx context.Context, a *app, path string) (train.Data, error) {
	if f.rate <= 0 {
		return train.Data{}, fmt.Errorf("--rate %v is too small; use a positive number, such as %v", f.rate, train.DefaultRate)
	}
	t, err := table.ReadLabelled(ctx, path, f.table)
	if err != nil {
		return train.Data{}, err
	}
	for i, name := range t.Features {
		switch {
		case strings.EqualFold(name, "id") || strings.EqualFold(name, "index"):
			a.note("the column %q is taken as a feature; leave it out with --drop %[1]s", name)
		case i == 0 && numbersTheRows(t.Rows):
			a.note("the first feature only numbers the rows; leave it out with --drop")
		}
	}
	f.inputNames = t.InputNames()
	return train.Data{Rows: t.Rows, Labels: t.Labels, Classes: t.Classes}, nil
}

// numbersTheRows reports a first column that rises by 1 in each row.
func numbersTheRows(rows [][]float64) bool {
	for i, row := range rows {
		if row[0] != rows[0][0]+float64(i) {
			return false
		}
	}
	return len(rows) > 2
}

// describeData writes "569 rows, 30 features, 2 classes".
func describeData(d train.Data) string {
	return fmt.Sprintf("%s, %s, %d classes", plural(len(d.Rows), "row"), plural(len(d.Rows[0]), "feature"), len(d.Classes))
}
