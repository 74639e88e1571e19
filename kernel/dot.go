package kernel

import "github.com/crease/crease/asm"

// Dot describes a panel's weights times a vector, which is a product taken
// backwards. For each live input i of In, with W = Weights[i·Panel:], lane l < 4
// is W[l]·X[l] followed by fused multiply-adds of every fourth term, and
//
//	Out[i] += (lane 0 + lane 2) + (lane 1 + lane 3)
type Dot struct {
	Out, Weights []float64
	In           []Signals
	X            *[Panel]float64
}

// Dot computes p.
func (s Set) Dot(p *Dot) {
	if inputs := liveExtent(p.In); inputs > len(p.Out) || inputs*Panel > len(p.Weights) || p.X == nil {
		panic("kernel: a live input has no weights, or no place in Out")
	}
	switch s {
	case AVX512, AVX2:
		asm.DotAVX2((*asm.Dot)(p))
	case NEON:
		asm.DotNEON((*asm.Dot)(p))
	default:
		dotGeneric(p)
	}
}
