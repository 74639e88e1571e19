package picture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/crease/crease/cmd/internal/notation"
)

// Estimate is a measured mean beside its predictions. What is unknown is NaN.
type Estimate struct{ Mean, Stderr, Finite, Limit float64 }

// SweepRow is what the figures of a sweep show of one row.
type SweepRow struct {
	Widths []int
	// Variant tells apart rows that differ in more than their widths.
	Variant string
	// Regions is the mean of the regions, or of what the domain has in their place.
	Regions Estimate
	// Histogram maps a number of regions to the networks that have it.
	Histogram map[int]uint64
	// Positions holds, by layer, a network's mean switches in equal parts of the
	// segment. Profile holds their limit.
	Positions, Profile [][]float64
}

// Sweep draws the panels that the rows have data for: what (as in "regions") per
// neuron, against width or row by row, then the last row's histogram and switch positions.
func Sweep(rows []SweepRow, what string) Figure {
	f := Figure{Width: 3.5 * vg.Inch, Height: 2.9 * vg.Inch}
	add := func(panel *plot.Plot, key []Entry) {
		f.Panels, f.ColumnKeys = append(f.Panels, panel), append(f.ColumnKeys, key)
	}
	if slices.ContainsFunc(rows, func(row SweepRow) bool { return isFinite(row.Regions.Mean) || isFinite(row.Regions.Limit) }) {
		if crowded(rows) {
			f.Height = max(f.Height, rowListHeight(rows))
			add(rowList(rows, what))
		} else {
			add(convergence(rows, what))
		}
		if last := rows[len(rows)-1]; len(last.Histogram) > 0 {
			add(histogram(last, what))
		}
		if last := rows[len(rows)-1]; len(last.Positions)+len(last.Profile) > 0 {
			add(positions(last))
		}
	}
	if len(f.Panels) == 1 {
		alone := f.Panel(0)
		alone.Height = max(f.Height, defaultHeight)
		return alone
	}
	return f
}

// Panel is panel i of a figure from Sweep, as a figure of its own.
func (f Figure) Panel(i int) Figure {
	return Figure{Panels: f.Panels[i : i+1], Key: f.ColumnKeys[i]}
}

// title breaks its lines to fit over one panel.
func (row SweepRow) title() string {
	const longestLine = 36
	lines := []string{"widths " + notation.Widths(row.Widths)}
	for word := range strings.FieldsSeq(Text(row.Variant)) {
		if last := &lines[len(lines)-1]; len(*last)+len(word) < longestLine {
			*last += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}

func histogram(row SweepRow, what string) (*plot.Plot, []Entry) {
	bars, width := shareBars(row.Histogram)
	yLabel := "share of networks"
	if width > 1 {
		yLabel += fmt.Sprintf(", in bins of %d", width)
	}
	p := New(row.title(), what, yLabel)
	p.X.Tick.Marker = Ticks{Whole: true}
	p.Add(bars)
	p.Y.Min, p.Y.Max = 0, 1.06*p.Y.Max
	key := []Entry{{"measured", bars}}
	for _, mean := range []struct {
		label string
		value float64
		style draw.LineStyle
	}{{finiteLabel, row.Regions.Finite, Solid(Ink)}, {limitLabel, row.Regions.Limit, Dashed(Ink)}} {
		if isFinite(mean.value) {
			line := Curve(plotter.XYs{{X: mean.value}, {X: mean.value, Y: p.Y.Max}}, mean.style)
			p.Add(line)
			key = append(key, Entry{mean.label, line})
		}
	}
	Margin(&p.X, 0.02)
	return p, key
}

func positions(row SweepRow) (*plot.Plot, []Entry) {
	const mostLayers = 6
	p := New(row.title(), "position t along the segment", "switches per neuron and unit t")
	depth := len(row.Widths)
	shown := min(depth, mostLayers)
	var key []Entry
	for i := range shown {
		l := i * (depth - 1) / max(1, shown-1)
		var sample plot.Thumbnailer
		if row.Profile != nil {
			curve := Curve(intensity(row.Profile[l], row.Widths[l]), Dashed(Color(i)))
			p.Add(curve)
			sample = curve
		}
		if row.Positions != nil {
			marker := Marker(i)
			marker.Radius = 1.6
			dots := Dots(intensity(row.Positions[l], row.Widths[l]), marker)
			p.Add(dots)
			sample = dots
		}
		key = append(key, Entry{fmt.Sprint("layer ", l+1), sample})
	}
	if row.Profile != nil {
		key = append(key, Entry{"limit intensity", Curve(nil, Dashed(Ink))})
	}
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, cmp.Or(1.05*p.Y.Max, 1)
	return p, key
}

// intensity turns a layer's switches in equal parts of the segment into a rate per neuron.
func intensity(switches []float64, width int) plotter.XYs {
	parts := float64(len(switches))
	points := make(plotter.XYs, len(switches))
	for i, mean := range switches {
		points[i] = plotter.XY{X: (float64(i) + 0.5) / parts, Y: mean * parts / float64(width)}
	}
	return points
}
