package exercise

import "github.com/crease/crease/kernel"

func init() {
	register(Kernel{Name: "peak", MaxSize: 4, Build: func(o *Operands, steps int) Call {
		sums, a, b := (*[kernel.Chains]float64)(o.Floats(kernel.Chains)), o.Float(), o.Float()
		return func(s kernel.Set) { s.Peak(sums, a, b, steps) }
	}})
	register(Kernel{Name: "stream", MaxSize: 4, Build: func(o *Operands, size int) Call {
		words, passes := Fill(o, (size+1)*kernel.StreamBlock, o.Uint64), 1+o.IntN(3)
		return func(s kernel.Set) { o.Keep(s.Stream(words, passes)) }
	}})
}
