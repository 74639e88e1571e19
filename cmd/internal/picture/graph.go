package picture

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/crease/crease/engine/graph"
)

// Graph draws a transition graph's degrees and, if it has two nodes or more,
// the expansion of its random sets.
func Graph(m *graph.Measures) Figure {
	var f Figure
	f.AddDegrees(fmt.Sprintf("%d nodes, %d edges", m.Nodes, m.Edges), m.Degree)
	if m.Expansion.Size > 0 {
		f.addExpansion(m.Expansion, m.Degree.Mean)
	}
	return f
}

// AddDegrees adds a panel with a histogram of degrees and its binomial fit.
func (f *Figure) AddDegrees(title string, d graph.Degree) {
	p, counts := New(title, "degree", "share of nodes"), map[int]uint64{}
	var fit plotter.XYs
	for k, nodes := range d.Histogram {
		counts[k], fit = uint64(nodes), append(fit, plotter.XY{X: float64(k), Y: d.Binomial[k]})
	}
	bars, width := shareBars(counts)
	marker := Marker(3)
	marker.Color = Ink
	for i := range fit {
		fit[i].Y *= float64(width)
	}
	dots := Dots(fit, marker)
	p.Add(bars, Curve(fit, Solid(Muted)), dots)
	p.X.Tick.Marker = Ticks{Whole: true}
	f.addHistogram(p, bars)
	f.addEntry("binomial of the same mean", dots)
}

func (f *Figure) addExpansion(e graph.Expansion, meanDegree float64) {
	p := New(fmt.Sprintf("%d random sets of size %d", len(e.Values), e.Size), "edges leaving the set, per node", "share of sets")
	size, counts := float64(e.Size), map[int]uint64{}
	for _, value := range e.Values {
		counts[int(math.Round(value*size))]++
	}
	bars, _ := shareBars(counts)
	for i := range bars.Bins {
		bars.Bins[i].Min /= size
		bars.Bins[i].Max /= size
	}
	p.Add(bars)
	mean := Curve(plotter.XYs{{X: meanDegree}, {X: meanDegree, Y: 1.06 * p.Y.Max}}, Dashed(Ink))
	p.Add(mean)
	f.addHistogram(p, bars)
	f.addEntry("mean degree", mean)
}

func (f *Figure) addHistogram(p *plot.Plot, bars *plotter.Histogram) {
	p.Y.Min, p.Y.Max = 0, 1.04*p.Y.Max
	Margin(&p.X, 0.02)
	f.Panels, f.Width, f.Height = append(f.Panels, p), 3.5*vg.Inch, 2.9*vg.Inch
	f.addEntry("measured share", bars)
}
