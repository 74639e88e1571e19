// Package picture draws the command's figures in one style, and saves them as
// PNG, SVG or PDF.
package picture

import (
	"image/color"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Colours for text and axes, and for what stays in the background.
var (
	Ink   = color.NRGBA{R: 0x22, G: 0x22, B: 0x22, A: 0xff}
	Muted = color.NRGBA{R: 0x90, G: 0x90, B: 0x90, A: 0xff}
)

// palette is Okabe and Ito's, which survives colour blindness, less its yellow.
var palette = []color.NRGBA{
	{R: 0x00, G: 0x72, B: 0xb2, A: 0xff},
	{R: 0xd5, G: 0x5e, B: 0x00, A: 0xff},
	{R: 0x00, G: 0x9e, B: 0x73, A: 0xff},
	{R: 0xcc, G: 0x79, B: 0xa7, A: 0xff},
	{R: 0xe6, G: 0x9f, B: 0x00, A: 0xff},
	{R: 0x56, G: 0xb4, B: 0xe9, A: 0xff},
	{R: 0x44, G: 0x44, B: 0x44, A: 0xff},
}

var shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.SquareGlyph{}}

// Color returns the colour of series i, from 0.
func Color(i int) color.NRGBA { return palette[i%len(palette)] }

// Tint returns c mixed with white; strength 1 leaves it as it is.
func Tint(c color.NRGBA, strength float64) color.NRGBA {
	mix := func(v uint8) uint8 { return uint8(255.5 - strength*float64(255-v)) }
	return color.NRGBA{R: mix(c.R), G: mix(c.G), B: mix(c.B), A: c.A}
}

// Solid returns the style of a curve.
func Solid(c color.Color) draw.LineStyle { return draw.LineStyle{Color: c, Width: 1.1} }

// Dashed returns the style of a curve that is there for comparison.
func Dashed(c color.Color) draw.LineStyle {
	return draw.LineStyle{Color: c, Width: 0.9, Dashes: []vg.Length{4, 2.5}}
}

// Marker returns the style of the points of series i. Shapes vary with the
// colours, so that series stay apart in grey print.
func Marker(i int) draw.GlyphStyle {
	return draw.GlyphStyle{Color: Color(i), Radius: 2.3, Shape: shapes[i%len(shapes)]}
}

// Font returns the figures' typeface at a size in points.
func Font(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// Text makes a user's words safe to draw: it replaces control characters and
// invalid bytes, which SVG cannot hold, and shortens what would not fit.
func Text(s string) string {
	const longest = 60
	return shortened(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, s), longest)
}

func shortened(s string, longest int) string {
	if runes := []rune(s); len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return s
}

// New returns an empty panel. Labels may hold Greek letters and common
// mathematical signs.
func New(title, xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, xLabel, yLabel
	p.Title.TextStyle.Font, p.Title.TextStyle.Color, p.Title.Padding = Font(10), Ink, 6
	p.Legend.TextStyle.Font, p.Legend.TextStyle.Color = Font(8.5), Ink
	p.Legend.Top, p.Legend.ThumbnailWidth, p.Legend.Padding = true, 16, 2
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color, axis.Label.Padding = Font(9.5), Ink, 4
		axis.Tick.Label.Font, axis.Tick.Label.Color = Font(8.5), Ink
		axis.Color, axis.Tick.Color = Ink, Ink
		axis.Width, axis.Tick.Width, axis.Tick.Length = 0.6, 0.6, 3.5
		axis.Tick.Marker = Ticks{}
		axis.Padding = 4
	}
	return p
}
