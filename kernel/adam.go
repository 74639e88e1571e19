package kernel

import "github.com/crease/crease/asm"

// Adam describes one step of the optimiser. With g = Gradient[i], in this order,
//
//	Mean[i]   ← fma(MeanGain, g − Mean[i], Mean[i])
//	Square[i] ← fma(SquareGain, g·g − Square[i], Square[i])
//	Value[i]  ← fma(−Rate, Mean[i] / (√Square[i] + Epsilon), Value[i])
//
// and every other operation is rounded on its own. The slices have one length,
// a multiple of Panel, and do not overlap.
type Adam struct {
	Value, Mean, Square, Gradient       []float64
	MeanGain, SquareGain, Rate, Epsilon float64
}

// Adam takes the step a.
func (s Set) Adam(a *Adam) {
	n := len(a.Value)
	if n%Panel != 0 || len(a.Mean) != n || len(a.Square) != n || len(a.Gradient) != n {
		panic("kernel: Adam's operands are not whole panels of one length")
	}
	if n == 0 {
		return
	}
	switch s {
	case AVX512:
		asm.AdamAVX512((*asm.Adam)(a))
	case AVX2:
		asm.AdamAVX2((*asm.Adam)(a))
	case NEON:
		asm.AdamNEON((*asm.Adam)(a))
	default:
		adamGeneric(a)
	}
}
