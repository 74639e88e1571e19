//go:build !amd64 || purego || noasm

package asm

// AdamAVX512 is not in this build.
func AdamAVX512(*Adam) { panic(absent) }

// AdamAVX2 is not in this build.
func AdamAVX2(*Adam) { panic(absent) }
