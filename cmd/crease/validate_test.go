package main

import (
	"strings"
	"testing"

	"github.com/crease/crease/kernel"
	"github.com/crease/crease/kernel/exercise"
)

// withFaultyKernel gives the commands a product that is sometimes off in its last bit.
func withFaultyKernel(t *testing.T) {
	if len(kernel.Available()) == 1 {
		t.Skip("this build has only the twins")
	}
	t.Cleanup(func() { checkedKernels = exercise.Kernels })
	checkedKernels = func() []exercise.Kernel {
		return []exercise.Kernel{{Name: "faulty", MaxSize: 60, Build: func(o *exercise.Operands, _ int) exercise.Call {
			x, slips := o.Floats(2), o.IntN(10) == 0
			return func(s kernel.Set) {
				if x[0] *= x[1]; slips && s != kernel.Generic {
					x[0] *= 1 + 0x1p-52
				}
			}
		}}}
	}
}

func TestValidateFailsOnAFaultyKernelAndReplays(t *testing.T) {
	withFaultyKernel(t)
	stdout, stderr, status := invoke(t, "validate", "--seed", "77", "--samples", "1", "--only", "kernels")
	if status != 1 || !strings.Contains(stdout, "FAILED") || strings.Count(stderr, "\n") != 1 {
		t.Fatalf("status %d:\n%s%s", status, stdout, stderr)
	}
	_, replay, _ := strings.Cut(stderr, "replay it with ")
	if _, again, _ := invoke(t, strings.Fields("validate "+replay)...); again != stderr {
		t.Errorf("%s gives\n%s, not\n%s", replay, again, stderr)
	}
}

func TestBenchFailsOnAFaultyKernel(t *testing.T) {
	withFaultyKernel(t)
	stdout, stderr, status := invoke(t, "bench", "peak/fma", "--runs", "1", "--time", "1ms")
	if status != 1 || !strings.Contains(stderr, "faulty on") || strings.Count(stdout, "peak/fma") != 1 || !strings.Contains(stdout, "generic") {
		t.Errorf("status %d:\n%s%s", status, stdout, stderr)
	}
}
