package kernel

import (
	"math/bits"

	"github.com/crease/crease/asm"
)

// Fold describes how up to 64 neurons feed later ones. It is a Product of three
// rows, shaped for the few terms and panels that a cell of a plane needs, where
// the call itself is most of the cost.
type Fold struct {
	// Neuron k's weight for the later neuron p·Panel + j is
	// Weights[k·RowStep + p·PanelStep + j].
	Weights            []float64
	RowStep, PanelStep int
	Panels             int
	// Maps are three rows, InStride apart for these neurons, and Stride apart
	// for the later ones.
	InStride, Stride int
}

// Fold adds the live neurons' maps, times their weights, to the later neurons'.
// For r < 3 and j < Panels·Panel,
//
//	to[r·Stride + j] = from[r·Stride + j] + Σ in[r·InStride + k] · weight(k, j)
//
// over the set bits k of live, as one chain of fused multiply-adds in rising k.
// to is from, or overlaps no operand. It panics if nothing is live, there is no
// panel, or an operand is too short for the last live k.
func (s Set) Fold(f *Fold, to, from, in []float64, live uint64) {
	last, end := bits.Len64(live)-1, 2*f.Stride+f.Panels*Panel
	// Below 2^31, none of the offsets can overflow.
	if uint(last|(f.Panels-1)|f.RowStep|f.PanelStep|f.InStride|(f.Stride-f.Panels*Panel))>>31 != 0 ||
		end > len(to) || end > len(from) || 2*f.InStride+last >= len(in) ||
		last*f.RowStep+(f.Panels-1)*f.PanelStep+Panel > len(f.Weights) {
		panic("kernel: there is nothing to fold, or an operand is too short")
	}
	switch s {
	case AVX512:
		asm.FoldAVX512((*asm.Fold)(f), &to[0], &from[0], &in[0], live)
	case AVX2:
		asm.FoldAVX2((*asm.Fold)(f), &to[0], &from[0], &in[0], live)
	case NEON:
		asm.FoldNEON((*asm.Fold)(f), &to[0], &from[0], &in[0], live)
	default:
		foldGeneric(f, to, from, in, live)
	}
}
