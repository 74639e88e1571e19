package kernel

import "github.com/crease/crease/asm"

// Sag describes Width piecewise-affine signals over an interval, and asks where
// they end and how far each strays from its chord. A walk of (v, s) takes, for
// each k in turn,
//
//	v = fma(s, Gaps[k], v);  s += Jumps[k·JumpStride + i]
//
// with no jump after the last gap. The walk from (Values[i], Rates[i]) ends at
// (Values[Width+i], Rates[Width+i]). With rise the difference of those values,
// Sags[i] is the largest |v| at a jump in the walk from
// (0, fma(−rise, Pace, Rates[i])), passing over NaN. Pace is 1/ΣGaps.
type Sag struct {
	Values, Rates, Sags []float64
	// Width is a positive multiple of Panel.
	Width      int
	Jumps      []float64
	JumpStride int
	Gaps       []float64
	Pace       float64
}

// Sag computes p, which has at least one gap.
func (s Set) Sag(p *Sag) {
	if p.Width <= 0 || p.Width%Panel != 0 || len(p.Sags) < p.Width || len(p.Values) < 2*p.Width || len(p.Rates) < 2*p.Width {
		panic("kernel: the signals are not whole panels, or are too short")
	}
	if rows := len(p.Gaps) - 1; rows < 0 || uint(p.JumpStride)>>31 != 0 || rows > 0 && len(p.Jumps) < (rows-1)*p.JumpStride+p.Width {
		panic("kernel: Jumps needs a row between every two gaps")
	}
	switch s {
	case AVX512:
		asm.SagAVX512((*asm.Sag)(p))
	case AVX2:
		asm.SagAVX2((*asm.Sag)(p))
	case NEON:
		asm.SagNEON((*asm.Sag)(p))
	default:
		sagGeneric(p)
	}
}
