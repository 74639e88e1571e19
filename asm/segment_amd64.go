//go:build !purego && !noasm

package asm

// DrawAVX512 fills the rows of d, of which there is at least a batch.
//
//go:noescape
func DrawAVX512(d *Draw)

// DrawAVX2 fills the rows of d, of which there is at least a batch.
//
//go:noescape
func DrawAVX2(d *Draw)

// StartAVX512 computes p.
//
//go:noescape
func StartAVX512(p *Start)

// StartAVX2 computes p.
//
//go:noescape
func StartAVX2(p *Start)

// ScanAVX512 computes p.
//
//go:noescape
func ScanAVX512(p *Scan)

// ScanAVX2 computes p.
//
//go:noescape
func ScanAVX2(p *Scan)

// RootsAVX512 solves c, which is not empty.
//
//go:noescape
func RootsAVX512(c *Crossings)

// RootsAVX2 solves c, which is not empty.
//
//go:noescape
func RootsAVX2(c *Crossings)

// RankAVX512 ranks n keys, at least one.
//
//go:noescape
func RankAVX512(ranks, keys *int32, n int)

// RankAVX2 ranks n keys, at least one.
//
//go:noescape
func RankAVX2(ranks, keys *int32, n int)

// SagAVX2 computes p.
//
//go:noescape
func SagAVX2(p *Sag)

// DotAVX2 computes p.
//
//go:noescape
func DotAVX2(p *Dot)
