//go:build !purego && !noasm

package asm

// ClassifyAVX512 computes c.
//
//go:noescape
func ClassifyAVX512(c *Classify)

// ClassifyAVX2 computes c.
//
//go:noescape
func ClassifyAVX2(c *Classify)
