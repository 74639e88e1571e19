package picture

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// TraceOutputs is the most outputs that Trace draws: the first ones.
	TraceOutputs = 14
	// traceColumns is finer than print. Detail within one column is merged, so
	// that a million pieces still make a small file.
	traceColumns = 2000
	// mostKinkDots is the number of dots beyond which they would hide the curves.
	mostKinkDots = 1000
	// strokePoints bounds one stroke: the time to rasterise a zigzag grows as
	// the square of its length.
	strokePoints = 128
)

// TraceData is a network's output along a segment.
type TraceData struct {
	// T lists 0, each breakpoint, and 1, and Outputs the outputs there.
	T       []float64
	Outputs [][]float64
	// Switches are in order of T.
	Switches []Switch
	// ClassChanges lists where the predicted class changes, if that is wanted.
	ClassChanges []float64
	// Layers is the number of hidden layers.
	Layers int
}

// Switch is one neuron's switch. Layers are numbered from 1.
type Switch struct {
	T     float64
	Layer int
	Kink  bool
}

// Trace draws the outputs with their kinks, above the switches of each layer.
func Trace(data TraceData) Figure {
	const curveHeight, axisHeight, layerHeight, mostLayers = 178, 44, 11, 12
	curves, key := traceCurves(data)
	strip, stripKey := traceStrip(data)
	stripHeight := float64(axisHeight + layerHeight*min(max(data.Layers, 2), mostLayers))
	height := curveHeight + stripHeight
	return Figure{
		Panels: []*plot.Plot{curves, strip}, Columns: 1, Key: append(key, stripKey...),
		Width: 6.5 * vg.Inch, Height: vg.Length(height / 2), Shares: []float64{curveHeight / height, stripHeight / height},
	}
}

func traceCurves(data TraceData) (*plot.Plot, []Entry) {
	outputs := len(data.Outputs[0])
	shown := min(outputs, TraceOutputs)
	p := New("", "", "output")
	if shown < outputs {
		p.Y.Label.Text = fmt.Sprintf("first %d of %d outputs", shown, outputs)
	}
	kinks := map[float64]bool{}
	for _, s := range data.Switches {
		if s.Kink && len(kinks)*shown <= mostKinkDots {
			kinks[s.T] = true
		}
	}
	var key []Entry
	var corners plotter.XYs
	for k := range shown {
		points := make(plotter.XYs, len(data.T))
		for i, t := range data.T {
			if points[i] = (plotter.XY{X: t, Y: data.Outputs[i][k]}); kinks[t] {
				corners = append(corners, points[i])
			}
		}
		style := Solid(Color(k))
		if k >= len(palette) {
			style = Dashed(Color(k))
		}
		points = thin(points)
		for first := 0; first < len(points); first += strokePoints - 2 { // they overlap, to leave no notch
			p.Add(Curve(points[first:min(first+strokePoints, len(points))], style))
		}
		if outputs > 1 {
			key = append(key, Entry{fmt.Sprint("output ", k), Curve(nil, style)})
		}
	}
	if len(corners) > 0 && len(kinks)*shown <= mostKinkDots {
		dots := Dots(corners, draw.GlyphStyle{Color: Ink, Radius: 1.1, Shape: draw.CircleGlyph{}})
		if len(kinks) > 100 {
			dots.Radius = 0.7
		}
		p.Add(dots)
		key = append(key, Entry{"kink", dots})
	}
	p.X.Min, p.X.Max = 0, 1
	Margin(&p.Y, 0.04)
	if len(data.ClassChanges) > 0 {
		at := slices.CompactFunc(slices.Clone(data.ClassChanges), func(a, b float64) bool { return traceColumn(a) == traceColumn(b) })
		changes := uprights{at, p.Y.Min, p.Y.Max, Dashed(Muted)}
		changes.style.Width = 0.5
		p.Add(changes)
		key = append(key, Entry{"class change", changes})
	}
	p.HideX()
	p.X.Padding = 10 // sets the strip apart
	return p, key
}

// thin keeps the lowest and the highest point of each column.
func thin(points plotter.XYs) plotter.XYs {
	if len(points) <= 2*traceColumns {
		return points
	}
	kept := plotter.XYs{points[0]}
	for first := 0; first < len(points); {
		low, high, end := first, first, first
		for ; end < len(points) && traceColumn(points[end].X) == traceColumn(points[first].X); end++ {
			if points[end].Y < points[low].Y {
				low = end
			} else if points[end].Y > points[high].Y {
				high = end
			}
		}
		kept = append(kept, points[first], points[min(low, high)], points[max(low, high)], points[end-1])
		first = end
	}
	return kept
}

func traceColumn(t float64) int { return int(math.Floor(t * traceColumns)) }

func traceStrip(data TraceData) (*plot.Plot, []Entry) {
	p := New("", "position t along the segment", "layer")
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: Tint(Muted, 0.35), Width: 0.4}})
	var key []Entry
	for _, kind := range []struct {
		kink  bool
		label string
		style draw.LineStyle
	}{
		{true, "switch at a kink", draw.LineStyle{Color: Ink, Width: 0.5}},
		{false, "switch that no output shows", draw.LineStyle{Color: Color(1), Width: 0.9}},
	} {
		marks := make([][]float64, data.Layers)
		for _, s := range data.Switches {
			at := marks[s.Layer-1]
			if s.Kink == kind.kink && (at == nil || traceColumn(at[len(at)-1]) != traceColumn(s.T)) {
				marks[s.Layer-1] = append(at, s.T)
			}
		}
		present := false
		for l, at := range marks {
			p.Add(uprights{at, float64(l+1) - 0.36, float64(l+1) + 0.36, kind.style})
			present = present || at != nil
		}
		if present {
			key = append(key, Entry{kind.label, uprights{style: kind.style}})
		}
	}
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0.5, float64(max(data.Layers, 1))+0.5
	p.Y.Tick.Marker = Ticks{Whole: true}
	return p, key
}
