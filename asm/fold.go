package asm

// Fold has the fields of kernel.Fold, which converts to it.
type Fold struct {
	Weights            []float64
	RowStep, PanelStep int
	Panels             int
	InStride, Stride   int
}
