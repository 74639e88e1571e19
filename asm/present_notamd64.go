//go:build !amd64 || purego || noasm

package asm

// HasAMD64 says whether the AVX2 and AVX-512 kernels are compiled in.
const HasAMD64 = false

// absent is what a kernel that is not compiled in panics with.
const absent = "asm: this kernel is not in this build"
