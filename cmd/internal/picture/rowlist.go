package picture

import (
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/crease/crease/cmd/internal/notation"
)

const (
	mostFamilies  = 14 // more cannot be told apart by their markers
	mostNamedRows = 32
	namedRowSpace = 21 // points
)

// crowded reports rows that would lie on one another in a plot against width,
// without showing a trend.
func crowded(rows []SweepRow) bool {
	sizes := map[float64]bool{}
	for _, row := range rows {
		sizes[row.neurons()] = true
	}
	n := len(families(rows))
	return n > mostFamilies || n == len(rows) && len(sizes) < n
}

// rowListHeight is what the rows' names need.
func rowListHeight(rows []SweepRow) vg.Length {
	if len(rows) > mostNamedRows {
		return 0
	}
	return vg.Length(len(rows))*namedRowSpace + 0.7*vg.Inch
}

// rowList gives each row a line of its own, from the top down.
func rowList(rows []SweepRow, what string) (*plot.Plot, []Entry) {
	p := New("", what+" per neuron", "row, from 0")
	p.Y.Scale, p.Y.Tick.Marker = plot.InvertedScale{Normalizer: plot.LinearScale{}}, Ticks{Whole: true}
	var means, finites, limits plotter.XYs
	bars := &plotter.XErrorBars{LineStyle: draw.LineStyle{Color: Color(0), Width: 0.7}}
	var names rowNames
	for i, row := range rows {
		at := func(value float64) plotter.XY { return plotter.XY{X: value / row.neurons(), Y: float64(i)} }
		e := row.Regions
		means, finites, limits = append(means, at(e.Mean)), append(finites, at(e.Finite)), append(limits, at(e.Limit))
		if reach := 2 * e.Stderr / row.neurons(); isFinite(e.Mean + reach) {
			bars.XYs, bars.XErrors = append(bars.XYs, at(e.Mean)), append(bars.XErrors, struct{ Low, High float64 }{reach, reach})
		}
		names = append(names, Text(strings.TrimSpace(notation.Widths(row.Widths)+" "+row.Variant)))
	}
	if len(rows) <= mostNamedRows {
		p.Y.Label.Text = ""
		p.HideY()
		p.Add(names)
	}
	p.Add(bars)
	var key []Entry
	for _, mark := range []struct {
		label string
		dots  *plotter.Scatter
	}{
		{"measured, ± 2 standard errors", Dots(means, Marker(0))},
		{finiteLabel, Dots(finites, draw.GlyphStyle{Color: Ink, Radius: 3.4, Shape: draw.PlusGlyph{}})},
		{limitLabel, Dots(limits, draw.GlyphStyle{Color: Color(1), Radius: 3.4, Shape: draw.RingGlyph{}})},
	} {
		if mark.dots.Len() > 0 {
			p.Add(mark.dots)
			key = append(key, Entry{mark.label, mark.dots})
		}
	}
	p.Y.Min, p.Y.Max = -0.7, float64(len(rows))-0.7
	Margin(&p.X, 0.04)
	return p, key
}

// rowNames writes each name above a faint rule, where a long one has room.
type rowNames []string

// Plot implements plot.Plotter.
func (names rowNames) Plot(c draw.Canvas, p *plot.Plot) {
	_, toY := p.Transforms(&c)
	style := text.Style{Color: Ink, Font: Font(7.5), Handler: plot.DefaultTextHandler}
	for i, name := range names {
		y := toY(float64(i))
		c.StrokeLine2(draw.LineStyle{Color: Tint(Muted, 0.4), Width: 0.4}, c.Min.X, y, c.Max.X, y)
		c.FillText(style, vg.Point{X: c.Min.X, Y: y + 4.5}, name)
	}
}
