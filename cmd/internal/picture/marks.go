package picture

import (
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
	if len(path) > 0 {
		c.SetLineStyle(u.style)
		c.Stroke(path)
	}
}

// Thumbnail implements plot.Thumbnailer.
func (u uprights) Thumbnail(c *draw.Canvas) {
	c.StrokeLine2(u.style, c.Center().X, c.Min.Y, c.Center().X, c.Max.Y)
}
