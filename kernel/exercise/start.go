package exercise

import "github.com/crease/crease/kernel"

func init() {
	// The size is the number of inputs, which passes two panels.
	register(Kernel{Name: "start", MaxSize: 2*kernel.Panel + 3, Build: buildStart, Bench: benchStart})
}

func buildStart(o *Operands, inputs int) Call {
	p := newStart(o, inputs, o.IntN(5))
	return func(s kernel.Set) { s.Start(p) }
}

func benchStart(o *Operands) Load {
	const inputs, weights = 64, 64 * kernel.Panel
	p := newStart(o, inputs, 4)
	return Load{Call: func(s kernel.Set) { s.Start(p) }, Items: inputs, Unit: "input", Flops: 7 * weights, Bytes: 8 * weights}
}

func newStart(o *Operands, inputs, quarters int) *kernel.Start {
	return &kernel.Start{
		Neurons: one[kernel.Neurons](o), Gates: newGates(o), Out: one[kernel.Signals](o), In: newSignals(o, inputs, quarters),
		Weights: o.Floats(inputs * kernel.Panel), Bias: (*[kernel.Panel]float64)(o.Floats(kernel.Panel)),
	}
}

// newSignals makes each input live with a chance of so many quarters.
func newSignals(o *Operands, inputs, quarters int) []kernel.Signals {
	signals := Zeros[kernel.Signals](o, max(1, kernel.Panels(inputs)))
	for i := range inputs {
		in, lane := &signals[i/kernel.Panel], i%kernel.Panel
		in.Value[lane], in.Rate[lane], in.Size[lane] = o.Float(), o.Float(), o.Float()
		if o.IntN(4) < quarters {
			in.Live |= 1 << lane
		}
	}
	return signals
}

func newGates(o *Operands) *kernel.Gates {
	gates := one[kernel.Gates](o)
	gates.Switching, gates.Leaky = o.Uint32()|o.Uint32(), o.Uint32()&o.Uint32()
	for j := range gates.Slope {
		gates.Slope[j] = o.Finite() * float64(gates.Leaky>>j&1)
	}
	return gates
}
