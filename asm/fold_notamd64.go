//go:build !amd64 || purego || noasm

package asm

// FoldAVX512 is not in this build.
func FoldAVX512(*Fold, *float64, *float64, *float64, uint64) { panic(absent) }

// FoldAVX2 is not in this build.
func FoldAVX2(*Fold, *float64, *float64, *float64, uint64) { panic(absent) }
