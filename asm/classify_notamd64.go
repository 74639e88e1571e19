//go:build !amd64 || purego || noasm

package asm

// ClassifyAVX512 is not in this build.
func ClassifyAVX512(*Corner, int, *float64, int, uint64, float64) (_, _, _ uint64) { panic(absent) }

// ClassifyAVX2 is not in this build.
func ClassifyAVX2(*Corner, int, *float64, int, uint64, float64) (_, _, _ uint64) { panic(absent) }
