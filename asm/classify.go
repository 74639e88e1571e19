package asm

// Classify has the fields of kernel.Classify, which converts to it.
type Classify struct {
	Above, Below   []uint64
	Maps           []float64
	Points         []float64
	Stride, Panels int
	Step, Vertices int
	Tolerance      float64
}
