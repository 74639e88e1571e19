package carve

import (
	"math"
	"slices"
)

// Vertex is a corner of a polygon, in the plane's coordinates, and the side that
// leaves it anticlockwise.
type Vertex struct {
	At [2]float64
	// Layer counts from 0, and is −1 on the box.
	Layer, Neuron int
	// Key, under [Options.Keys], is shared with the cell across the side and no
	// other. For a region's side it is shared with the region across it, and is
	// 0 unless two classes tie along it.
	Key uint64
}

// Region is the part of a cell where one class is predicted.
type Region struct {
	Class    int
	Vertices []Vertex
}

// Cell is what a [Batch] is shown. It is valid only during the call.
type Cell struct {
	Vertices []Vertex
	Area     float64
	Centroid [2]float64
	Pattern  []uint64
	// Map needs [Options.Outputs], and Regions [Options.Classes].
	Map     [][3]float64
	Regions []Region
}

// sliver is the area, over the longest extent, below which rounding the vertices
// could leave few of its digits right.
const sliver = 0x1p-40

// finish takes in a cell.
func (w *walker) finish(polygon []corner, depth int) {
	if depth < w.frontier && !w.claim() {
		return
	}
	area := w.count(polygon)
	if w.Measure {
		w.weigh(area / w.frame.area())
		if w.collects {
			w.describe(polygon, area, depth)
		}
	}
	w.spend(1)
	if depth < w.frontier {
		w.release()
	}
}

func (w *walker) describe(polygon []corner, area float64, depth int) {
	if w.Classes && !w.findRegions(polygon, depth) && w.TiesOnly {
		return
	}
	w.updatePattern()
	c := &w.cell
	c.Vertices = w.appendVertices(c.Vertices[:0], polygon)
	if w.Keys {
		for i := range polygon {
			c.Vertices[i].Key = w.sideKey(&polygon[i])
		}
	}
	x, y, extent := centroid(polygon)
	if !(area > sliver*extent) {
		area = w.exactArea(polygon)
	}
	c.Area, c.Centroid = area*w.x.unit*w.y.unit, [2]float64{w.x.coordinate(x), w.y.coordinate(y)}
	if w.Outputs {
		c.Map = w.appendOutputs(c.Map[:0])
	}
	if w.err == nil {
		w.collect(c)
	}
}

// appendVertices converts a polygon. A vertex on the box gets its bound exactly.
func (w *walker) appendVertices(to []Vertex, polygon []corner) []Vertex {
	to = slices.Grow(to, len(polygon))
	arriving := polygon[len(polygon)-1].Side
	for i := range polygon {
		c := &polygon[i]
		id := w.lines[lineAlong(c.Side)].id
		v := Vertex{At: [2]float64{w.x.coordinate(c.X), w.y.coordinate(c.Y)}, Layer: int(id.layer), Neuron: int(id.neuron)}
		for _, s := range [2]side{arriving, c.Side} {
			if onBox(s) {
				v.At[1-lineAlong(s)%2] = w.bound(lineAlong(s))
			}
		}
		to, arriving = append(to, v), c.Side
	}
	return to
}

// centroid averages those of a fan of triangles. Their weights are never
// negative, so that even a sliver's lies among its vertices.
func centroid(polygon []corner) (x, y, extent float64) {
	x0, y0 := polygon[0].X, polygon[0].Y
	px, py := polygon[1].X-x0, polygon[1].Y-y0
	total := 0.0
	for _, c := range polygon[2:] {
		qx, qy := c.X-x0, c.Y-y0
		weight := max(float64(px*qy)-float64(py*qx), 0x1p-200)
		x, y, total = x+float64(weight*(px+qx)), y+float64(weight*(py+qy)), total+weight
		extent = max(extent, math.Abs(px)+math.Abs(py), math.Abs(qx)+math.Abs(qy))
		px, py = qx, qy
	}
	return x0 + x/(3*total), y0 + y/(3*total), extent
}

func (w *walker) exactArea(polygon []corner) float64 {
	sides := make([]lineID, len(polygon))
	for i, c := range polygon {
		sides[i] = w.lines[lineAlong(c.Side)].id
	}
	w.spend(exactCost)
	return w.exact.area(sides)
}

// appendOutputs gives the head's maps in the plane's coordinates, at their true scale.
func (w *walker) appendOutputs(to [][3]float64) [][3]float64 {
	s := w.head
	for j, e := range s.exponents {
		a, b := s.maps[j], s.maps[s.stride+j]
		c := s.maps[2*s.stride+j] - float64(a*(w.x.shift/w.x.unit)) - float64(b*(w.y.shift/w.y.unit))
		to = append(to, [3]float64{scaleBy(a, e-w.x.exponent), scaleBy(b, e-w.y.exponent), scaleBy(c, e)})
	}
	return to
}
