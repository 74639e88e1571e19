package carve

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/crease/crease/kernel"
)

// state is one layer as it stands on the polygon that the earlier layers have
// cut out. Its neurons are taken a word of 64 at a time.
type state struct {
	*layer
	index int
	next  *state // nil if no later layer is computed

	maps []float64
	// scale bounds the terms that went into the maps. From it come noise, the
	// guard's bound on their rounding error, and margin, which also allows for
	// the error of a vertex.
	scale, noise, margin float64
	// above marks the neurons that are clearly on all over the polygon, open
	// those that are not clearly on or off, and pattern those that are on in
	// the part being visited.
	above, open, pattern []uint64
	packed               []uint64 // the pattern, as it was last copied to a cell
	depth                int      // the polygon's, in splits
	word, lastWord       int      // the word in hand, and the last with an open neuron

	// sums[level] holds the next layer's maps, from the neurons known to be on
	// in the words before this one and those of folded in this one.
	sums   [][]float64
	level  int
	folded uint64
	live   []uint64
	// With leaky slopes, what a neuron gives at least, and what being on adds.
	floor, rise []float64
}

// foldAfter is how many neurons may turn on before they are added to the next
// layer's maps. Each cell below would otherwise add them for itself.
const foldAfter = 4

// enter cuts a polygon by a layer whose maps on it are given.
func (w *walker) enter(s *state, polygon []corner, maps []float64, depth int) {
	w.load(s, maps)
	if s.index == w.hidden {
		w.finish(polygon, depth)
		return
	}
	w.classify(s, polygon, 0, s.stride, s.above, s.open)
	s.depth, s.lastWord = depth, -1
	for k, gated := range s.gated {
		s.above[k] &= gated
		s.open[k] = gated &^ (s.above[k] | s.open[k])
		s.pattern[k] = s.above[k]
		if s.open[k] != 0 {
			s.lastWord = k
		}
	}
	if w.Measure && (depth >= w.frontier || w.leads) {
		w.measureSwitches(s, polygon, depth)
	}
	if s.next != nil {
		w.startSum(s)
	}
	w.advance(s, polygon, 0, depth)
}

func (w *walker) load(s *state, maps []float64) {
	s.maps, s.noise = maps, guard*s.scale
	if w.Exact || !(s.scale < maxScale) {
		s.noise = math.Inf(1)
	}
	s.margin = s.noise * (1 + 2*vertexError/guard)
	w.exact.forget(s.index)
}

// classify runs the kernel on the neurons from ≤ j < to.
func (w *walker) classify(s *state, polygon []corner, from, to int, above, below []uint64) {
	const step = int(unsafe.Sizeof(corner{}) / 8)
	w.set.Classify(&kernel.Classify{
		Above: above, Below: below,
		Maps: s.maps[from:], Stride: s.stride, Panels: (to - from) / kernel.Panel,
		Points: unsafe.Slice((*float64)(unsafe.Pointer(&polygon[0])), step*len(polygon)), Step: step, Vertices: len(polygon),
		Tolerance: s.margin,
	})
}

// advance cuts a polygon by the first word from this one that has an open
// neuron. When none is left, it hands the polygon to the next layer.
func (w *walker) advance(s *state, polygon []corner, word, depth int) {
	if word > s.lastWord {
		if s.next == nil {
			w.finish(polygon, depth)
		} else {
			w.enter(s.next, polygon, s.sums[s.level], depth)
		}
		return
	}
	for s.open[word] == 0 {
		word++
	}
	outerWord, outerFolded := s.word, s.folded
	s.word, s.folded = word, 0
	open, on := s.open[word], uint64(0)
	if depth > s.depth && bits.OnesCount64(open) > 3 {
		var above, below [1]uint64
		w.classify(s, polygon, 64*word, min(64*word+64, s.stride), above[:], below[:])
		open, on = open&^(above[0]|below[0]), open&above[0]
	}
	positive, negative := w.evaluate(s, polygon, open)
	if w.Keys {
		w.noteVanishing(s, polygon, open&^(positive&negative), positive)
	}
	w.cut(s, polygon, positive&negative, on|positive&^negative, depth)
	s.word, s.folded = outerWord, outerFolded
}

// settle goes on from a polygon that no neuron of the word in hand cuts.
func (w *walker) settle(s *state, polygon []corner, on uint64, depth int) {
	s.pattern[s.word] = s.above[s.word] | on
	level := s.level
	if loose := on &^ s.folded; loose != 0 && s.next != nil {
		w.fold(s, loose)
	}
	w.advance(s, polygon, s.word+1, depth)
	s.level = level
}

// startSum computes the next layer's maps as if every open neuron were off.
func (w *walker) startSum(s *state) {
	inputs := s.maps
	for k := range s.live {
		s.live[k] = s.above[k] | s.passing[k]
		if s.leaky {
			s.live[k] |= s.gated[k]
		}
	}
	if s.leaky {
		s.applySlopes()
		inputs = s.floor
	}
	s.level = 0
	copy(s.sums[0], s.next.biases)
	s.next.accumulate(w.set, s.sums[0], inputs, s.stride, 0, s.width, s.live)
	s.next.scale = s.nextScale(s.index+2 < w.hidden)
	w.credit -= s.stride * s.next.stride >> 12
}

func (s *state) applySlopes() {
	for j, slope := range s.Slope {
		if s.above[j/64]>>(j%64)&1 != 0 {
			slope = 1
		}
		for at := j; at < 3*s.stride; at += s.stride {
			s.floor[at], s.rise[at] = slope*s.maps[at], (1-slope)*s.maps[at]
		}
	}
}

// fold adds some neurons of the word in hand to the sum, at a new level.
func (w *walker) fold(s *state, neurons uint64) {
	if s.level++; s.level == len(s.sums) {
		s.sums = append(s.sums, s.next.newMaps())
	}
	inputs, from := s.maps, 64*s.word
	if s.leaky {
		inputs = s.rise
	}
	copy(s.sums[s.level], s.sums[s.level-1])
	s.next.accumulate(w.set, s.sums[s.level], inputs, s.stride, from, min(64, s.width-from), []uint64{neurons})
}

// nextScale bounds the terms of the next layer's maps, whose rows have norms
// under 1, by the norm of its live inputs. Taking each of those at this layer's
// scale is free, but loose by up to √width, so only the last layers may do it.
// The others measure, and keep a share of their own scale, which remembers any
// cancellation.
func (s *state) nextScale(measure bool) float64 {
	live, squares := 0, 0.0
	for k, word := range s.live {
		word |= s.open[k]
		live += bits.OnesCount64(word)
		for ; measure && word != 0; word &= word - 1 {
			j := 64*k + bits.TrailingZeros64(word)
			size := math.Abs(s.maps[j]) + math.Abs(s.maps[s.stride+j]) + math.Abs(s.maps[2*s.stride+j])
			squares += float64(size * size)
		}
	}
	kept := float64(live)
	if measure && live > 0 {
		kept = max(0.5, kept/float64(s.inputs))
	}
	squares += float64(float64(s.scale*s.scale) * kept)
	return max(minScale, s.next.maxBias+float64(s.maxSlope*math.Sqrt(squares)))
}
