// Package graphfile writes a transition graph as tables or as GraphML, with
// the same attributes in each.
package graphfile

import (
	"fmt"
	"slices"

	"github.com/crease/crease/cmd/internal/table"
	"github.com/crease/crease/engine/graph"
)

// cells takes a node's or an edge's attributes, in the order of their columns.
type cells interface {
	Int(values ...int)
	Float(values ...float64)
	Text(value string)
}

func nodeColumns(g *graph.Graph) []table.Column {
	columns := slices.Concat(table.Columns(table.Float, "mass", "a", "b"), table.Columns(table.Int, "degree", "component"))
	if g.Node(0).FirstPoint >= 0 {
		columns = append(columns, table.Column{Name: "first_point", Kind: table.Int})
	}
	return append(columns, table.Column{Name: "pattern", Kind: table.Text})
}

func putNode(to cells, g *graph.Graph, i int) {
	n := g.Node(i)
	to.Float(n.Mass, n.A, n.B)
	to.Int(n.Degree, n.Component)
	if n.FirstPoint >= 0 {
		to.Int(n.FirstPoint)
	}
	to.Text(Hexadecimal(g.Pattern(i)))
}

// Hexadecimal writes a pattern as one number, whose bit k is neuron k. The 0x
// keeps pandas and spreadsheets from reading it as a decimal.
func Hexadecimal(pattern []uint64) string {
	text := []byte("0x")
	for _, word := range slices.Backward(pattern) {
		text = fmt.Appendf(text, "%016x", word)
	}
	return string(text)
}

var edgeColumns = slices.Concat(table.Columns(table.Int, "layer", "neuron", "flips"), table.Columns(table.Float, "kl"))

func putEdge(to cells, e graph.Edge) {
	to.Int(e.Layer, e.Neuron, e.Flips)
	to.Float(e.KL)
}

// WriteNodes writes a table with a row per node.
func WriteNodes(path string, g *graph.Graph) error {
	return writeTable(path, append(table.Columns(table.Int, "node"), nodeColumns(g)...), g.Nodes(), func(w *table.Writer, i int) {
		w.Int(i)
		putNode(w, g, i)
	})
}

// WriteEdges writes a table with a row per edge.
func WriteEdges(path string, g *graph.Graph) error {
	return writeTable(path, append(table.Columns(table.Int, "source", "target"), edgeColumns...), g.Edges(), func(w *table.Writer, i int) {
		e := g.Edge(i)
		w.Int(e.From, e.To)
		putEdge(w, e)
	})
}

func writeTable(path string, columns []table.Column, rows int, put func(*table.Writer, int)) error {
	w, err := table.Create(path, columns)
	if err != nil {
		return err
	}
	defer w.Discard()
	for i := range rows {
		put(w, i)
		if err := w.EndRow(); err != nil {
			return err
		}
	}
	return w.Commit()
}
