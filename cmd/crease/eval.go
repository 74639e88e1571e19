package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/crease/crease/cmd/internal/table"
	"github.com/crease/crease/engine/network"
)

func init() { register(newEval) }

func newEval(a *app) *cobra.Command {
	var (
		m    modelFlags
		drop []string
		out  string
	)
	cmd := &cobra.Command{
		Use:   "eval MODEL POINTS",
		Short: "Compute a model's raw outputs at each row of a table",
		Long: `Compute a model's raw outputs, before any final softmax or sigmoid, at each row
of a CSV, TSV, .npy or Parquet table ("-" reads text from standard input). They
are printed as CSV with no header, at full precision.`,
		Example: `  crease eval model.onnx points.csv
  crease eval model.onnx data.parquet --drop id,label --out outputs.parquet`,
		Args: needs("MODEL", "POINTS"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := table.Check(out, args...); err != nil {
				return err
			}
			loaded, err := m.load(args[0])
			if err != nil {
				return err
			}
			points, err := table.Open(cmd.Context(), args[1], m.pointColumns(drop))
			if err != nil {
				return err
			}
			defer points.Close()
			if out != "" {
				return a.saveOutputs(cmd.Context(), loaded.Network, points, out)
			}
			return a.printOutputs(cmd.Context(), loaded.Network, points)
		},
	}
	m.register(cmd)
	cmd.Flags().StringSliceVar(&drop, "drop", nil, table.DropUsage)
	cmd.Flags().StringVar(&out, "out", "", "write the outputs to this .csv, .tsv or .parquet `FILE`, with a header")
	return cmd
}

func (a *app) printOutputs(ctx context.Context, net *network.Network, points *table.Reader) error {
	s := a.newStream(points.Rows(), "rows")
	defer s.bar.close()
	if a.json {
		s.put(`{"outputs": [`)
	}
	rows := 0
	err := evalRows(ctx, net, points, a.threads, func(y []float64) error {
		if a.json {
			s.item(rows, "\n  ").floats(y)
		} else {
			for k, v := range y {
				s.item(k, "")
				s.held = table.AppendNumber(s.held, v)
			}
			s.put("\n")
		}
		rows++
		return s.done()
	})
	if err != nil {
		return err
	}
	if a.json {
		s.put("\n]}\n")
	}
	return s.flush()
}

func (a *app) saveOutputs(ctx context.Context, net *network.Network, points *table.Reader, path string) error {
	w, err := table.Create(path, table.Numbered(table.Float, "output_", 0, net.Outputs()))
	if err != nil {
		return err
	}
	defer w.Discard()
	s := a.newStream(points.Rows(), "rows")
	rows := 0
	err = evalRows(ctx, net, points, a.threads, func(y []float64) error {
		rows++
		w.Float(y...)
		return errors.Join(w.EndRow(), s.done())
	})
	if s.bar.close(); err != nil {
		return err
	}
	if err := w.Commit(); err != nil {
		return err
	}
	return a.print(map[string]any{"rows": rows, "out": path}, func() string { return "wrote " + plural(rows, "row") + " to " + path + "\n" })
}

// evalRows passes on the outputs at each row, in order. It reads a block of
// rows, then shares it among the threads.
func evalRows(ctx context.Context, net *network.Network, points *table.Reader, threads int, visit func([]float64) error) error {
	const rowsPerThread, mostValues = 256, 1 << 20
	length := max(1, min(rowsPerThread*threads, mostValues/max(net.Dim(), net.Outputs())))
	for ended := false; !ended; {
		var block [][]float64
		for len(block) < length && !ended {
			x, err := points.Next()
			if ended = errors.Is(err, io.EOF); err == nil {
				block = append(block, slices.Clone(x))
			} else if !ended {
				return err
			}
		}
		var workers errgroup.Group
		for share := range slices.Chunk(block, max(1, (len(block)+threads-1)/threads)) {
			workers.Go(func() (err error) {
				for i := 0; i < len(share) && err == nil && ctx.Err() == nil; i++ {
					share[i], err = net.Eval(share[i])
				}
				return err
			})
		}
		if err := cmp.Or(workers.Wait(), ctx.Err()); err != nil {
			return err
		}
		for _, y := range block {
			if err := visit(y); err != nil {
				return err
			}
		}
	}
	return nil
}
