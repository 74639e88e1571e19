package kernel

// Tile is the number of consecutive rows of a product that share a live mask.
const Tile = 6

// Product describes one panel of a matrix product. For i < Rows and j < Panel,
//
//	C[i·CStride + j] = Σ A[i·AStride + k·AStep] · B[k·BStride + j]
//
// over the live k < Depth. Each sum is one chain of fused multiply-adds in
// rising k that starts from +0, or from C when Accumulate is set. A term that
// is not live is never read. C overlaps neither A nor B.
type Product struct {
	C, A, B                          []float64
	CStride, AStride, AStep, BStride int
	Rows, Depth                      int
	// Bit k%64 of Live[(i/Tile)·LiveStride + k/64] says that k is live for
	// row i. Bits from Depth up must be clear. Nil makes every k live.
	Live       []uint64
	LiveStride int
	Accumulate bool
}

// Product computes p.
func (s Set) Product(p *Product) {
	productGeneric(p)
}
