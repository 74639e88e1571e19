//go:build !amd64 || purego || noasm

package asm

// GateAVX512 is not in this build.
func GateAVX512(_, _, _, _ []float64) { panic(absent) }

// GateAVX2 is not in this build.
func GateAVX2(_, _, _, _ []float64) { panic(absent) }
