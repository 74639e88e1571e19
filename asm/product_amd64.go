//go:build !purego && !noasm

package asm

// ProductAVX512 computes p, which has at least one row.
//
//go:noescape
func ProductAVX512(p *Product)

// ProductAVX2 computes p, which has at least one row.
//
//go:noescape
func ProductAVX2(p *Product)
