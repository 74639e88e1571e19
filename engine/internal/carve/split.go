package carve

import (
	"math/bits"
	"slices"

	"github.com/crease/crease/kernel"
)

// corner is a vertex of an anticlockwise polygon, and the side that leaves it.
// Positive and Negative hold the exact signs there of the open neurons of the
// word in hand; neither bit is set for a zero. Key sums the keys of the neurons,
// other than the side's own, that are zero all along the side.
type corner = kernel.Corner

// side is the index of a line, and two flags.
type side = uint64

const (
	// inward says that the fixed direction points from the side into the polygon.
	inward side = 1 << iota
	// behind says that the line is negative in the polygon.
	behind
	sideFlags = iota

	// The box's sides are the first lines, and each split adds one.
	boxSides = 4
)

func lineAlong(s side) int { return int(s >> sideFlags) }

func onBox(s side) bool { return s < boxSides<<sideFlags }

// part is a polygon, and the signs that occur among its corners.
type part struct {
	corners            []corner
	positive, negative uint64
}

// cut splits a polygon by each of the open neurons of the word in hand, which
// all cross it. Those of on are on all over it.
func (w *walker) cut(s *state, polygon []corner, open, on uint64, depth int) {
	rest := open & (open - 1)
	if last := rest == 0 && s.next == nil && s.word == s.lastWord; last && !w.Measure && depth >= w.frontier && w.countHalves(polygon, open) {
		w.spend(2)
		return
	}
	outer := s.folding
	if loose := on &^ s.folded; s.next != nil && bits.OnesCount64(loose) >= foldAfter {
		w.fold(s, loose)
	}
	var parts [2]part
	if !w.splitBy(s, polygon, bits.TrailingZeros64(open), rest, depth, &parts) {
		return
	}
	depth++
	for i := range parts {
		if w.err != nil || depth == w.frontier && !w.claim() {
			continue
		}
		p := &parts[i]
		crossing := rest & p.positive & p.negative
		if w.Keys && rest != crossing {
			w.noteVanishing(s, p.corners, rest&^crossing, p.positive)
		}
		on := on | rest&p.positive&^crossing
		if i == 0 {
			on |= open &^ rest
		}
		switch {
		case crossing != 0:
			w.cut(s, p.corners, crossing, on, depth)
		case s.next == nil && s.word == s.lastWord: // most cells end here
			s.pattern[s.word] = s.above[s.word] | on
			w.finish(p.corners, depth)
		default:
			w.settle(s, p.corners, on, depth)
		}
		if depth == w.frontier {
			w.release()
		}
	}
	s.folding = outer
}

// splitBy splits a polygon by a neuron of the word in hand.
func (w *walker) splitBy(s *state, polygon []corner, bit int, rest uint64, depth int, parts *[2]part) bool {
	w.reserve(depth, len(polygon))
	s.lineOf(64*s.word+bit, &w.lines[depth])
	return w.split(s, polygon, uint(bit), rest, depth, parts)
}

// reserve makes room for the split at this depth of a polygon with n corners.
func (w *walker) reserve(depth, n int) {
	if depth >= len(w.room) || len(w.room[depth]) < n+4 {
		w.grow(depth, n)
	}
}

func (w *walker) grow(depth, n int) {
	// One block serves many depths, since a small slice would feel each allocation.
	const depths, usual = 32, 12
	for depth >= len(w.room) {
		w.lines = append(w.lines, make([]line, depths)...)
		w.room = slices.AppendSeq(w.room, slices.Chunk(make([]corner, depths*usual), usual))
	}
	if len(w.room[depth]) < n+4 {
		w.room[depth] = make([]corner, 2*n+4)
	}
}

// split divides a polygon along w.lines[depth], whose signs are that bit of the
// corners', into the part where it is positive and the part where it is
// negative. New corners get the signs of the neurons in rest. It reports false
// if the signs fit no convex polygon.
func (w *walker) split(s *state, polygon []corner, bit uint, rest uint64, depth int, parts *[2]part) bool {
	n, by := len(polygon), uint64(1)<<(bit&63)
	first, count, runs, zeros := positiveRun(polygon, bit)
	// The parts lie end to end: enter, the positive corners, leave; then leave,
	// the other corners, enter.
	room := w.room[depth][:n+4]
	front, back := room[:count+2], room[count+2:]
	ends := room[count+1 : count+3] // for now, enter and leave
	last := &polygon[wrap(first+count-1-n, n)]
	if zeros == 0 {
		w.cross(&polygon[wrap(first-1, n)], depth, &ends[0])
		w.cross(last, depth, &ends[1])
		if rest != 0 {
			w.signEnds(s, ends, rest, depth)
		}
	}
	deal(room, polygon, first, count)
	if zeros != 0 {
		back = w.endOnCorners(s, last, room[count+1:], by, rest, depth)
	}
	if runs != 1 || len(back)+zeros != n-count+2 || len(back) < 3 {
		w.fail(errNotConvex)
		return false
	}
	chord := side(depth)<<sideFlags | w.facing(&w.lines[depth])
	place(&front[0], &ends[0], ends[0].Side, ends[0].Key)
	place(&back[len(back)-1], &ends[0], chord^inward|behind, 0)
	place(&ends[0], &ends[1], chord, 0)
	parts[0].corners, parts[1].corners = front, back
	if rest != 0 {
		parts[0].gather()
		parts[1].gather()
	}
	return true
}

// positiveRun finds where the corners that have a sign bit positive start, and
// counts them, their runs, and the zeros. Like deal, it has no branch on a sign,
// which no processor could predict.
func positiveRun(polygon []corner, bit uint) (first, count, runs, zeros int) {
	bit &= 63
	last := int(polygon[len(polygon)-1].Positive >> bit & 1)
	for i := range polygon {
		c := &polygon[i]
		positive := int(c.Positive >> bit & 1)
		starts := positive &^ last
		first, count, runs, last = first|i&-starts, count+positive, runs+starts, positive
		zeros += int(^(c.Positive | c.Negative) >> bit & 1)
	}
	return min(first, len(polygon)-1), count, runs, zeros
}

// deal copies a polygon, from its first corner on, leaving one place before the
// next count corners and two after them.
func deal(room, polygon []corner, first, count int) {
	for i := range polygon {
		turned := wrap(i-first, len(polygon))
		room[turned+3+2*((turned-count)>>63)] = polygon[i]
	}
}

// wrap is i modulo n, for −n ≤ i < n.
func wrap(i, n int) int { return i + n&(i>>63) }

// place copies word by word, since a wider load of words just stored would stall.
func place(to, from *corner, leaving side, key uint64) {
	to.X, to.Y, to.Positive, to.Negative, to.Side, to.Key = from.X, from.Y, from.Positive, from.Negative, leaving, key
}

func (p *part) gather() {
	var positive, negative uint64
	for i := range p.corners {
		positive, negative = positive|p.corners[i].Positive, negative|p.corners[i].Negative
	}
	p.positive, p.negative = positive, negative
}

// endOnCorners finds the ends of a chord that runs through a corner, or two. Room
// has places for the ends, then the corners that are not positive, then one more
// place. It returns the negative part, which keeps no second copy of an end.
func (w *walker) endOnCorners(s *state, last *corner, room []corner, by, rest uint64, depth int) []corner {
	others := room[2 : len(room)-1]
	before, after := others[len(others)-1], others[0]
	for i, end := range [2]struct{ nearest, from *corner }{{&before, &before}, {&after, last}} {
		if end.nearest.Negative&by == 0 {
			room[i] = *end.nearest
		} else if w.cross(end.from, depth, &room[i]); rest != 0 {
			w.signEnds(s, room[i:i+1], rest, depth)
		}
	}
	if before.Negative&by == 0 {
		others = others[:len(others)-1]
	}
	if after.Negative&by == 0 && len(others) > 0 {
		others = others[1:]
	}
	return room[1 : 3+copy(room[2:], others)]
}

func following(i, n int) int {
	if i++; i == n {
		i = 0
	}
	return i
}

// cross makes the corner where w.lines[depth] crosses the side that leaves from.
func (w *walker) cross(from *corner, depth int, to *corner) {
	to.Side, to.Key = from.Side, from.Key
	w.locate(to, depth)
}

// signEnds gives the corners that cross has made the signs of some neurons of
// the word in hand.
func (w *walker) signEnds(s *state, ends []corner, neurons uint64, depth int) {
	if _, _, sure := w.set.Classify(ends, s.maps[64*s.word:], s.stride, neurons, s.margin); sure != neurons {
		for i := range ends {
			w.resolve(s, &ends[i], neurons, lineAlong(ends[i].Side), depth)
		}
	}
}

// evaluate gives a polygon's corners the signs of some neurons of the word in
// hand. It returns the signs that occur, and the neurons that may be zero somewhere.
func (w *walker) evaluate(s *state, polygon []corner, neurons uint64) (positive, negative, touching uint64) {
	positive, negative, sure := w.set.Classify(polygon, s.maps[64*s.word:], s.stride, neurons, s.margin)
	if sure == neurons {
		return positive, negative, 0
	}
	arriving := polygon[len(polygon)-1].Side
	for i := range polygon {
		c := &polygon[i]
		w.resolve(s, c, neurons, lineAlong(arriving), lineAlong(c.Side))
		positive, negative, arriving = positive|c.Positive, negative|c.Negative, c.Side
	}
	return positive, negative, neurons &^ sure
}
