package carve

import "math/bits"

// A side is known by the signs of all the neurons along it. No other side has
// those signs, and the cells on either hand of it agree on them, however many
// neurons switch there. Its key is the exclusive or of one random word for each
// neuron that is positive along it, and another for each that is zero.

// The families of keys.
const (
	positiveKey = iota
	zeroKey
	classKey
)

// key is a random word, from the finaliser of SplitMix64.
func key(family, index int) uint64 {
	z := (uint64(index)<<2 | uint64(family) + 1) * 0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// vanishingKey turns a cell's key into that of a side along which a neuron is zero.
func vanishingKey(neuron int, on bool) uint64 {
	if on {
		return key(zeroKey, neuron) ^ key(positiveKey, neuron)
	}
	return key(zeroKey, neuron)
}

// noteVanishing marks the sides along which any of these neurons is zero. They
// are of the word in hand, and have just been found not to cross the polygon.
func (w *walker) noteVanishing(s *state, polygon []corner, neurons, on uint64) {
	from := &polygon[len(polygon)-1]
	for i := range polygon {
		to := &polygon[i]
		for zero := neurons &^ (from.Positive | from.Negative | to.Positive | to.Negative); zero != 0; zero &= zero - 1 {
			from.Key ^= vanishingKey(s.offset+int(s.names[64*s.word+bits.TrailingZeros64(zero)]), on&zero&-zero != 0)
		}
		from = to
	}
}

// updatePattern brings the packed pattern and its key up to date. It differs
// from the last cell's in few neurons.
func (w *walker) updatePattern() {
	for l := range w.hidden {
		s := &w.states[l]
		s.publish()
		for k, word := range s.pattern {
			for changed := word ^ s.packed[k]; changed != 0; changed &= changed - 1 {
				neuron := s.offset + 64*k + bits.TrailingZeros64(changed)
				w.cell.Pattern[neuron/64] ^= 1 << (neuron % 64)
				w.patternKey ^= key(positiveKey, neuron)
			}
			s.packed[k] = word
		}
	}
}

// sideKey is the key of the side that leaves a corner of the present cell. One
// that only parts two classes has the cell's own.
func (w *walker) sideKey(c *corner) uint64 {
	id := w.lines[lineAlong(c.Side)].id
	if id.layer == boxLayer || int(id.layer) == w.hidden {
		return w.patternKey
	}
	return w.patternKey ^ c.Key ^ vanishingKey(w.layers[id.layer].offset+int(id.neuron), c.Side&behind == 0)
}
