//go:build !purego && !noasm

package asm

// FoldAVX512 is kernel.Set.Fold.
//
//go:noescape
func FoldAVX512(f *Fold, to, from, in *float64, live uint64)

// FoldAVX2 is kernel.Set.Fold.
//
//go:noescape
func FoldAVX2(f *Fold, to, from, in *float64, live uint64)
