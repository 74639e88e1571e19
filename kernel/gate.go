package kernel

import "github.com/crease/crease/asm"

// GateStep is the number that the length of a gated row is a multiple of.
const GateStep = 8

// Gate passes rows of x through the gates that z opens. With n = len(slope),
//
//	out[i] = x[i] where z[i] > 0, and x[i]·slope[i mod n] elsewhere.
//
// With x = z this is the activation, and with an error for x, its derivative.
// The slices out, x and z have one length, a multiple of n, and any two of them
// are the same memory or do not overlap. n is a positive multiple of GateStep.
func (s Set) Gate(out, x, z, slope []float64) {
	if len(slope) == 0 || len(slope)%GateStep != 0 || len(out)%len(slope) != 0 || len(x) != len(out) || len(z) != len(out) {
		panic("kernel: a gate's operands are not whole rows of one length")
	}
	if len(out) == 0 {
		return
	}
	switch s {
	case AVX512:
		asm.GateAVX512(out, x, z, slope)
	case AVX2:
		asm.GateAVX2(out, x, z, slope)
	case NEON:
		asm.GateNEON(out, x, z, slope)
	default:
		gateGeneric(out, x, z, slope)
	}
}
