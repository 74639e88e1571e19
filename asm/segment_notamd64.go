//go:build !amd64 || purego || noasm

package asm

// DrawAVX512 is not in this build.
func DrawAVX512(*Draw) { panic(absent) }

// DrawAVX2 is not in this build.
func DrawAVX2(*Draw) { panic(absent) }

// StartAVX512 is not in this build.
func StartAVX512(*Start) { panic(absent) }

// StartAVX2 is not in this build.
func StartAVX2(*Start) { panic(absent) }

// ScanAVX512 is not in this build.
func ScanAVX512(*Scan) { panic(absent) }

// ScanAVX2 is not in this build.
func ScanAVX2(*Scan) { panic(absent) }

// RootsAVX512 is not in this build.
func RootsAVX512(*Crossings) { panic(absent) }

// RootsAVX2 is not in this build.
func RootsAVX2(*Crossings) { panic(absent) }

// RankAVX512 is not in this build.
func RankAVX512(_, _ *int32, _ int) { panic(absent) }

// RankAVX2 is not in this build.
func RankAVX2(_, _ *int32, _ int) { panic(absent) }

// SagAVX2 is not in this build.
func SagAVX2(*Sag) { panic(absent) }

// DotAVX2 is not in this build.
func DotAVX2(*Dot) { panic(absent) }
