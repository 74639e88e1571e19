// Package validate cross-checks the kernels and the engine against their twins,
// independent references, known answers and theory.
//
// It serves tests and the command, and is not offered as API.
package validate
