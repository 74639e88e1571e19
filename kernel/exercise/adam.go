package exercise

import (
	"math"

	"github.com/crease/crease/kernel"
)

func init() {
	// The size is the number of panels.
	register(Kernel{Name: "adam", MaxSize: 4, Build: buildAdam, Bench: benchAdam})
}

func buildAdam(o *Operands, panels int) Call {
	n := panels * kernel.Panel
	a := kernel.Adam{
		Value: o.Floats(n), Mean: o.Floats(n), Gradient: o.Floats(n),
		Square:   Fill(o, n, func() float64 { return math.Abs(o.Float()) }),
		MeanGain: o.Float64(), SquareGain: o.Float64(), Rate: o.Float64(), Epsilon: o.Float64(),
	}
	return func(s kernel.Set) { s.Adam(&a) }
}

func benchAdam(o *Operands) Load {
	const panels, n = 16, 16 * kernel.Panel
	return Load{Call: buildAdam(o, panels), Items: n, Unit: "weight", Flops: 12 * n, Bytes: 8 * 7 * n}
}
