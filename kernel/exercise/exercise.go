// Package exercise lists the kernels, each with a way to build its operands.
// The test of every kernel against its twin, crease validate and crease bench
// all run from this list, so a new kernel needs one file here and no test of
// its own for agreement; product.go is the model.
//
// It serves the engine and the command, and is not offered as API.
package exercise

import (
	"cmp"
	"slices"

	"github.com/crease/crease/kernel"
)

// Call runs a kernel on operands that are already built.
type Call func(kernel.Set)

// Kernel says how to check and how to time one kernel.
type Kernel struct {
	Name string
	// MaxSize is the last size checked; sizes start at 0. It should reach past
	// two unrolled iterations of the widest path.
	MaxSize int
	// Build makes a valid call of this size. It takes every random choice and
	// every slice from o. All that the slices hold afterwards, and all that the
	// call passes to o.Keep, must equal what the twin leaves.
	Build func(o *Operands, size int) Call
	// Bench makes a typical call, which must bear being repeated. It is nil for
	// the probes, which are the limits that the others are measured against.
	Bench func(o *Operands) Load
}

// Load is a call to be timed, and the work that it does.
type Load struct {
	Call Call
	// Items counts the call's results, in Unit: "normal", "root" and so on.
	Items int
	Unit  string
	// Flops counts floating-point operations, a fused multiply-add as two, and
	// Bytes what is loaded and stored.
	Flops, Bytes int
	// Footprint is the size of the operands in bytes. Kernel.Load fills it in.
	Footprint int
	// Gonum, if set, does the same job on gonum.
	Gonum func()
}

var kernels []Kernel

func register(k Kernel) { kernels = append(kernels, k) }

// Kernels lists every kernel, by name.
func Kernels() []Kernel {
	return slices.SortedFunc(slices.Values(kernels), func(a, b Kernel) int { return cmp.Compare(a.Name, b.Name) })
}

// Timed lists those of the kernels that have a benchmark.
func Timed(all []Kernel) []Kernel {
	return slices.DeleteFunc(slices.Clone(all), func(k Kernel) bool { return k.Bench == nil })
}

// Load builds the kernel's benchmark, on aligned operands with ordinary values.
func (k Kernel) Load() Load {
	o := newOperands(Trial{}, nil)
	load := k.Bench(o)
	load.Footprint = o.footprint
	return load
}
