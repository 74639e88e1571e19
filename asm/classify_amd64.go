//go:build !purego && !noasm

package asm

// ClassifyAVX512 is kernel.Set.Classify.
//
//go:noescape
func ClassifyAVX512(corners *Corner, count int, maps *float64, stride int, wanted uint64, margin float64) (positive, negative, sure uint64)

// ClassifyAVX2 is kernel.Set.Classify.
//
//go:noescape
func ClassifyAVX2(corners *Corner, count int, maps *float64, stride int, wanted uint64, margin float64) (positive, negative, sure uint64)
