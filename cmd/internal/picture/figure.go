package picture

import (
	"bytes"
	"cmp"
	"fmt"
	"image/color"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Sizes, in points but for the first.
const (
	dotsPerInch   = 220
	defaultWidth  = 4.8 * vg.Inch
	defaultHeight = 3.2 * vg.Inch
	pageMargin    = 8
	panelGap      = 14
)

// Figure is a grid of panels, with one key beneath them that covers no data.
type Figure struct {
	Panels []*plot.Plot
	// Columns is the number of panels in a row; 0 puts all in one row.
	Columns int
	// Width and Height are those of one panel; 0 means 4.8 by 3.2 inches.
	Width, Height vg.Length
	Key           []Entry
}

// Check reports a file name whose extension is no picture format.
func Check(path string) error {
	_, err := newCanvas(path, 1, 1)
	return err
}

// Save draws the figure in the format that path's extension names, and
// replaces the file in one step.
func (f Figure) Save(path string) error {
	columns := max(1, min(cmp.Or(f.Columns, len(f.Panels)), len(f.Panels)))
	rows := (len(f.Panels) + columns - 1) / columns
	width := vg.Length(columns) * cmp.Or(f.Width, defaultWidth)
	key := layOutKey(f.Key, width-2*pageMargin)
	height := vg.Length(rows)*cmp.Or(f.Height, defaultHeight) + key.height()
	canvas, err := newCanvas(path, width, height)
	if err != nil {
		return err
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	page = draw.Crop(page, pageMargin, -pageMargin, pageMargin, -pageMargin)
	key.draw(page)

	grid := make([][]*plot.Plot, rows)
	for r := range grid {
		grid[r] = make([]*plot.Plot, columns)
		copy(grid[r], f.Panels[r*columns:])
	}
	tiles := draw.Tiles{Rows: rows, Cols: columns, PadX: panelGap, PadY: panelGap}
	areas := plot.Align(grid, tiles, draw.Crop(page, 0, 0, key.height(), 0))
	for i, panel := range f.Panels {
		panel.Draw(areas[i/columns][i%columns])
	}

	var file bytes.Buffer
	if _, err := canvas.WriteTo(&file); err != nil {
		return fmt.Errorf("cannot draw %s: %w", path, err)
	}
	return maybe.WriteFile(path, file.Bytes(), 0o666)
}

func newCanvas(path string, width, height vg.Length) (vg.CanvasWriterTo, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))}, nil
	case ".svg":
		return vgsvg.New(width, height), nil
	case ".pdf":
		return pdfCanvas{vgpdf.New(width, height)}, nil
	}
	return nil, fmt.Errorf("cannot tell the picture format of %q; end the name in .png, .svg or .pdf", path)
}
