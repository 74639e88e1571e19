//go:build !purego && !noasm

package asm

// PeakAVX512 adds a·b to each sum, steps ≥ 1 times.
//
//go:noescape
func PeakAVX512(sums *[96]float64, a, b float64, steps int)

// PeakAVX2 adds a·b to each sum, steps ≥ 1 times.
//
//go:noescape
func PeakAVX2(sums *[96]float64, a, b float64, steps int)

// StreamAVX512 spreads the sum of passes ≥ 1 readings of words over lanes.
//
//go:noescape
func StreamAVX512(lanes *[8]uint64, words []uint64, passes int)

// StreamAVX2 spreads the sum of passes ≥ 1 readings of words over lanes.
//
//go:noescape
func StreamAVX2(lanes *[8]uint64, words []uint64, passes int)
