package kernel

import "github.com/crease/crease/asm"

// Classify asks which neurons keep clear of zero on a convex polygon. Neuron
// j < Panels·Panel has, at the vertex (x, y), the value
//
//	z = FMA(a, x, FMA(b, y, c)),  a, b, c = Maps[j], Maps[Stride+j], Maps[2·Stride+j].
//
// Bit j%64 of Above[j/64] is set if z > Tolerance at every vertex, and that of
// Below if z < −Tolerance at every vertex; the rest of a word is cleared. Maps
// and vertices must be finite, unless Tolerance is +Inf and so no bit is set.
type Classify struct {
	Above, Below []uint64
	Maps         []float64
	// Vertex i < Vertices is (Points[i·Step], Points[i·Step+1]).
	Points         []float64
	Stride, Panels int
	Step, Vertices int
	Tolerance      float64
}

// Classify computes c, which needs at least one panel and one vertex. It panics
// if an operand is too short.
func (s Set) Classify(c *Classify) {
	// Below 2^31, none of the offsets can overflow.
	if uint((c.Panels-1)|(c.Vertices-1)|c.Stride|(c.Step-1))>>31 != 0 ||
		2*c.Stride+c.Panels*Panel > len(c.Maps) || (c.Vertices-1)*c.Step+2 > len(c.Points) ||
		c.Panels > 2*len(c.Above) || c.Panels > 2*len(c.Below) {
		panic("kernel: a classification is empty, or an operand is shorter than it")
	}
	switch s {
	case AVX512:
		asm.ClassifyAVX512((*asm.Classify)(c))
	case AVX2:
		asm.ClassifyAVX2((*asm.Classify)(c))
	default:
		classifyGeneric(c)
	}
}
