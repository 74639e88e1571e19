package validate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/plane"
	"github.com/crease/crease/validate/reference"
	"github.com/crease/crease/validate/specimen"
)

// section is a box in the input plane of a network, named for a failure's message.
type section struct {
	name string
	net  *network.Network
	box  [4]float64
	// ordinary says that the decision boundary does not run along a cell's side.
	ordinary bool
}

func (c section) plane() plane.Plane {
	return plane.Plane{Box: plane.Box{A0: c.box[0], A1: c.box[1], B0: c.box[2], B1: c.box[3]}}
}

// partition is what the engine found: its measures, and each cell's pattern as
// the reference spells it.
type partition struct {
	*plane.Result
	patterns []string
	areas    []float64
	// counted is what the streaming count gave.
	counted plane.Counts
}

type slicing func(context.Context, section) (partition, error)

func sliceOnEngine(ctx context.Context, c section) (found partition, err error) {
	neurons := 0
	for _, width := range c.net.Widths() {
		neurons += width
	}
	visit := func(cell *plane.Cell) error {
		var pattern strings.Builder
		for k := range neurons {
			pattern.WriteByte('0' + byte(cell.Pattern[k/64]>>(k%64)&1))
		}
		found.patterns, found.areas = append(found.patterns, pattern.String()), append(found.areas, cell.Area)
		return nil
	}
	if found.counted, err = plane.Count(ctx, c.net, c.plane(), plane.Options{Threads: 1}); err == nil {
		found.Result, err = plane.Slice(ctx, c.net, c.plane(), plane.Options{Threads: 1, Boundary: true, Edges: true, Visit: visit})
	}
	return found, err
}

type planeRows struct{ counts, measures *Row }

func (s *session) planeRows() planeRows {
	return planeRows{
		counts:   s.row("patterns, vertices, sides", "rationals", "slice", wrong, 0),
		measures: s.row("areas and lengths", "rationals", "value", relative, tolerance),
	}
}

// planes takes a quarter as many networks as segments does, as each costs more.
func (s *session) planes(ctx context.Context) error {
	rows, kinds := s.planeRows(), specimen.Kinds()
	for i := range (s.Samples + 3) / 4 {
		sections := make([]section, len(kinds))
		for k, kind := range kinds {
			source, name := s.specimen(i, k)
			sections[k] = section{name, source.Network(kind, specimen.Shape{Dim: 2, MaxWidth: 7, MaxDepth: 3}), source.Box(), kind.Ordinary}
		}
		exact := inParallel(s, sections, func(c section) reference.Plane { return reference.ExactPlane(c.net, c.box) })
		for k, c := range sections {
			s.sliceLike(ctx, rows, c, exact[k])
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) sliceLike(ctx context.Context, rows planeRows, c section, want reference.Plane) {
	areas := map[string]float64{}
	for _, cell := range want.Cells {
		areas[cell.Pattern] = cell.Area
	}
	s.onEachSet(func() {
		got, err := s.slice(ctx, c)
		if err == nil {
			err = samePartition(got, want)
		}
		if rows.counts.verdict(c.name, err); err != nil {
			return
		}
		for i, pattern := range got.patterns {
			rows.measures.observe(c.name+", a cell's area", (got.areas[i]-areas[pattern])/c.plane().Box.Area())
		}
		var boundary *float64
		if c.ordinary {
			boundary = &want.BoundaryLength
		}
		rows.measures.observeLengths(c, got.Result, want.Entropy, want.SwitchLength, boundary)
	})
}

// observeLengths takes a length's error relative to it, or to the box if that
// is longer. The boundary may be unknown.
func (r *Row) observeLengths(c section, got *plane.Result, entropy float64, switches []float64, boundary *float64) {
	side := math.Sqrt(c.plane().Box.Area())
	r.observe(c.name+", the entropy", (got.Entropy-entropy)/max(1, entropy))
	for l, length := range switches {
		r.observe(c.name+", a switch length", (got.SwitchLength[l]-length)/max(side, length))
	}
	if boundary != nil {
		r.observe(c.name+", the boundary", (got.BoundaryLength-*boundary)/max(side, *boundary))
	}
}

func (p partition) hasCounts(want plane.Counts) error {
	for _, got := range []plane.Counts{p.Counts, p.counted} {
		if got != want {
			return fmt.Errorf("%+v should be %+v", got, want)
		}
	}
	return nil
}

func samePartition(got partition, want reference.Plane) error {
	if err := got.hasCounts(plane.Counts{Cells: len(want.Cells), Vertices: want.Vertices, FacetEdges: len(want.Facets)}); err != nil {
		return err
	}
	// A cell is named by its pattern, and a side by its two cells.
	side := func(a, b string) string { return min(a, b) + " beside " + max(a, b) }
	found, exact := slices.Clone(got.patterns), []string(nil)
	for _, edge := range got.Edges {
		found = append(found, side(got.patterns[edge.Cells[0]], got.patterns[edge.Cells[1]]))
	}
	for _, cell := range want.Cells {
		exact = append(exact, cell.Pattern)
	}
	for _, pair := range want.Facets {
		exact = append(exact, side(exact[pair[0]], exact[pair[1]]))
	}
	slices.Sort(found)
	slices.Sort(exact)
	if !slices.Equal(found, exact) {
		return errors.New("the counts are right, but not the cells' patterns or which cells are neighbours")
	}
	return nil
}
