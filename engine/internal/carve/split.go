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
	outer := s.folding
	if loose := on &^ s.folded; s.next != nil && bits.OnesCount64(loose) >= foldAfter {
		w.fold(s, loose)
	}
	rest := open & (open - 1)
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
		switch on := on | open&p.positive&^crossing; {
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
	if depth >= len(w.room) || len(w.room[depth]) < 4*n {
		w.grow(depth, n)
	}
}

func (w *walker) grow(depth, n int) {
	for depth >= len(w.lines) {
		w.lines, w.room = append(w.lines, line{}), append(w.room, nil)
	}
	w.room[depth] = make([]corner, 4*n+8)
}

// split divides a polygon along w.lines[depth], whose signs are that bit of the
// corners', into the part where it is positive and the part where it is
// negative. New corners get the signs of the neurons in rest. It reports false
// if the signs fit no convex polygon.
func (w *walker) split(s *state, polygon []corner, bit uint, rest uint64, depth int, parts *[2]part) bool {
	room := w.room[depth]
	var d dealt
	d.deal(polygon, bit, room)
	if d.changes != 2 {
		w.fail(errNotConvex)
		return false
	}
	enter, leave, half := &d.gaps[0], &d.gaps[1], 2*len(polygon)
	ends, before, after := &w.ends, &polygon[enter.from], &polygon[following(leave.from, len(polygon))]
	by := uint64(1) << (bit & 63)
	var positive, negative uint64
	if d.nonzero&by != 0 {
		w.cross(before, depth, &ends[0])
		w.cross(&polygon[leave.from], depth, &ends[1])
		if rest != 0 {
			positive, negative = w.signEnds(s, ends[:], rest, depth)
		}
	} else {
		positive, negative = w.endOnCorners(s, [2]*corner{before, &polygon[leave.from]}, [2]*corner{before, after}, by, rest, depth)
	}
	chord := side(depth)<<sideFlags | w.facing(&w.lines[depth])
	place(&room[enter.at[0]], &ends[0], ends[0].Side, ends[0].Key)
	place(&room[leave.at[0]], &ends[1], chord, 0)
	place(&room[leave.at[1]], &ends[1], ends[1].Side, ends[1].Key)
	place(&room[enter.at[1]], &ends[0], chord^inward|behind, 0)
	parts[0].corners, parts[0].positive, parts[0].negative = room[:d.next[0]], d.positive[0]|positive, d.negative[0]|negative
	parts[1].corners, parts[1].positive, parts[1].negative = room[half:d.next[1]], d.positive[1]|positive, d.negative[1]|negative
	if d.nonzero&by != 0 {
		return true
	}
	return w.dropZeros(&parts[1], by, [2]int{enter.at[1] - half, leave.at[1] - half}, [2]*corner{before, after})
}

// dealt is a polygon's corners, sorted into those that are positive (0) and the
// others (1), with a gap in both lists wherever the sign changes.
type dealt struct {
	next               [2]int
	positive, negative [2]uint64
	nonzero            uint64
	changes            int
	// gaps holds where the outline enters the positive part, and where it
	// leaves it. The other two take the writes of corners with no change.
	gaps [4]struct {
		from int // the corner before the change
		at   [2]int
	}
}

// deal has no branch on a sign, which no processor could predict.
func (d *dealt) deal(polygon []corner, bit uint, room []corner) {
	before := len(polygon) - 1
	front, back, nonzero := 0, 2*len(polygon), ^uint64(0)
	last := int(^polygon[before].Positive >> (bit & 63) & 1)
	for i := range polygon {
		c := &polygon[i]
		list := int(^c.Positive >> (bit & 63) & 1)
		change := list ^ last
		gap := &d.gaps[(2-2*change+list)&3]
		gap.from, gap.at[0], gap.at[1] = before, front, back
		front, back = front+change, back+change
		place(&room[front+(back-front)&-list], c, c.Side, c.Key)
		front, back = front+1-list, back+list
		d.positive[list] |= c.Positive
		d.negative[list] |= c.Negative
		nonzero &= c.Positive | c.Negative
		before, last = i, list
	}
	d.next[0], d.next[1], d.nonzero = front, back, nonzero
	d.changes = (front + back - 3*len(polygon)) / 2
}

// place copies word by word, since a wider load of words just stored would stall.
func place(to, from *corner, leaving side, key uint64) {
	to.X, to.Y, to.Positive, to.Negative, to.Side, to.Key = from.X, from.Y, from.Positive, from.Negative, leaving, key
}

// endOnCorners finds a chord's ends when it may run through the corners nearest
// to them, in place of crossing the sides that leave from.
func (w *walker) endOnCorners(s *state, from, nearest [2]*corner, by, rest uint64, depth int) (positive, negative uint64) {
	for i := range w.ends {
		if nearest[i].Negative&by == 0 {
			w.ends[i] = *nearest[i]
		} else if w.cross(from[i], depth, &w.ends[i]); rest != 0 {
			w.signEnds(s, w.ends[i:i+1], rest, depth)
		}
		positive, negative = positive|w.ends[i].Positive, negative|w.ends[i].Negative
	}
	return positive, negative
}

// dropZeros takes from the negative part the corners that a chord ends on, which
// it has twice. The chord's ends are at the two gaps.
func (w *walker) dropZeros(p *part, by uint64, gaps [2]int, nearest [2]*corner) bool {
	want, kept := len(p.corners), p.corners[:0]
	for i, c := range p.corners {
		if c.Negative&by != 0 || slices.Contains(gaps[:], i) {
			kept = append(kept, c)
		}
	}
	for _, c := range nearest {
		if c.Negative&by == 0 {
			want--
		}
	}
	if p.corners = kept; len(kept) != want || want < 3 {
		w.fail(errNotConvex)
		return false
	}
	return true
}

func following(i, n int) int {
	if i++; i == n {
		i = 0
	}
	return i
}

// cross makes the corner where w.lines[depth] crosses the side that leaves from.
func (w *walker) cross(from *corner, depth int, to *corner) {
	to.Side, to.Key, to.Positive, to.Negative = from.Side, from.Key, 0, 0
	to.X, to.Y = w.vertex(lineAlong(from.Side), depth)
}

// signEnds gives the corners that cross has made the signs of some neurons of
// the word in hand, and returns the signs that occur.
func (w *walker) signEnds(s *state, ends []corner, neurons uint64, depth int) (positive, negative uint64) {
	positive, negative, sure := w.set.Classify(ends, s.maps[64*s.word:], s.stride, neurons, s.margin)
	for i := 0; sure != neurons && i < len(ends); i++ {
		c := &ends[i]
		w.resolve(s, c, neurons, lineAlong(c.Side), depth)
		positive, negative = positive|c.Positive, negative|c.Negative
	}
	return positive, negative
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
