// Package kernel states each numeric kernel's contract, holds its portable
// twin, and dispatches to assembly. Every instruction set gives the twin's
// bits, except that one NaN may stand for another.
//
// It serves the engine and the command, and is not offered as API.
package kernel

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/klauspost/cpuid/v2"

	"github.com/crease/crease/asm"
)

// Set is an instruction set. The kernels are its methods.
type Set int32

// The instruction sets.
const (
	Generic Set = iota
	AVX2
	AVX512
	NEON
)

var (
	setNames  = [...]string{Generic: "generic", AVX2: "avx2", AVX512: "avx512", NEON: "neon"}
	available = detect()
	active    atomic.Int32
)

func init() { Use(available[0]) }

func detect() []Set {
	var sets []Set
	if asm.HasAMD64 && cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.BMI1, cpuid.BMI2) {
		if cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL) {
			sets = append(sets, AVX512)
		}
		sets = append(sets, AVX2)
	}
	if asm.HasARM64 { // every arm64 CPU that Go runs on has NEON
		sets = append(sets, NEON)
	}
	return append(sets, Generic)
}

func (s Set) String() string { return setNames[s] }

// Available lists the sets that this CPU and build can run, fastest first.
func Available() []Set { return slices.Clone(available) }

// Active is the set that the engine picks up when it starts a job.
func Active() Set { return Set(active.Load()) }

// Use makes s, which must be available, the active set.
func Use(s Set) {
	if !slices.Contains(available, s) {
		panic("kernel: " + s.String() + " is unavailable")
	}
	active.Store(int32(s))
}

// Parse finds the available set with this name; "auto" is the fastest.
func Parse(name string) (Set, error) {
	name = strings.ToLower(name)
	if name == "auto" {
		return available[0], nil
	}
	usable := make([]string, len(available))
	for i, s := range available {
		if usable[i] = s.String(); usable[i] == name {
			return s, nil
		}
	}
	if slices.Contains(setNames[:], name) {
		return 0, fmt.Errorf("%s is unavailable on this CPU; try %s", name, strings.Join(usable, " or "))
	}
	return 0, fmt.Errorf("%q is not a kernel; try auto or %s", name, strings.Join(usable, " or "))
}
