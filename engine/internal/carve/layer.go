package carve

import (
	"math"
	"math/bits"
	"slices"
)

// state is one layer as it stands on the polygon that the earlier layers have
// cut out. Its neurons are taken a word of 64 at a time.
type state struct {
	*layer
	index int
	next  *state // nil if no later layer is computed
	// proxy is the layer of a reduced network that stands in for this one, or nil.
	proxy *state

	maps []float64
	// scale bounds the terms that went into the maps. From it come noise, the
	// guard's bound on their rounding error, and margin, which also allows for
	// the error of a vertex.
	scale, noise, margin float64
	// above marks the neurons that are on all over the polygon, open those that
	// cross it, and pattern those that are on in the part being visited.
	above, open, pattern []uint64
	packed               []uint64 // the pattern, as it was last copied out
	word, lastWord       int      // the word in hand, and the last with an open neuron

	// sums[level] holds the next layer's maps, from the neurons known to be on
	// in the words before this one and those of folded in this one.
	sums [][]float64
	folding
	live []uint64
	// With leaky slopes, what a neuron gives at least, and what being on adds.
	floor, rise []float64
}

type folding struct {
	level  int
	folded uint64
}

// foldAfter is how many neurons may turn on before they are added to the next
// layer's maps. Each cell below would otherwise add them for itself.
const foldAfter = 4

func newStates(a *arena, layers []layer) []state {
	states := make([]state, len(layers))
	for i := range states {
		s := &states[i]
		s.layer, s.index = &layers[i], i
		masks := slices.Collect(slices.Chunk(make([]uint64, 5*s.words), s.words))
		s.above, s.open, s.pattern, s.packed, s.live = masks[0], masks[1], masks[2], masks[3], masks[4]
		if i+1 < len(states) {
			s.next, s.sums = &states[i+1], [][]float64{nil, a.maps(&layers[i+1])}
		}
		if s.leaky {
			s.floor, s.rise = a.maps(s.layer), a.maps(s.layer)
		}
	}
	return states
}

// enter cuts a polygon by a layer whose maps on it are given.
func (w *walker) enter(s *state, polygon []corner, maps []float64, depth int) {
	w.load(s, maps)
	if s.index == w.hidden {
		w.head = s
		w.finish(polygon, depth)
		return
	}
	// A reduced network starts where layer 1 has been measured already.
	measure := w.Measure && (depth >= w.frontier || w.leads) && (s.index > 0 || !s.reduced)
	s.lastWord = -1
	for k := len(s.gated) - 1; k >= 0; k-- { // so that the corners keep word 0's signs
		s.word = k
		on, crossing := w.sift(s, polygon, s.gated[k])
		s.above[k], s.pattern[k], s.open[k] = on, on, crossing
		if crossing != 0 {
			s.lastWord = max(s.lastWord, k)
			if measure {
				w.measureSwitches(s, polygon, crossing, depth)
			}
		}
	}
	if s.index == 0 && !s.reduced && w.reduceAt > 0 {
		w.narrow(s, polygon, w.reduceAt, depth)
		return
	}
	if s.next != nil {
		w.startSum(s)
	}
	if s.open[0] != 0 {
		w.cut(s, polygon, s.open[0], 0, depth)
	} else {
		w.advance(s, polygon, 1, depth)
	}
}

func (w *walker) load(s *state, maps []float64) {
	s.maps, s.noise = maps, guard*s.scale
	if w.Exact || !(s.scale < maxScale) {
		s.noise = math.Inf(1)
	}
	s.margin = s.noise * marginPerNoise
	w.exact.forget(s.index)
}

// sift finds which of some neurons of the word in hand are on all over a
// polygon, and which cross it.
func (w *walker) sift(s *state, polygon []corner, neurons uint64) (on, crossing uint64) {
	if neurons == 0 {
		return 0, 0
	}
	positive, negative, touching := w.evaluate(s, polygon, neurons)
	if touching &^= positive & negative; touching != 0 && w.Keys {
		w.noteVanishing(s, polygon, touching, positive)
	}
	return positive &^ negative, positive & negative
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
	outerWord, outerFolded := s.word, s.folded
	s.word, s.folded = word, 0
	if on, crossing := w.sift(s, polygon, s.open[word]); crossing != 0 {
		w.cut(s, polygon, crossing, on, depth)
	} else {
		w.settle(s, polygon, on, depth)
	}
	s.word, s.folded = outerWord, outerFolded
}

// settle goes on from a polygon that no neuron of the word in hand cuts.
func (w *walker) settle(s *state, polygon []corner, on uint64, depth int) {
	s.pattern[s.word] = s.above[s.word] | on
	outer := s.folding
	if loose := on &^ s.folded; loose != 0 && s.next != nil {
		w.fold(s, loose)
	}
	w.advance(s, polygon, s.word+1, depth)
	s.folding = outer
}

// startSum computes the next layer's maps as if every open neuron were off.
func (w *walker) startSum(s *state) {
	if s.folding = (folding{}); s.reduced {
		// What the earlier layers give the later ones lies beside this one's maps.
		if s.sums[0] = s.maps[s.columns:]; s.above[0] != 0 {
			s.level = 1
			w.set.Fold(&s.next.feeds[0], s.sums[1], s.sums[0], s.maps, s.above[0])
		}
		return
	}
	inputs := s.maps
	if s.leaky {
		s.applySlopes()
		inputs = s.floor
	}
	s.sums[0] = s.next.biases
	for k := range s.live {
		s.live[k] = s.above[k] | s.passing[k]
		if s.leaky {
			s.live[k] |= s.gated[k]
		}
		if s.live[k] != 0 {
			w.set.Fold(&s.next.feeds[k], s.sums[1], s.sums[s.level], inputs[64*k:], s.live[k])
			s.level = 1
		}
	}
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
		s.sums = append(s.sums, w.own.maps(s.next.layer))
	}
	inputs := s.maps
	if s.leaky {
		inputs = s.rise
	}
	s.folded |= neurons
	w.set.Fold(&s.next.feeds[s.word], s.sums[s.level], s.sums[s.level-1], inputs[64*s.word:], neurons)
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
	if measure {
		kept = s.keptShare(live)
	}
	return s.scaleAfter(squares + float64(float64(s.scale*s.scale)*kept))
}

func (s *state) keptShare(live int) float64 {
	if live == 0 {
		return 0
	}
	return max(0.5, float64(live)/float64(s.inputs))
}

// scaleAfter is the next layer's scale, given the squared norm of its inputs.
func (s *state) scaleAfter(squares float64) float64 {
	return max(minScale, s.next.maxBias+float64(s.maxSlope*math.Sqrt(squares)))
}
