package exercise

import "github.com/crease/crease/kernel"

func init() {
	// The size is the number of inputs, which passes two panels.
	register(Kernel{Name: "dot", MaxSize: 2*kernel.Panel + 3, Build: buildDot, Bench: benchDot})
}

func buildDot(o *Operands, inputs int) Call {
	p := newDot(o, inputs, o.IntN(5))
	return func(s kernel.Set) { s.Dot(p) }
}

func benchDot(o *Operands) Load {
	const inputs, weights = 64, 64 * kernel.Panel
	p := newDot(o, inputs, 4)
	return Load{Call: func(s kernel.Set) { s.Dot(p) }, Items: inputs, Unit: "input", Flops: 2 * weights, Bytes: 8 * weights}
}

func newDot(o *Operands, inputs, quarters int) *kernel.Dot {
	return &kernel.Dot{
		Out: o.Floats(inputs), Weights: o.Floats(inputs * kernel.Panel),
		In: newSignals(o, inputs, quarters), X: (*[kernel.Panel]float64)(o.Floats(kernel.Panel)),
	}
}
