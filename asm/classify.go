package asm

// Corner is kernel.Corner.
type Corner struct {
	X, Y               float64
	Positive, Negative uint64
	Side, Key          uint64
}
