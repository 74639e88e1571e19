package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/crease/crease/cmd/internal/notation"
	"github.com/crease/crease/cmd/internal/table"
	"github.com/crease/crease/engine/plane"
)

// planeFlags choose a box in a plane, and limit its cells.
type planeFlags struct {
	cmd          *cobra.Command
	box, anchors []float64
	through      string
	// drop names columns to leave out of any table that the command reads.
	drop     []string
	maxCells int
	exact    bool
}

func (f *planeFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	flags := cmd.Flags()
	box, anchors := newNumbers(&f.box), newNumbers(&f.anchors)
	box.kind, anchors.kind = "A0,A1,B0,B1", "I,J,K"
	flags.Var(box, "box", "bounds of the two coordinates (default -1,1,-1,1, or around the --through points)")
	flags.StringVar(&f.through, "through", "", "use the plane through the three rows of this `FILE`")
	flags.Var(anchors, "anchors", "which three rows, from 0, if the --through file has more")
	flags.StringSliceVar(&f.drop, "drop", nil, table.DropUsage)
	flags.Var(newCount(&f.maxCells, plane.DefaultMaxCells, 1), "max-cells", "stop past this many cells")
	flags.BoolVar(&f.exact, "exact", false, "decide every sign in integers, which is far slower")
}

// plane returns the plane that the flags describe, checked against the loaded model.
func (f *planeFlags) plane(m *modelFlags) (plane.Plane, error) {
	net := m.loaded.Network
	p := plane.Plane{Box: plane.Square()}
	switch dim := net.Dim(); {
	case dim == 1:
		return p, errors.New("the model has 1 input, and a plane needs 2 or more; use crease trace")
	case f.through != "":
		points, err := f.readAnchors(m.pointColumns(f.drop))
		if err != nil {
			return p, err
		}
		if p, err = plane.Through(points[0], points[1], points[2]); err != nil {
			return p, fmt.Errorf("%s: %w", f.through, err)
		}
	case f.anchors != nil:
		return p, errors.New("--anchors picks rows of a file; name that with --through")
	case dim != 2:
		return p, fmt.Errorf("the model has %d inputs, not 2; choose a plane with --through FILE, which holds three points", dim)
	}
	if f.box != nil {
		if len(f.box) != 4 {
			return p, fmt.Errorf("--box %s has %s; give four, as in -1,1,-1,1", notation.Numbers(f.box), plural(len(f.box), "number"))
		}
		p.Box = plane.Box{A0: f.box[0], A1: f.box[1], B0: f.box[2], B1: f.box[3]}
	}
	return p, p.Check(net.Dim())
}

// readAnchors reads no further than it needs to.
func (f *planeFlags) readAnchors(columns table.Options) (points [3][]float64, err error) {
	wanted, last := f.anchors, 3.0 // a fourth row must be noticed
	if wanted == nil {
		wanted = []float64{0, 1, 2}
	} else {
		last = slices.Max(wanted)
	}
	if len(wanted) != 3 || slices.ContainsFunc(wanted, func(row float64) bool { return row < 0 || row != math.Trunc(row) }) {
		return points, fmt.Errorf("--anchors %s is not three row numbers; give them from 0, as in 0,1,19", notation.Numbers(wanted))
	}
	reader, err := table.Open(f.cmd.Context(), f.through, columns)
	if err != nil {
		return points, err
	}
	defer reader.Close()
	rows := 0
	for ; float64(rows) <= last; rows++ {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return points, err
		}
		for i, index := range wanted {
			if index == float64(rows) {
				points[i] = slices.Clone(row)
			}
		}
	}
	switch {
	case f.anchors == nil && rows > 3:
		err = fmt.Errorf("%s has more than three rows; pick three, as in --anchors 0,1,2", f.through)
	case f.anchors == nil && rows < 3:
		err = fmt.Errorf("%s has %s; a plane needs three points, one on each row", f.through, plural(rows, "row"))
	case f.anchors != nil && float64(rows) <= last:
		err = fmt.Errorf("%s has %s, so there is no row %.0f; give --anchors from 0 to %d", f.through, plural(rows, "row"), last, rows-1)
	}
	return points, err
}

// cellProgress returns a bar, and what to give as [plane.Options.Progress]. The
// number of cells is unknown until the end, so the bar follows their area.
func (a *app) cellProgress() (progress, func(cells int, share float64)) {
	bar := a.newProgress(-1, "cells")
	return bar, func(cells int, share float64) {
		if bar.bar != nil && share > 0 {
			bar.bar.ChangeMax64(int64(min(float64(cells)/share, 1e15)) + 1)
		}
		bar.set(int64(cells))
	}
}
