package carve

import (
	"math"
	"math/bits"
)

// corner is a vertex of an anticlockwise polygon, and the side that leaves it.
type corner struct {
	x, y float64
	// The exact signs here of the open neurons of the word in hand. Neither bit
	// is set for a zero.
	positive, negative uint64
	side               side
	// vanishing sums the keys of the neurons, other than the side's own, that
	// are zero all along the side.
	vanishing uint64
}

// side is the index of a line, and two flags.
type side uint64

const (
	// inward says that the fixed direction points from the side into the polygon.
	inward side = 1 << iota
	// behind says that the line is negative in the polygon.
	behind
	sideFlags = iota

	// The box's sides are the first lines, and each split adds one.
	boxSides = 4
)

func (s side) line() int { return int(s >> sideFlags) }

func (s side) onBox() bool { return s < boxSides<<sideFlags }

// part is a polygon, and the signs that occur among its corners.
type part struct {
	corners            []corner
	positive, negative uint64
}

// cut splits a polygon by each of the open neurons of the word in hand, which
// all cross it. Those of on are on all over it.
func (w *walker) cut(s *state, polygon []corner, open, on uint64, depth int) {
	if open == 0 {
		w.settle(s, polygon, on, depth)
		return
	}
	level, folded := s.level, s.folded
	if s.next != nil && bits.OnesCount64(on&^folded) >= foldAfter {
		w.fold(s, on&^folded)
		s.folded = on
	}
	neuron, rest := open&-open, open&(open-1)
	w.reserve(depth, len(polygon))
	s.lineOf(64*s.word+bits.TrailingZeros64(open), &w.lines[depth])
	var parts [2]part
	if w.split(s, polygon, neuron, rest, depth, &parts) {
		for i := range parts {
			p := &parts[i]
			if depth+1 == w.frontier && !w.claim() {
				continue
			}
			crossing := rest & p.positive & p.negative
			if w.Keys {
				w.noteVanishing(s, p.corners, rest&^crossing, p.positive)
			}
			w.cut(s, p.corners, crossing, on|open&p.positive&^crossing, depth+1)
			if depth+1 == w.frontier {
				w.release()
			}
			if w.err != nil {
				break
			}
		}
	}
	s.level, s.folded = level, folded
}

// reserve makes room for the split at this depth of a polygon with n corners.
func (w *walker) reserve(depth, n int) {
	if depth >= len(w.lines) || len(w.room[depth]) < n+4 {
		w.grow(depth, n)
	}
}

func (w *walker) grow(depth, n int) {
	for depth >= len(w.lines) {
		w.lines, w.room = append(w.lines, line{}), append(w.room, nil)
	}
	w.room[depth] = make([]corner, 2*n+4)
}

// split divides a polygon along w.lines[depth], whose signs are the corners'
// bit `by`, into the part where it is positive and the part where it is
// negative. New corners get the signs of the neurons in rest. It reports false
// if the signs fit no convex polygon.
func (w *walker) split(s *state, polygon []corner, by, rest uint64, depth int, parts *[2]part) bool {
	n, room := len(polygon), w.room[depth]
	before, i := n-1, 0
	for polygon[i].positive&^polygon[before].positive&by == 0 {
		before, i = i, i+1
	}
	// The parts lie end to end: enter, the positive corners, leave; then leave,
	// the negative corners, enter.
	at, last := 1, i
	var positive, negative uint64
	for polygon[i].positive&by != 0 {
		room[at] = polygon[i]
		positive, negative = positive|polygon[i].positive, negative|polygon[i].negative
		at, last, i = at+1, i, following(i, n)
	}
	middle := at + 1
	enter, leave := &room[0], &room[middle]
	if polygon[i].negative&by != 0 {
		w.cross(s, &polygon[last], rest, depth, leave)
	} else {
		*leave, i = polygon[i], following(i, n)
	}
	if polygon[before].negative&by != 0 {
		w.cross(s, &polygon[before], rest, depth, enter)
	} else {
		*enter = polygon[before]
	}
	endsPositive, endsNegative := enter.positive|leave.positive, enter.negative|leave.negative
	parts[0] = part{room[:middle], positive | endsPositive, negative | endsNegative}
	positive, negative = endsPositive, endsNegative
	for at = middle + 1; polygon[i].negative&by != 0; at++ {
		room[at] = polygon[i]
		positive, negative = positive|polygon[i].positive, negative|polygon[i].negative
		last, i = i, following(i, n)
	}
	if at == middle+1 || last != before && (i != before || polygon[i].negative&by != 0) {
		w.fail(errNotConvex)
		return false
	}
	parts[1] = part{room[middle : at+1], positive, negative}
	chord := side(depth)<<sideFlags | w.facing(&w.lines[depth])
	room[middle-1], room[at] = *leave, *enter
	room[middle-1].side, room[middle-1].vanishing = chord, 0
	room[at].side, room[at].vanishing = chord^inward|behind, 0
	return true
}

func following(i, n int) int {
	if i++; i == n {
		i = 0
	}
	return i
}

// cross makes the corner where w.lines[depth] crosses the side that leaves from.
func (w *walker) cross(s *state, from *corner, neurons uint64, depth int, to *corner) {
	to.side, to.vanishing = from.side, from.vanishing
	to.x, to.y = w.vertex(from.side.line(), depth)
	w.setSigns(s, to, neurons, from.side.line(), depth)
}

// evaluate gives a polygon's corners the signs of some neurons of the word in
// hand, and returns the signs that occur.
func (w *walker) evaluate(s *state, polygon []corner, neurons uint64) (positive, negative uint64) {
	arriving := polygon[len(polygon)-1].side
	for i := range polygon {
		c := &polygon[i]
		w.setSigns(s, c, neurons, arriving.line(), c.side.line())
		positive, negative, arriving = positive|c.positive, negative|c.negative, c.side
	}
	return positive, negative
}

// setSigns gives the corner where lines first and second meet the signs of some
// neurons of the word in hand.
func (w *walker) setSigns(s *state, c *corner, neurons uint64, first, second int) {
	var negative, doubtful uint64
	if neurons != 0 {
		from := 64 * s.word
		a, b, k := (*[64]float64)(s.maps[from:]), (*[64]float64)(s.maps[s.stride+from:]), (*[64]float64)(s.maps[2*s.stride+from:])
		for todo := neurons; todo != 0; todo &= todo - 1 {
			j := bits.TrailingZeros64(todo) & 63
			z := a[j]*c.x + b[j]*c.y + k[j]
			negative |= math.Float64bits(z) >> 63 << j
			if !(math.Abs(z) > s.margin) {
				doubtful |= 1 << j
			}
		}
	}
	c.positive, c.negative = neurons&^(negative|doubtful), negative&^doubtful
	if doubtful != 0 {
		w.resolve(s, c, doubtful, first, second)
	}
}
