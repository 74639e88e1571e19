//go:build !purego && !noasm

package asm

// GateAVX512 is kernel.Set.Gate, for at least one row.
//
//go:noescape
func GateAVX512(out, x, z, slope []float64)

// GateAVX2 is kernel.Set.Gate, for at least one row.
//
//go:noescape
func GateAVX2(out, x, z, slope []float64)
