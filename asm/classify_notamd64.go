//go:build !amd64 || purego || noasm

package asm

// ClassifyAVX512 is not in this build.
func ClassifyAVX512(*Classify) { panic(absent) }

// ClassifyAVX2 is not in this build.
func ClassifyAVX2(*Classify) { panic(absent) }
