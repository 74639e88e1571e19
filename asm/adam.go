package asm

// Adam has the fields of kernel.Adam, which converts to it.
type Adam struct {
	Value, Mean, Square, Gradient       []float64
	MeanGain, SquareGain, Rate, Epsilon float64
}
