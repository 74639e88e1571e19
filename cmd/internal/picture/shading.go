package picture

import (
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/crease/crease/engine/plane"
)

const (
	fillClass    = "class"
	fillArea     = "area"
	fillJacobian = "jacobian"
)

// Fills lists what a partition's cells can be coloured by.
var Fills = []string{fillClass, fillArea, fillJacobian}

const (
	// areaDecades is how far the scale of areas reaches below the largest.
	// Slivers, which no one can see, would otherwise take up most of it.
	areaDecades = 3
	// rampSteps is the number of colours in a scale.
	rampSteps = 96
	// mostEntries is the number of layers or classes that a key names.
	mostEntries = 20
)

var (
	white = color.NRGBA{R: 0xff, G: 0xff, B: 0xff, A: 0xff}
	// heat darkens steadily, but stays light enough to show a black line.
	heat = ramp{{0xff, 0xfb, 0xdc, 0xff}, {0xfd, 0xd4, 0x7c, 0xff}, {0xf5, 0x8f, 0x55, 0xff}, {0xd6, 0x4b, 0x6a, 0xff}, {0x86, 0x36, 0x9c, 0xff}}
	// spectrum serves where the palette has too few colours.
	spectrum = ramp{palette[0], palette[5], palette[2], palette[4], palette[1], palette[3], heat[4]}
)

// ramp is a scale of colours through evenly spaced stops.
type ramp []color.NRGBA

// at returns the colour at a share of the way along.
func (r ramp) at(share float64) color.NRGBA {
	place := math.Round(max(0, min(1, share))*rampSteps) / rampSteps * float64(len(r)-1)
	i := min(int(place), len(r)-2)
	return mix(r[i], r[i+1], place-float64(i))
}

// mix goes a share of the way from one colour to another.
func mix(from, to color.NRGBA, share float64) color.NRGBA {
	channel := func(a, b uint8) uint8 { return uint8(float64(a) + share*(float64(b)-float64(a)) + 0.5) }
	return color.NRGBA{R: channel(from.R, to.R), G: channel(from.G, to.G), B: channel(from.B, to.B), A: 0xff}
}

// nthColor is colour i of n that differ. The palette's last is too like black.
func nthColor(i, n int) color.NRGBA {
	if n < len(palette) {
		return Color(i)
	}
	return spectrum.at(float64(i) / float64(n-1))
}

// shading chooses a partition's colours from the values that it has seen.
type shading struct {
	fill string
	// classes numbers those that occur, in the order that they are met.
	classes   map[int]int
	low, high float64
}

func newShading(fill string) shading {
	return shading{fill: fill, classes: map[int]int{}, low: math.Inf(1), high: math.Inf(-1)}
}

func (s *shading) graded() bool { return s.fill == fillArea || s.fill == fillJacobian }

// divide passes on each part of a cell that has one colour, and its value.
func (s *shading) divide(c *plane.Cell, part func([]plane.Point, float64)) {
	var value float64
	switch s.fill {
	case fillClass:
		for _, r := range c.Regions {
			if _, met := s.classes[r.Class]; !met {
				s.classes[r.Class] = len(s.classes)
			}
			s.high = max(s.high, float64(r.Class))
			part(r.Vertices, float64(r.Class))
		}
		return
	case fillArea:
		value = math.Log10(c.Area)
	case fillJacobian:
		value = c.JacobianNorm()
	default:
		return
	}
	if isFinite(value) {
		s.low, s.high = min(s.low, value), max(s.high, value)
		part(c.Vertices, value)
	}
}

func (s *shading) lowest() float64 {
	if s.fill == fillArea {
		return max(s.low, s.high-areaDecades)
	}
	return s.low
}

// color is white for NaN, the value where nothing is filled.
func (s *shading) color(value float64) color.NRGBA {
	const strength = 0.28
	switch {
	case math.IsNaN(value):
		return white
	case s.fill == fillClass && int(s.high) < len(palette)-1:
		return Tint(Color(int(value)), strength)
	case s.fill == fillClass:
		return Tint(nthColor(s.classes[int(value)], len(s.classes)), strength)
	case s.high > s.low:
		return heat.at((value - s.lowest()) / (s.high - s.lowest()))
	}
	return heat.at(0.5)
}

// lineColor gives up the layers' colours where they would be read as the fill's.
func (s *shading) lineColor(layer, layers int) color.NRGBA {
	if s.graded() {
		return Ink
	}
	return nthColor(layer, layers)
}

// inkShare is the most of the page that lines may cover.
func (s *shading) inkShare() float64 {
	switch {
	case s.graded():
		return 0.05
	case s.fill == fillClass:
		return 0.12
	}
	return 0.45
}

func (s *shading) key(layers []color.NRGBA) (entries []Entry) {
	if s.graded() {
		return s.scaleKey()
	}
	for l, c := range layers {
		// The colours of many layers run in order, so some stand for all.
		if l%((len(layers)-1)/mostEntries+1) == 0 {
			entries = append(entries, Entry{fmt.Sprint("layer ", l+1), &plotter.Line{LineStyle: Solid(c)}})
		}
	}
	if len(s.classes) <= mostEntries {
		for _, class := range slices.Sorted(maps.Keys(s.classes)) {
			entries = append(entries, Entry{fmt.Sprint("class ", class), swatch(s.color(float64(class)))})
		}
	}
	return entries
}

func (s *shading) scaleKey() (entries []Entry) {
	for i := range heat {
		if s.low > s.high || s.low == s.high && i > 0 {
			break
		}
		value := s.lowest() + (s.high-s.lowest())*float64(i)/float64(len(heat)-1)
		shown, name := value, "Jacobian norm "
		if s.fill == fillArea {
			shown, name = math.Pow(10, value), "area "
		}
		if i > 0 {
			name = ""
		} else if value > s.low {
			name += "≤ "
		}
		entries = append(entries, Entry{name + typeset.Replace(fmt.Sprintf("%.3g", shown)), swatch(s.color(value))})
	}
	return entries
}

func swatch(c color.NRGBA) *plotter.Polygon {
	return &plotter.Polygon{Color: c, LineStyle: draw.LineStyle{Color: Muted, Width: 0.3}}
}
