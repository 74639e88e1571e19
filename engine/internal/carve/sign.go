package carve

import (
	"math"
	"math/bits"
)

// The guard. A sign goes through up to three tests: against a margin that fits
// every neuron of the layer and every vertex, then against the error of this
// neuron at this vertex, and then in integers.
const (
	// guard bounds a map's rounding error, as a share of its layer's scale.
	guard = 0x1p-44
	// vertexError is the largest bound that a vertex's error may have. A worse
	// vertex is computed in integers, and rounded.
	vertexError = 0x1p-23
	// marginPerNoise makes a map's error bound allow for a vertex's too.
	marginPerNoise = 1 + 2*vertexError/guard
	// Between these scales no product overflows, and underflow is within the guard.
	minScale, maxScale = 0x1p-400, 0x1p400
	// lean is the slope of the fixed direction by which vertices are counted.
	// Any would do, but this one is parallel to few lines that people write.
	lean = 0.7390851332151607
)

// line is a·u + b·v + c = 0, for a neuron or a side of the box.
type line struct {
	a, b, c float64
	// steepness is |a| + |b|, and noise bounds the value's error in the box.
	steepness, noise float64
	id               lineID
}

// lineID names a line. In the head it is one output less a rival, where −1
// stands for the constant 0.
type lineID struct{ layer, neuron, rival int32 }

const boxLayer = -1

func (s *state) lineOf(j int, to *line) {
	maps, stride := s.maps, s.stride
	a, b := maps[j], maps[stride+j]
	to.a, to.b, to.c = a, b, maps[2*stride+j]
	to.steepness, to.noise = math.Abs(a)+math.Abs(b), s.noise
	to.id = lineID{int32(s.index), s.names[j], -1}
}

// meet solves for the point on two lines. Its error is at most doubt / |det|.
func meet(p, q *line) (x, y, det, doubt float64) {
	det = float64(p.a*q.b) - float64(p.b*q.a)
	x = (float64(p.b*q.c) - float64(p.c*q.b)) / det
	y = (float64(p.c*q.a) - float64(p.a*q.c)) / det
	return x, y, det, float64(p.noise*q.steepness) + float64(q.noise*p.steepness)
}

// locate puts a corner where its side meets w.lines[depth], to within vertexError.
func (w *walker) locate(c *corner, depth int) {
	p, q := &w.lines[lineAlong(c.Side)], &w.lines[depth]
	x, y, det, doubt := meet(p, q)
	if c.X, c.Y = x, y; !(math.Abs(det)*vertexError > doubt && doubt > minDoubt) {
		c.X, c.Y = w.exactVertex(p, q)
	}
}

func (w *walker) exactVertex(p, q *line) (x, y float64) {
	if w.throughOrigin(p) && w.throughOrigin(q) {
		return 0, 0
	}
	w.spend(exactCost)
	return w.exact.vertex(p.id, q.id)
}

// minDoubt keeps a determinant that has underflowed from being trusted.
const minDoubt = 0x1p-1000

// facing returns inward if the line rises along the fixed direction.
func (w *walker) facing(l *line) side {
	rise := l.a + float64(lean*l.b)
	if !(math.Abs(rise) > 2*l.noise) {
		rise = float64(w.exact.rise(l.id))
	}
	return ^math.Float64bits(rise) >> 63
}

// resolve decides the signs that a corner's first test left in doubt.
func (w *walker) resolve(s *state, c *corner, neurons uint64, first, second int) {
	p, q, doubtful := &w.lines[first], &w.lines[second], neurons&^(c.Positive|c.Negative)
	if doubtful == 0 || s.homogeneous && w.throughOrigin(p) && w.throughOrigin(q) {
		return
	}
	var l line
	for ; doubtful != 0; doubtful &= doubtful - 1 {
		s.lineOf(64*s.word+bits.TrailingZeros64(doubtful), &l)
		setSign(c, doubtful&-doubtful, w.sign(&l, p, q))
	}
}

func setSign(c *corner, bit uint64, sign int) {
	switch {
	case sign > 0:
		c.Positive |= bit
	case sign < 0:
		c.Negative |= bit
	}
}

// sign returns the exact sign of l where p and q meet.
func (w *walker) sign(l, p, q *line) int {
	x, y, det, doubt := meet(p, q)
	z := l.a*x + l.b*y + l.c
	bound := l.noise + (l.steepness+2*l.noise)*(doubt/math.Abs(det))
	switch trusted := doubt > minDoubt && doubt < math.Abs(det); {
	case trusted && z > bound:
		return 1
	case trusted && z < -bound:
		return -1
	case w.sameLine(l.id, p.id) || w.sameLine(l.id, q.id):
		return 0
	case w.throughOrigin(l) && w.throughOrigin(p) && w.throughOrigin(q):
		return 0
	}
	w.spend(exactCost)
	return w.exact.sign(l.id, p.id, q.id)
}

func (w *walker) throughOrigin(l *line) bool {
	if l.id.layer == boxLayer {
		return w.centred && w.bound(int(l.id.neuron)) == 0
	}
	return w.layers[l.id.layer].homogeneous
}

// sameLine spots neurons that are copies of each other, or mirror images, at
// far less than the cost of computing either in integers.
func (w *walker) sameLine(p, q lineID) bool {
	if p.layer != q.layer {
		return false
	}
	if int(p.layer) == w.hidden {
		return p == q || p.neuron == q.rival && p.rival == q.neuron
	}
	y := &w.layers[p.layer]
	equal, opposite := y.Bias[p.neuron] == y.Bias[q.neuron], y.Bias[p.neuron] == -y.Bias[q.neuron]
	other := y.row(int(q.neuron))
	for i, weight := range y.row(int(p.neuron)) {
		equal, opposite = equal && weight == other[i], opposite && weight == -other[i]
		if !equal && !opposite {
			return false
		}
	}
	return true
}
