package carve

import "math/bits"

const (
	// busyLines is how many lines of the widest layer should cross a polygon on
	// which the network is reduced. More make each cell dearer, and fewer leave
	// too few cells to pay for the reduction.
	busyLines = 20
	// fewLines is how few lines of layer 1 are not worth another try.
	fewLines = 4
	// A reduced layer feeds every later one, so its size grows as the square of the depth.
	mostReducedLayers = 16
)

// linesToReduceAt is the walker's reduceAt.
func (l *layout) linesToReduceAt() int {
	if l.hidden < 2 || l.hidden > mostReducedLayers {
		return 0
	}
	first, later := l.layers[0].width, 0
	for _, y := range l.layers[1:l.hidden] {
		later = max(later, y.width)
	}
	if later < 64 {
		return 0
	}
	return busyLines * first / max(first, later)
}

// narrow splits a polygon by layer 1 until at most so many of its lines cross
// each piece, and goes on there with a reduced network. The splits are the ones
// that cut would make, so the cells come in the same order.
func (w *walker) narrow(s *state, polygon []corner, most, depth int) {
	lines, first := 0, 0
	for k := s.lastWord; k >= 0; k-- {
		if s.word = k; s.open[k] != 0 {
			positive, negative, _ := w.evaluate(s, polygon, s.open[k])
			if crossing := positive & negative; crossing != 0 {
				lines, first = lines+bits.OnesCount64(crossing), 64*k+bits.TrailingZeros64(crossing)
			}
		}
	}
	if lines > most {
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
	case w.enterReduced(polygon, depth):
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

// halve splits a polygon by a neuron of layer 1, and narrows both parts.
func (w *walker) halve(s *state, polygon []corner, neuron, most, depth int) {
	word, bit := neuron/64, uint64(1)<<(neuron%64)
	s.word = word
	w.evaluate(s, polygon, bit)
	var parts [2]part
	if !w.splitBy(s, polygon, neuron%64, 0, depth, &parts) {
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
