package picture

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/crease/crease/engine/plane"
)

const (
	// partitionSide is the length of the box's longer side on the page.
	partitionSide = 6 * vg.Inch
	// mostOblong is the ratio of sides past which a box is stretched.
	mostOblong = 4
	// mostShapes is the number of polygons past which only pixels are kept.
	mostShapes = 20_000
)

// Partition draws a plane's cells as they stream by, in bounded memory. Few
// cells are drawn as shapes, and many as an image.
type Partition struct {
	plane   plane.Plane
	size    vg.Point
	layers  []color.NRGBA
	shading shading

	shapes  []shape
	strokes [][][2]spot // for each layer
	raster  *raster     // takes over from those two
	// inked is the length of all the lines on the page.
	inked float64
}

// spot is a place on the page, in points from the box's lower left corner.
type spot struct{ x, y float64 }

// shape is a convex polygon, and the value that chooses its colour.
type shape struct {
	outline []spot
	value   float64
}

// NewPartition starts the picture of a network with this many hidden layers.
// The fill is one of Fills, or empty.
func NewPartition(p plane.Plane, layers int, fill string) *Partition {
	d := &Partition{plane: p, shading: newShading(fill), strokes: make([][][2]spot, layers)}
	ratio := vg.Length(max(1./mostOblong, min(mostOblong, (p.Box.A1-p.Box.A0)/(p.Box.B1-p.Box.B0))))
	d.size = vg.Point{X: partitionSide * min(1, ratio), Y: partitionSide * min(1, 1/ratio)}
	for l := range layers {
		d.layers = append(d.layers, d.shading.lineColor(l, layers))
	}
	return d
}

func (d *Partition) place(p plane.Point) spot {
	box := d.plane.Box
	return spot{(p[0] - box.A0) / (box.A1 - box.A0) * float64(d.size.X), (p[1] - box.B0) / (box.B1 - box.B0) * float64(d.size.Y)}
}

// Add draws a cell, which must have its Regions.
func (d *Partition) Add(c *plane.Cell) {
	d.shading.divide(c, d.addShape)
	for i, side := range c.Sides {
		// The cells on either hand of a side run along it in opposite directions.
		from, to := c.Vertices[i], c.Vertices[(i+1)%len(c.Vertices)]
		if side.Layer > 0 && (from[0]-to[0])+math.Pi*(from[1]-to[1]) > 0 {
			d.addStroke(side.Layer-1, [2]spot{d.place(from), d.place(to)})
		}
	}
	if d.raster == nil && c.Index >= mostShapes {
		d.rasterise()
	}
}

func (d *Partition) addShape(vertices []plane.Point, value float64) {
	s := shape{make([]spot, len(vertices)), value}
	for i, v := range vertices {
		s.outline[i] = d.place(v)
	}
	if d.raster != nil {
		d.raster.fill(s)
	} else {
		d.shapes = append(d.shapes, s)
	}
}

func (d *Partition) addStroke(layer int, ends [2]spot) {
	d.inked += math.Hypot(ends[0].x-ends[1].x, ends[0].y-ends[1].y)
	if d.raster != nil {
		d.raster.stroke(ends, d.layers[layer])
	} else {
		d.strokes[layer] = append(d.strokes[layer], ends)
	}
}

func (d *Partition) rasterise() {
	d.raster = newRaster(d.size)
	for _, s := range d.shapes {
		d.raster.fill(s)
	}
	for l, strokes := range d.strokes {
		for _, ends := range strokes {
			d.raster.stroke(ends, d.layers[l])
		}
	}
	d.shapes, d.strokes = nil, nil
}

// lineWidth thins the lines as they crowd, so that they leave most of the page clear.
func (d *Partition) lineWidth() vg.Length {
	return min(0.7, vg.Length(d.shading.inkShare()/d.inked)*d.size.X*d.size.Y)
}

// Plot implements plot.Plotter.
func (d *Partition) Plot(c draw.Canvas, _ *plot.Plot) {
	if d.raster != nil {
		c.DrawImage(c.Rectangle, d.raster.image(d.lineWidth(), d.shading.color))
		return
	}
	extend := func(path *vg.Path, spots []spot) {
		for i, s := range spots {
			at := vg.Point{X: c.X(s.x / float64(d.size.X)), Y: c.Y(s.y / float64(d.size.Y))}
			if i == 0 {
				path.Move(at)
			} else {
				path.Line(at)
			}
		}
	}
	// One path for each colour leaves no seams between its shapes.
	var colors []color.NRGBA
	paths := map[color.NRGBA]*vg.Path{}
	for _, s := range d.shapes {
		fill := d.shading.color(s.value)
		if paths[fill] == nil {
			colors, paths[fill] = append(colors, fill), new(vg.Path)
		}
		extend(paths[fill], s.outline)
		paths[fill].Close()
	}
	for _, fill := range colors {
		c.SetColor(fill)
		c.Fill(*paths[fill])
	}
	for l := len(d.strokes) - 1; l >= 0; l-- {
		var path vg.Path
		for _, ends := range d.strokes[l] {
			extend(&path, ends[:])
		}
		strokePath(c, draw.LineStyle{Color: d.layers[l], Width: d.lineWidth()}, path)
	}
}

// Figure adds the decision boundary, the anchors, axes and a key.
func (d *Partition) Figure(title string, r *plane.Result) Figure {
	p, box := New(title, "input 0", "input 1"), d.plane.Box
	if d.plane.Origin != nil {
		p.X.Label.Text, p.Y.Label.Text = "a", "b"
	}
	frame := Curve(plotter.XYs{{X: box.A0, Y: box.B0}, {X: box.A1, Y: box.B0}, {X: box.A1, Y: box.B1}, {X: box.A0, Y: box.B1}, {X: box.A0, Y: box.B0}}, p.X.LineStyle)
	line := boundary{r.Boundary, draw.LineStyle{Color: color.Black, Width: 1.3}}
	p.Add(d, frame, line)
	f := Figure{Panels: []*plot.Plot{p}, Key: d.shading.key(d.layers)}
	if len(r.Boundary) > 0 {
		f.addEntry("decision boundary", &plotter.Line{LineStyle: line.style})
	}
	if len(d.plane.Anchors) > 0 {
		p.Add(anchors(d.plane.Anchors))
		f.addEntry("anchors, in order", anchors(nil))
	}
	if d.size.X < partitionSide/2 { // too narrow for every label
		if ticks := (Ticks{}).Ticks(box.A0, box.A1); len(ticks) > 2 {
			p.X.Tick.Marker = plot.ConstantTicks{ticks[0], ticks[len(ticks)-1]}
		}
	}
	p.X.Padding, p.Y.Padding = 0, 0
	// The axes take what they need, and the box keeps its size and shape.
	trial := draw.Canvas{Rectangle: vg.Rectangle{Max: d.size}}
	around := d.size.Sub(p.DataCanvas(trial).Size())
	f.Width, f.Height = d.size.X+around.X+2*pageMargin, d.size.Y+around.Y+2*pageMargin
	return f
}

func strokePath(c draw.Canvas, style draw.LineStyle, path vg.Path) {
	if len(path) > 0 {
		c.SetLineStyle(style)
		c.Stroke(path)
	}
}

type boundary struct {
	segments []plane.Segment
	style    draw.LineStyle
}

// Plot implements plot.Plotter.
func (b boundary) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	var path vg.Path
	for _, s := range b.segments {
		from, to := vg.Point{X: toX(s.From[0]), Y: toY(s.From[1])}, vg.Point{X: toX(s.To[0]), Y: toY(s.To[1])}
		step := to.Sub(from)
		if length := vg.Length(math.Hypot(float64(step.X), float64(step.Y))); length > 0 {
			// A little overlap closes the gaps at the bends.
			overlap := step.Scale(b.style.Width / 4 / length)
			path.Move(from.Sub(overlap))
			path.Line(to.Add(overlap))
		}
	}
	strokePath(c, b.style, path)
}

// anchors are numbered discs.
type anchors []plane.Point

// Plot implements plot.Plotter.
func (a anchors) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	for i, anchor := range a {
		if at := (vg.Point{X: toX(anchor[0]), Y: toY(anchor[1])}); c.Contains(at) {
			drawAnchor(&c, at, strconv.Itoa(i))
		}
	}
}

// Thumbnail implements plot.Thumbnailer.
func (anchors) Thumbnail(c *draw.Canvas) { drawAnchor(c, c.Center(), "0") }

func drawAnchor(c *draw.Canvas, at vg.Point, label string) {
	c.DrawGlyph(draw.GlyphStyle{Color: Ink, Radius: 6, Shape: draw.CircleGlyph{}}, at)
	c.DrawGlyph(draw.GlyphStyle{Color: color.White, Radius: 5.1, Shape: draw.CircleGlyph{}}, at)
	style := keyText()
	style.XAlign = draw.XCenter
	c.FillText(style, at.Add(vg.Point{Y: 0.8}), label)
}
