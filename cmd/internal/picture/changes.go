package picture

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/crease/crease/engine/study"
)

const changeLabel = "change in switches (%)"

// ChangesBySplit draws, for the last checkpoint of one or more panels, each family's
// change in every split, with a bar of one deviation over the split's networks.
// With a single split, or more classes than colours, each family gets a row instead.
func ChangesBySplit(panels []StudyPanel) Figure {
	if first := panels[0].last().Families; len(first[0].SplitChange) == 1 || len(first)-2 > len(classSeries) {
		return changesByFamily(panels)
	}
	var f Figure
	for _, panel := range panels {
		p := New(Text(panel.Title), "split", changeLabel)
		families := panel.last().Families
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
	}
	f.Key = append(familyKey(panels[0].last().Families),
		Entry{"± one deviation over networks", uprights{style: Solid(Muted)}}, Entry{"mean over splits", Curve(nil, Dashed(Muted))})
	return f.onOneScale(panels, yAxis)
}

// mostNamed is the number of classes that can be named along an axis.
const mostNamed = 40

// changesByFamily draws each family's mean change and deviation, above the means of its splits.
func changesByFamily(panels []StudyPanel) Figure {
	first := panels[0].last().Families
	rows := len(first)
	splitMarker := draw.GlyphStyle{Color: Muted, Radius: 1.1, Shape: draw.CircleGlyph{}}
	f := Figure{Height: vg.Inch + 18*vg.Length(min(rows, mostNamed+2)), Key: []Entry{{"mean ± one deviation over networks", Curve(nil, Solid(Ink))}}}
	bySplit := len(first[0].SplitChange) > 1
	if bySplit {
		f.Key = append(f.Key, Entry{"mean of one split", Dots(nil, splitMarker)})
	}
	for _, panel := range panels {
		p := New(Text(panel.Title), changeLabel, "")
		p.Add(Curve(plotter.XYs{{Y: 0.5}, {Y: 0.5 - float64(rows)}}, Dashed(Muted)))
		for i, family := range panel.last().Families {
			y, change, marker := -float64(i), family.Change, familyMarker(i, rows)
			p.Add(horizontal(y, change.Mean-change.SD, change.Mean+change.SD, Solid(marker.Color)), Dots(plotter.XYs{{X: change.Mean, Y: y}}, marker))
			if bySplit {
				var means plotter.XYs
				for _, split := range family.SplitChange {
					means = append(means, plotter.XY{X: split.Mean, Y: y - 0.3})
				}
				p.Add(Dots(means, splitMarker))
			}
		}
		p.Y.Tick.Marker = familyTicks(first)
		f.Panels = append(f.Panels, p)
	}
	return f.onOneScale(panels, xAxis)
}

// familyTicks names the rows from the last up, thinned to what fits.
func familyTicks(families []study.Family) (ticks plot.ConstantTicks) {
	const longest = 24
	for i := len(families) - 1; i >= 0; i -= (len(families)-3)/mostNamed + 1 {
		ticks = append(ticks, plot.Tick{Value: -float64(i), Label: shortened(Text(families[i].Name), longest)})
	}
	return ticks
}
