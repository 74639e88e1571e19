package exercise

import (
	"math"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/crease/crease/kernel"
)

func TestEveryKernelMatchesItsTwin(t *testing.T) {
	for _, k := range Kernels() {
		for _, set := range kernel.Available() {
			t.Run(k.Name+"/"+set.String(), func(t *testing.T) {
				// The twin against itself shows only that the case is sound.
				if err := k.Check(set, k.Trials(1, testing.Short() || set == kernel.Generic)); err != nil {
					t.Fatal(err)
				}
			})
		}
	}
}

func TestEveryLoadRepeatsWithoutAllocating(t *testing.T) {
	for _, k := range Timed(Kernels()) {
		load := k.Load()
		if load.Items < 1 || load.Unit == "" || load.Bytes < 1 {
			t.Errorf("%s does not say what work it does: %+v", k.Name, load)
		}
		if n := testing.AllocsPerRun(10, func() { load.Call(kernel.Active()) }); n > 0 {
			t.Errorf("%s allocates %v times a call", k.Name, n)
		}
	}
}

var sink float64

func TestCheckFindsFaults(t *testing.T) {
	beside := func(x []float64, i int) *float64 { return (*float64)(unsafe.Add(unsafe.Pointer(&x[0]), 8*i)) }
	for _, c := range []struct {
		name, want string
		fault      func(o *Operands, x []float64)
	}{
		{"last bit", "operand 0[4]", func(_ *Operands, x []float64) { x[4] = math.Nextafter(x[4], 9) }},
		{"sign of zero", "is 0, but the twin gives -0", func(_ *Operands, x []float64) {
			for i := range x {
				x[i] += sink
			}
		}},
		{"count", "result has 1 values", func(o *Operands, _ []float64) { o.Keep(1) }},
		{"write after", "wrote outside operand 0", func(_ *Operands, x []float64) { *beside(x, 5) = 1 }},
		{"read before", "inaccessible", func(_ *Operands, x []float64) { sink = *beside(x, -1) }},
		{"read after", "inaccessible", func(_ *Operands, x []float64) { sink = *beside(x, 5) }},
	} {
		if c.want == "inaccessible" && runtime.GOOS == "windows" {
			continue
		}
		sink = 0
		faulty := Kernel{Name: "faulty", MaxSize: 40, Build: func(o *Operands, _ int) Call {
			x := o.Floats(5)
			return func(s kernel.Set) {
				if s != kernel.Generic {
					c.fault(o, x)
				}
			}
		}}
		if err := faulty.Check(kernel.AVX2, faulty.Trials(1, false)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func BenchmarkKernel(b *testing.B) {
	for _, k := range Timed(Kernels()) {
		for _, set := range kernel.Available() {
			b.Run(k.Name+"/kernel="+set.String(), func(b *testing.B) {
				load := k.Load()
				for b.Loop() {
					load.Call(set)
				}
				nanoseconds := float64(b.Elapsed().Nanoseconds()) / float64(b.N)
				b.ReportMetric(nanoseconds/float64(load.Items), "ns/"+load.Unit)
				b.ReportMetric(float64(load.Flops)/nanoseconds, "GFLOP/s")
			})
		}
	}
}
