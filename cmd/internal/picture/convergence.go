package picture

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

const (
	finiteLabel = "finite-width mean"
	limitLabel  = "infinite-width limit"
)

// family is the rows that differ only in scale, by rising width.
type family struct {
	label string
	rows  []SweepRow
}

func (row SweepRow) neurons() (sum float64) {
	for _, width := range row.Widths {
		sum += float64(width)
	}
	return sum
}

// familyLabel is "3 layers" for equal widths, and otherwise gives their ratio.
func (row SweepRow) familyLabel() string {
	divisor := row.Widths[0]
	for _, width := range row.Widths {
		for width != 0 {
			divisor, width = width, divisor%width
		}
	}
	ratio := make([]string, len(row.Widths))
	for l, width := range row.Widths {
		ratio[l] = fmt.Sprint(width / divisor)
	}
	label := "widths " + strings.Join(ratio, ":")
	if len(row.Widths) == 1 {
		label = "1 layer"
	} else if slices.Max(row.Widths) == divisor {
		label = fmt.Sprint(len(row.Widths), " layers")
	}
	if row.Variant != "" {
		label += ", " + row.Variant
	}
	return Text(label)
}

func families(rows []SweepRow) []family {
	var all []family
	for _, row := range rows {
		label := row.familyLabel()
		i := slices.IndexFunc(all, func(f family) bool { return f.label == label })
		if i < 0 {
			i, all = len(all), append(all, family{label: label})
		}
		all[i].rows = append(all[i].rows, row)
	}
	for _, f := range all {
		slices.SortStableFunc(f.rows, func(a, b SweepRow) int { return cmp.Compare(a.neurons(), b.neurons()) })
	}
	return all
}

// perNeuron plots one part of each row's estimate against its neurons.
func (f family) perNeuron(part func(Estimate) float64) plotter.XYs {
	points := make(plotter.XYs, len(f.rows))
	for i, row := range f.rows {
		points[i] = plotter.XY{X: row.neurons(), Y: part(row.Regions) / row.neurons()}
	}
	return points
}

// predicted is the curve of a prediction; for a lone row, a short level stroke.
func (f family) predicted(part func(Estimate) float64, style draw.LineStyle) *plotter.Line {
	const reach = 1.2
	points := drawable(f.perNeuron(part))
	if len(points) == 1 {
		only := points[0]
		points = plotter.XYs{{X: only.X / reach, Y: only.Y}, {X: only.X * reach, Y: only.Y}}
	}
	return Curve(points, style)
}

func convergence(rows []SweepRow, what string) (*plot.Plot, []Entry) {
	p := New("", "hidden neurons, in all layers", what+" per neuron")
	var key []Entry
	var anyMeasured, anyPredicted bool
	for i, f := range families(rows) {
		limit := f.predicted(func(e Estimate) float64 { return e.Limit }, Dashed(Color(i)))
		finite := f.predicted(func(e Estimate) float64 { return e.Finite }, Solid(Color(i)))
		means := f.perNeuron(func(e Estimate) float64 { return e.Mean })
		errors := make([]float64, len(f.rows))
		for r, row := range f.rows {
			errors[r] = 2 * row.Regions.Stderr / row.neurons()
		}
		dots := Dots(means, Marker(i))
		p.Add(limit, finite, ErrorBars(means, errors, Solid(Color(i))), dots)
		anyMeasured, anyPredicted = anyMeasured || dots.Len() > 0, anyPredicted || limit.Len() > 0
		if dots.Len() > 0 {
			key = append(key, Entry{f.label, dots})
		} else {
			key = append(key, Entry{f.label, finite})
		}
	}
	if anyMeasured {
		key = append(key, Entry{"± 2 standard errors", uprights{style: draw.LineStyle{Color: Ink, Width: 0.7}}})
	}
	if anyPredicted {
		key = append(key, Entry{finiteLabel, Curve(nil, Solid(Ink))}, Entry{limitLabel, Curve(nil, Dashed(Ink))})
	}
	// At least two marked powers of 2, and a little room at each end.
	middle := math.Sqrt(p.X.Min * p.X.Max)
	p.X.Min, p.X.Max = min(p.X.Min/1.15, middle/2.1), max(p.X.Max*1.15, middle*2.1)
	Logarithmic(&p.X, 2)
	Margin(&p.Y, 0.06)
	return p, key
}
