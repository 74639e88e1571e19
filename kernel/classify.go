package kernel

import (
	"math/bits"

	"github.com/crease/crease/asm"
)

// Corner is a vertex of a polygon: its position X, Y, the masks Positive and
// Negative that Classify sets, and two words, Side and Key, for the caller.
type Corner = asm.Corner

// Classify finds the clear signs of up to 64 neurons at each corner. Neuron j
// has there the value
//
//	z = FMA(a, X, FMA(b, Y, c)),  a, b, c = maps[j], maps[stride+j], maps[2·stride+j].
//
// Bit j of the corner's Positive is set if it is set in wanted and z > margin,
// and that of Negative if it is set in wanted and z < −margin; a NaN sets
// neither. The results are the bits that are positive at some corner, negative
// at some corner, and one or the other at every corner.
//
// It may read every panel up to the last wanted neuron's. It panics if maps is
// too short for that, if there is no corner, or if no neuron is wanted.
func (s Set) Classify(corners []Corner, maps []float64, stride int, wanted uint64, margin float64) (positive, negative, sure uint64) {
	if len(corners) == 0 || wanted == 0 || uint(stride) > uint(len(maps)) || 2*stride+wholePanels(bits.Len64(wanted)) > len(maps) {
		panic("kernel: there is nothing to classify, or the maps are too short")
	}
	switch s {
	case AVX512:
		return asm.ClassifyAVX512(&corners[0], len(corners), &maps[0], stride, wanted, margin)
	case AVX2:
		return asm.ClassifyAVX2(&corners[0], len(corners), &maps[0], stride, wanted, margin)
	case NEON:
		return asm.ClassifyNEON(&corners[0], len(corners), &maps[0], stride, wanted, margin)
	}
	return classifyGeneric(corners, maps, stride, wanted, margin)
}

func wholePanels(n int) int { return (n + Panel - 1) &^ (Panel - 1) }
