//go:build !amd64 || purego || noasm

package asm

// ProductAVX512 is not in this build.
func ProductAVX512(*Product) { panic(absent) }

// ProductAVX2 is not in this build.
func ProductAVX2(*Product) { panic(absent) }
