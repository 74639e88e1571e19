package picture

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/crease/crease/engine/study"
)

// StudyPanel is one architecture of a study.
type StudyPanel struct {
	Title string
	// Summaries holds the checkpoints, from epoch 0. All panels have the same families.
	Summaries []study.Summary
}

func (p StudyPanel) last() study.Summary { return p.Summaries[len(p.Summaries)-1] }

// Trajectory draws each family's mean switches against the epoch, relative to epoch 0.
func Trajectory(panels []StudyPanel) Figure {
	var f Figure
	for _, panel := range panels {
		p := New(Text(panel.Title), "epoch", "switches, relative to epoch 0")
		last := panel.last()
		p.Add(horizontal(1, 0, float64(last.Epoch), Dashed(Muted)))
		for i := range last.Families {
			addOverEpochs(p, panel, familyMarker(i, len(last.Families)), func(s study.Summary) float64 {
				return s.Families[i].Trained / s.Families[i].Initial
			})
		}
		p.X.Tick.Marker = Ticks{Whole: true}
		f.Panels, f.Key = append(f.Panels, p), familyKey(last.Families)
	}
	return f.onOneScale(panels, yAxis)
}

// AddRings marks other values on a Trajectory's first panel. They are given
// family by family, and take the families' colours.
func (f *Figure) AddRings(label string, byFamily []plotter.XYs) {
	ring := draw.GlyphStyle{Color: Muted, Radius: 3.2, Shape: draw.RingGlyph{}}
	f.addEntry(label, Dots(nil, ring))
	for i, points := range byFamily {
		ring.Color = familyMarker(i, len(byFamily)).Color
		f.Panels[0].Add(Dots(points, ring))
	}
	Margin(&f.Panels[0].Y, 0.02)
}

// GraphTrajectory draws the transition graph's measures and the generalisation
// gap against the epoch, with a line for each architecture. The study must have slices.
func GraphTrajectory(lines []StudyPanel) Figure {
	f := Figure{Columns: 2, Width: 3.8 * vg.Inch, Height: 2.5 * vg.Inch}
	for _, measure := range []struct {
		name  string
		value func(study.Summary) float64
	}{
		{"generalisation gap", func(s study.Summary) float64 { return s.Gap.Mean }},
		{"entropy (nats)", func(s study.Summary) float64 { return s.Graph.Entropy }},
		{"λ2", func(s study.Summary) float64 { return s.Graph.Lambda2 }},
		{"mean edge KL (nats)", func(s study.Summary) float64 { return s.Graph.MeanKL }},
	} {
		p := New("", "epoch", measure.name)
		for i, line := range lines {
			addOverEpochs(p, line, Marker(i), measure.value)
		}
		p.X.Tick.Marker = Ticks{Whole: true}
		Margin(&p.Y, 0.05)
		f.Panels = append(f.Panels, p)
	}
	for i, line := range lines {
		f.Key = append(f.Key, Entry{Text(line.Title), Dots(nil, Marker(i))})
	}
	return f
}

func addOverEpochs(p *plot.Plot, panel StudyPanel, marker draw.GlyphStyle, value func(study.Summary) float64) {
	const mostMarked = 40 // more markers would hide the line
	var points plotter.XYs
	for _, s := range panel.Summaries {
		points = append(points, plotter.XY{X: float64(s.Epoch), Y: value(s)})
	}
	p.Add(Curve(points, Solid(marker.Color)))
	if len(points) <= mostMarked {
		p.Add(Dots(points, marker))
	}
}

func horizontal(y, left, right float64, style draw.LineStyle) *plotter.Line {
	return Curve(plotter.XYs{{X: left, Y: y}, {X: right, Y: y}}, style)
}

func xAxis(p *plot.Plot) *plot.Axis { return &p.X }
func yAxis(p *plot.Plot) *plot.Axis { return &p.Y }

// onOneScale gives the panels the same range on one axis. They stand in rows of
// up to three or, in a grid over the length of training, in a row for each law.
func (f Figure) onOneScale(panels []StudyPanel, axis func(*plot.Plot) *plot.Axis) Figure {
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range f.Panels {
		low, high = min(low, axis(p).Min), max(high, axis(p).Max)
	}
	for _, p := range f.Panels {
		axis(p).Min, axis(p).Max = low, high
		Margin(axis(p), 0.05)
	}
	lengths := 1 + slices.IndexFunc(panels[1:], func(p StudyPanel) bool { return p.last().Epoch == panels[0].last().Epoch })
	switch {
	case lengths > 1:
		f.Columns = lengths
	case len(panels) == 4:
		f.Columns = 2
	default:
		f.Columns = 3
	}
	if len(panels) > 2 {
		f.Width = 3.8 * vg.Inch
	}
	return f
}

// classSeries lists the series that classes take. More classes than that all take the first.
var classSeries = []int{0, 2, 3, 4, 5}

// familyMarker styles family i of n. The last two, between and control, look alike in every study.
func familyMarker(i, n int) draw.GlyphStyle {
	switch {
	case i == n-1:
		return draw.GlyphStyle{Color: Ink, Radius: Marker(0).Radius, Shape: draw.CrossGlyph{}}
	case i == n-2:
		return Marker(1)
	case n-2 > len(classSeries):
		i = 0
	}
	return Marker(classSeries[i])
}

func familyKey(families []study.Family) (entries []Entry) {
	classes := len(families) - 2
	for i, family := range families {
		label := Text(family.Name)
		if classes > len(classSeries) && i < classes {
			if label = fmt.Sprintf("within each of %d classes", classes); i > 0 {
				continue
			}
		}
		entries = append(entries, Entry{label, Dots(nil, familyMarker(i, len(families)))})
	}
	return entries
}
