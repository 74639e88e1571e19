//go:build !purego && !noasm

package asm

// AdamAVX512 takes the step a, which has at least one panel.
//
//go:noescape
func AdamAVX512(a *Adam)

// AdamAVX2 takes the step a, which has at least one panel.
//
//go:noescape
func AdamAVX2(a *Adam)
