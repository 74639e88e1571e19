package carve

import (
	"math"
	"math/bits"
)

const (
	// fewLines is how few lines of layer 1 are not worth another try.
	fewLines = 4
	// A reduced layer feeds every later one, so its size grows as the square of the depth.
	mostReducedLayers = 16
)

// linesToReduceAt is the walker's reduceAt.
func (l *layout) linesToReduceAt() int {
	if l.hidden == 0 || l.hidden > mostReducedLayers {
		return 0
	}
	first, later := l.layers[0].width, 0
	for _, y := range l.layers[1:l.hidden] {
		later = max(later, y.width)
	}
	if later < 64 && first < 256 { // too narrow to gain
		return 0
	}
	// So many lines of the widest layer should cross a piece. More make each cell
	// dearer, and fewer leave too few cells to pay for the reduction.
	lines := max(12, min(48, 60/l.hidden))
	return lines * first / max(first, later)
}

// narrow splits a polygon by layer 1 until at most so many of its lines cross
// each piece, and goes on there with a reduced network. Within a piece the splits
// are those that cut would make, so a reduction that fails changes no cell's number.
func (w *walker) narrow(s *state, polygon []corner, most, depth int) {
	lines, first, best, thickest := 0, 0, 0, -1.0
	for k := range s.lastWord + 1 {
		if s.word = k; s.open[k] == 0 {
			continue
		}
		positive, negative, _ := w.evaluate(s, polygon, s.open[k])
		for crossing := positive & negative; crossing != 0; crossing &= crossing - 1 {
			j := 64*k + bits.TrailingZeros64(crossing)
			if lines++; lines == 1 {
				first, best = j, j
			}
			if t := s.thickness(j, polygon); t > thickest {
				best, thickest = j, t
			}
		}
	}
	if lines > most {
		if most == w.reduceAt {
			first = w.firstAlong(s, polygon, best, depth)
		}
		w.halve(s, polygon, first, most, depth)
		return
	}
	// The piece is one task, or every walker would reduce the network on it.
	frontier := w.frontier
	if depth < frontier && !w.claim() {
		return
	}
	w.frontier = 0
	switch {
	case !w.Exact && w.enterReduced(polygon, depth):
	case lines > fewLines:
		w.halve(s, polygon, first, lines/2, depth)
	default:
		copy(s.pattern, s.above)
		w.startSum(s)
		w.advance(s, polygon, 0, depth)
	}
	if w.frontier = frontier; depth < frontier {
		w.release()
	}
}

// thickness is that of the thinner part that a neuron's line cuts a polygon into.
// Thick pieces hold the most cells for their lines.
func (s *state) thickness(j int, polygon []corner) float64 {
	var l line
	s.lineOf(j, &l)
	above, below := 0.0, 0.0
	for i := range polygon {
		z := l.at(&polygon[i])
		above, below = max(above, z), max(below, -z)
	}
	return min(above, below) / math.Sqrt(float64(l.a*l.a)+float64(l.b*l.b))
}

// firstAlong returns the first neuron with the same line as this one, since that
// is the one that names a side.
func (w *walker) firstAlong(s *state, polygon []corner, neuron, depth int) int {
	var parts [2]part
	if !w.splitAnew(s, polygon, neuron, depth, &parts) {
		return neuron
	}
	front := parts[0].corners
	from, to := &front[len(front)-1], &front[0]
	for k := range neuron/64 + 1 {
		if s.word = k; s.open[k] != 0 {
			w.evaluate(s, front, s.open[k])
			if zero := s.open[k] &^ (from.Positive | from.Negative | to.Positive | to.Negative); zero != 0 {
				return 64*k + bits.TrailingZeros64(zero)
			}
		}
	}
	return neuron
}

// splitAnew splits a polygon by a neuron whose signs its corners do not hold.
func (w *walker) splitAnew(s *state, polygon []corner, neuron, depth int, parts *[2]part) bool {
	s.word = neuron / 64
	w.evaluate(s, polygon, 1<<(neuron%64))
	return w.splitBy(s, polygon, neuron%64, 0, depth, parts)
}

// halve splits a polygon by a neuron of layer 1, and narrows both parts.
func (w *walker) halve(s *state, polygon []corner, neuron, most, depth int) {
	word, bit := neuron/64, uint64(1)<<(neuron%64)
	var parts [2]part
	if !w.splitAnew(s, polygon, neuron, depth, &parts) {
		return
	}
	depth++
	s.open[word] &^= bit
	for _, p := range parts {
		s.above[word] ^= bit // on in the first part, and off in the second
		if w.err != nil || depth == w.frontier && !w.claim() {
			continue
		}
		if w.narrow(s, p.corners, most, depth); depth == w.frontier {
			w.release()
		}
	}
	s.open[word] |= bit
}
