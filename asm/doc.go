// Package asm holds the hand-written assembly, one file per kernel and
// instruction set. It checks nothing: package kernel states each contract and
// enforces it before a call arrives here.
//
// It serves the engine and the command, and is not offered as API.
package asm

// absent is what a kernel that is not compiled in panics with.
const absent = "asm: this kernel is not in this build"
