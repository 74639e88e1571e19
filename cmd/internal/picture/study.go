package picture

import (
	"fmt"
	"math"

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

// ChangesBySplit draws, for each panel's last checkpoint, each family's change in
// every split, with a bar of one deviation over the split's networks.
func ChangesBySplit(panels []StudyPanel) Figure {
	var f Figure
	for _, panel := range panels {
		p := New(Text(panel.Title), "split", "change in switches (%)")
		families := panel.Summaries[len(panel.Summaries)-1].Families
		splits := float64(len(families[0].SplitChange))
		p.Add(horizontal(0, -0.5, splits-0.5, Solid(Muted)))
		for i, family := range families {
			var points plotter.XYs
			var deviations []float64
			for split, change := range family.SplitChange {
				aside := 0.6 * ((float64(i)+0.5)/float64(len(families)) - 0.5)
				points, deviations = append(points, plotter.XY{X: float64(split) + aside, Y: change.Mean}), append(deviations, change.SD)
			}
			marker := familyMarker(i, len(families))
			bars := ErrorBars(points, deviations, Solid(marker.Color))
			bars.CapWidth = 0
			p.Add(horizontal(family.Change.Mean, -0.5, splits-0.5, Dashed(marker.Color)), bars, Dots(points, marker))
		}
		p.X.Tick.Marker = Ticks{Whole: true}
		f.Panels = append(f.Panels, p)
		f.Key = append(familyKey(families), Entry{"mean over splits", Curve(nil, Dashed(Muted))})
	}
	return f.onOneScale()
}

// Trajectory draws each family's mean switches against the epoch, relative to epoch 0.
func Trajectory(panels []StudyPanel) Figure {
	var f Figure
	for _, panel := range panels {
		p := New(Text(panel.Title), "epoch", "switches, relative to epoch 0")
		last := panel.Summaries[len(panel.Summaries)-1]
		p.Add(horizontal(1, 0, float64(last.Epoch), Dashed(Muted)))
		for i := range last.Families {
			addOverEpochs(p, panel, familyMarker(i, len(last.Families)), func(s study.Summary) float64 {
				return s.Families[i].Trained / s.Families[i].Initial
			})
		}
		p.X.Tick.Marker = Ticks{Whole: true}
		f.Panels, f.Key = append(f.Panels, p), familyKey(last.Families)
	}
	return f.onOneScale()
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

// onOneScale gives the panels the same vertical range, in rows of up to three.
func (f Figure) onOneScale() Figure {
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range f.Panels {
		low, high = min(low, p.Y.Min), max(high, p.Y.Max)
	}
	for _, p := range f.Panels {
		p.Y.Min, p.Y.Max = low, high
		Margin(&p.Y, 0.05)
	}
	if f.Columns = 3; len(f.Panels) == 4 {
		f.Columns = 2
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
