package graphfile

import (
	"fmt"
	"math"
	"strconv"

	"github.com/crease/crease/cmd/internal/outfile"
	"github.com/crease/crease/cmd/internal/table"
	"github.com/crease/crease/engine/graph"
)

var graphMLTypes = map[table.Kind]string{table.Float: "double", table.Int: "int", table.Text: "string"}

// WriteGraphML writes the graph as GraphML. It streams, where gonum's encoder
// holds the whole document. Every value is a number, so none needs escaping.
func WriteGraphML(path string, g *graph.Graph) error {
	file, err := outfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	w, nodeKeys := graphML{file: file}, nodeColumns(g)
	w.printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n")
	w.declare("node", nodeKeys)
	w.declare("edge", edgeColumns)
	w.printf("<graph id=%q edgedefault=\"undirected\">\n", g.Rule())
	for i := range g.Nodes() {
		w.printf(`<node id="%d">`, i)
		w.keys = nodeKeys
		putNode(&w, g, i)
		w.printf("</node>\n")
	}
	for i := range g.Edges() {
		e := g.Edge(i)
		w.printf(`<edge source="%d" target="%d">`, e.From, e.To)
		w.keys = edgeColumns
		putEdge(&w, e)
		w.printf("</edge>\n")
	}
	w.printf("</graph>\n</graphml>\n")
	return file.Commit()
}

type graphML struct {
	file *outfile.File
	keys []table.Column // those that the open element has yet to be given
}

func (w *graphML) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(w.file, format, args...) // the buffer keeps an error for Commit
}

func (w *graphML) declare(element string, keys []table.Column) {
	for _, key := range keys {
		w.printf("<key id=%q for=%q attr.name=%[1]q attr.type=%[3]q/>\n", key.Name, element, graphMLTypes[key.Kind])
	}
}

func (w *graphML) Text(value string) {
	w.printf(`<data key="%s">%s</data>`, w.keys[0].Name, value)
	w.keys = w.keys[1:]
}

func (w *graphML) Int(values ...int) {
	for _, v := range values {
		w.Text(strconv.Itoa(v))
	}
}

// Float leaves out NaN, a value that does not apply.
func (w *graphML) Float(values ...float64) {
	for _, v := range values {
		if math.IsNaN(v) {
			w.keys = w.keys[1:]
		} else {
			w.Text(string(table.AppendNumber(nil, v)))
		}
	}
}
