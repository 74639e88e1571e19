package exercise

import "github.com/crease/crease/kernel"

func init() {
	// The size is the number of jumps.
	register(Kernel{Name: "sag", MaxSize: 5, Build: buildSag, Bench: benchSag})
}

func buildSag(o *Operands, rows int) Call {
	p := newSag(o, rows, kernel.Panel*(1+o.IntN(2)))
	return func(s kernel.Set) { s.Sag(p) }
}

func benchSag(o *Operands) Load {
	const rows, width = 16, 128
	p := newSag(o, rows, width)
	return Load{Call: func(s kernel.Set) { s.Sag(p) }, Items: rows * width, Unit: "value", Flops: 7 * rows * width, Bytes: 2 * 8 * rows * width}
}

func newSag(o *Operands, rows, width int) *kernel.Sag {
	stride := width + 8*o.IntN(2)
	return &kernel.Sag{
		Values: o.Floats(2 * width), Rates: o.Floats(2 * width), Sags: o.Floats(width), Width: width,
		Jumps: o.Floats(extent(rows, stride, width, 1)), JumpStride: stride, Gaps: o.Floats(rows + 1), Pace: o.Float(),
	}
}
