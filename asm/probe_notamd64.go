//go:build !amd64 || purego || noasm

package asm

// PeakAVX512 is not in this build.
func PeakAVX512(*[96]float64, float64, float64, int) { panic(absent) }

// PeakAVX2 is not in this build.
func PeakAVX2(*[96]float64, float64, float64, int) { panic(absent) }

// StreamAVX512 is not in this build.
func StreamAVX512(*[8]uint64, []uint64, int) { panic(absent) }

// StreamAVX2 is not in this build.
func StreamAVX2(*[8]uint64, []uint64, int) { panic(absent) }
