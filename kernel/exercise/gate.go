package exercise

import "github.com/crease/crease/kernel"

func init() {
	// The size is the number of rows.
	register(Kernel{Name: "gate", MaxSize: 7, Build: buildGate, Bench: benchGate})
}

func buildGate(o *Operands, rows int) Call {
	slope := o.Floats(kernel.GateStep * (1 + o.IntN(5)))
	out, x, z := o.Floats(rows*len(slope)), o.Floats(rows*len(slope)), o.Floats(rows*len(slope))
	if o.IntN(2) == 0 {
		x = out
	}
	if o.IntN(2) == 0 {
		z = x
	}
	return func(s kernel.Set) { s.Gate(out, x, z, slope) }
}

func benchGate(o *Operands) Load {
	const rows, width = 12, 64
	out, x, z, slope := o.Floats(rows*width), o.Floats(rows*width), o.Floats(rows*width), o.Floats(width)
	return Load{
		Call:  func(s kernel.Set) { s.Gate(out, x, z, slope) },
		Items: rows * width, Unit: "value",
		Flops: rows * width,
		Bytes: 8 * 4 * rows * width,
	}
}
