package picture

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Sizes in the key, in points.
const (
	sampleWidth = 16
	sampleGap   = 4
	entryGap    = 12
	keyLine     = 13
	keyGap      = 5
)

// Entry is one item of a figure's key: a label, and the plotter that it names.
type Entry struct {
	Label  string
	Sample plot.Thumbnailer
}

func keyText() text.Style {
	return text.Style{Color: Ink, Font: Font(8.5), YAlign: text.YCenter, Handler: plot.DefaultTextHandler}
}

func (e Entry) width() vg.Length { return sampleWidth + sampleGap + keyText().Width(e.Label) }

// key holds entries broken into lines.
type key [][]Entry

// keys stand side by side, in equal columns.
type keys []key

func layOutKeys(columns [][]Entry, width vg.Length) keys {
	all := make(keys, len(columns))
	for i, entries := range columns {
		all[i] = layOutKey(entries, width/vg.Length(len(columns))-entryGap)
	}
	return all
}

func layOutKey(entries []Entry, width vg.Length) key {
	var lines key
	for _, entry := range entries {
		if last := len(lines) - 1; last < 0 || lineWidth(lines[last])+entryGap+entry.width() > width {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], entry)
	}
	return lines
}

func lineWidth(line []Entry) vg.Length {
	width := vg.Length(-entryGap)
	for _, entry := range line {
		width += entry.width() + entryGap
	}
	return width
}

func (ks keys) height() (height vg.Length) {
	for _, k := range ks {
		if len(k) > 0 {
			height = max(height, vg.Length(len(k))*keyLine+keyGap)
		}
	}
	return height
}

// draw centres each key in its column, at the foot of the page.
func (ks keys) draw(page draw.Canvas) {
	columnWidth := page.Size().X / vg.Length(len(ks))
	for column, k := range ks {
		for i, line := range k {
			x := page.Min.X + (vg.Length(column)+0.5)*columnWidth - lineWidth(line)/2
			y := page.Min.Y + ks.height() - keyGap - (vg.Length(i)+0.5)*keyLine
			for _, entry := range line {
				box := vg.Rectangle{Min: vg.Point{X: x, Y: y - 4}, Max: vg.Point{X: x + sampleWidth, Y: y + 4}}
				entry.Sample.Thumbnail(&draw.Canvas{Canvas: page.Canvas, Rectangle: box})
				page.FillText(keyText(), vg.Point{X: box.Max.X + sampleGap, Y: y + 0.8}, entry.Label)
				x += entry.width() + entryGap
			}
		}
	}
}
