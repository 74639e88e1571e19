//go:build !purego && !noasm

package asm

// HasAMD64 says whether the AVX2 and AVX-512 kernels are compiled in.
const HasAMD64 = true
