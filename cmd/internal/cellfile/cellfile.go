// Package cellfile streams a plane's cells to tables.
package cellfile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crease/crease/cmd/internal/graphfile"
	"github.com/crease/crease/cmd/internal/table"
	"github.com/crease/crease/engine/plane"
)

// Paths names the tables. One with no name is not written.
type Paths struct{ Cells, Polygons, Edges, Boundary string }

// All lists the paths, the empty ones too.
func (p Paths) All() []string { return []string{p.Cells, p.Polygons, p.Edges, p.Boundary} }

// Check reports a table that could not be written.
func (p Paths) Check() (err error) {
	for _, path := range p.All() {
		err = cmp.Or(err, table.Check(path))
	}
	return err
}

// Tables is a set of files that take their names only at Commit.
type Tables struct {
	cells, polygons, edges, boundary *table.Writer
	open                             []*table.Writer
	err                              error // the first
}

// Create starts the tables for a network with this many outputs. Defer Discard.
func Create(p Paths, outputs int) (*Tables, error) {
	ints := func(names ...string) []table.Column { return table.Columns(table.Int, names...) }
	floats := func(names ...string) []table.Column { return table.Columns(table.Float, names...) }
	var maps []string
	for k := range outputs {
		maps = append(maps, fmt.Sprintf("y%d_a", k), fmt.Sprintf("y%d_b", k), fmt.Sprintf("y%d_c", k))
	}
	segment := floats("a0", "b0", "a1", "b1", "length")
	t := &Tables{}
	t.cells = t.create(p.Cells, ints("cell", "sides", "class"), floats("area", "a", "b", "jacobian_norm"), floats(maps...), table.Columns(table.Text, "pattern"))
	t.polygons = t.create(p.Polygons, ints("cell"), floats("a", "b"), ints("layer", "neuron"))
	t.edges = t.create(p.Edges, ints("source", "target", "layer", "neuron"), segment)
	t.boundary = t.create(p.Boundary, ints("left_class", "right_class"), segment)
	if t.err != nil {
		t.Discard()
		return nil, t.err
	}
	return t, nil
}

func (t *Tables) create(path string, columns ...[]table.Column) *table.Writer {
	if path == "" || t.err != nil {
		return nil
	}
	w, err := table.Create(path, slices.Concat(columns...))
	if t.err = err; w != nil {
		t.open = append(t.open, w)
	}
	return w
}

// Streaming says whether AddCell must be given every cell.
func (t *Tables) Streaming() bool { return t.cells != nil || t.polygons != nil || t.edges != nil }

// AddCell writes a cell's rows, and returns the first error of any table.
func (t *Tables) AddCell(c *plane.Cell) error {
	if w := t.cells; w != nil {
		class := -1
		if len(c.Regions) == 1 {
			class = c.Regions[0].Class
		}
		w.Int(c.Index, len(c.Sides), class)
		w.Float(c.Area, c.Centroid[0], c.Centroid[1], c.JacobianNorm())
		for k := range c.Map {
			w.Float(c.Map[k][:]...)
		}
		w.Text(graphfile.Hexadecimal(c.Pattern))
		t.endRow(w)
	}
	if w := t.polygons; w != nil {
		for i, side := range c.Sides {
			w.Int(c.Index)
			w.Float(c.Vertices[i][:]...)
			w.Int(side.Layer, side.Neuron)
			t.endRow(w)
		}
	}
	return t.err
}

// AddEdge writes a row of the edge table, which must have been named.
func (t *Tables) AddEdge(e plane.Edge) {
	t.edges.Int(e.Cells[0], e.Cells[1], e.Layer, e.Neuron)
	t.endSegment(t.edges, e.From, e.To)
}

func (t *Tables) endSegment(w *table.Writer, from, to plane.Point) {
	w.Float(from[0], from[1], to[0], to[1], from.Distance(to))
	t.endRow(w)
}

func (t *Tables) endRow(w *table.Writer) { t.err = cmp.Or(t.err, w.EndRow()) }

// Commit writes the decision boundary, and finishes every table.
func (t *Tables) Commit(boundary []plane.Segment) error {
	if w := t.boundary; w != nil {
		for _, s := range boundary {
			w.Int(s.Classes[:]...)
			t.endSegment(w, s.From, s.To)
		}
	}
	for _, w := range t.open {
		if t.err == nil {
			t.err = w.Commit()
		}
	}
	return t.err
}

// Discard drops the tables. After Commit it does nothing.
func (t *Tables) Discard() {
	for _, w := range t.open {
		w.Discard()
	}
}
