package picture

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// drawable leaves out the points that have no place on a plot.
func drawable(points plotter.XYs) plotter.XYs {
	return slices.DeleteFunc(slices.Clone(points), func(p plotter.XY) bool { return !isFinite(p.X) || !isFinite(p.Y) })
}

// Curve joins the finite points.
func Curve(points plotter.XYs, style draw.LineStyle) *plotter.Line {
	return &plotter.Line{XYs: drawable(points), LineStyle: style}
}

// Dots marks the finite points.
func Dots(points plotter.XYs, style draw.GlyphStyle) *plotter.Scatter {
	return &plotter.Scatter{XYs: drawable(points), GlyphStyle: style}
}

// ErrorBars reaches errors[i] above and below points[i], where both are finite.
func ErrorBars(points plotter.XYs, errors []float64, style draw.LineStyle) *plotter.YErrorBars {
	style.Width = 0.7
	bars := &plotter.YErrorBars{LineStyle: style, CapWidth: 4}
	for i, point := range points {
		if isFinite(point.Y + errors[i]) {
			bars.XYs = append(bars.XYs, point)
			bars.YErrors = append(bars.YErrors, struct{ Low, High float64 }{errors[i], errors[i]})
		}
	}
	return bars
}

// shareBars draws how often each whole value occurs, as a share. It also
// returns the number of values in a bar.
func shareBars(counts map[int]uint64) (*plotter.Histogram, int) {
	const mostBars = 48
	values := slices.Sorted(maps.Keys(counts))
	least, span := values[0], values[len(values)-1]-values[0]
	width := span/mostBars + 1 // whole, so that every bar holds as many values
	var total float64
	for _, count := range counts {
		total += float64(count)
	}
	bars := &plotter.Histogram{Bins: make([]plotter.HistogramBin, span/width+1), FillColor: Tint(Color(0), 0.4)}
	bars.LineStyle = draw.LineStyle{Color: Tint(Color(0), 0.75), Width: 0.3}
	for i := range bars.Bins {
		bars.Bins[i].Min = float64(least+i*width) - 0.5
		bars.Bins[i].Max = bars.Bins[i].Min + float64(width)
	}
	for _, value := range values {
		bars.Bins[(value-least)/width].Weight += float64(counts[value]) / total
	}
	return bars, width
}

// uprights is a set of vertical strokes, from low to high.
type uprights struct {
	at        []float64
	low, high float64
	style     draw.LineStyle
}

// Plot implements plot.Plotter.
func (u uprights) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	var path vg.Path
	for _, x := range u.at {
		path.Move(vg.Point{X: toX(x), Y: toY(u.low)})
		path.Line(vg.Point{X: toX(x), Y: toY(u.high)})
	}
	strokePath(c, u.style, path)
}

// Thumbnail implements plot.Thumbnailer.
func (u uprights) Thumbnail(c *draw.Canvas) {
	c.StrokeLine2(u.style, c.Center().X, c.Min.Y, c.Center().X, c.Max.Y)
}
