package exercise

import (
	"math"

	"github.com/crease/crease/kernel"
)

func init() {
	// The size runs through 1 to 5 panels with each of 1 to 9 vertices.
	register(Kernel{Name: "classify", MaxSize: 44, Build: buildClassify, Bench: benchClassify})
}

func buildClassify(o *Operands, size int) Call {
	c := kernel.Classify{Panels: 1 + size%5, Vertices: 1 + size/5, Step: 2 + o.IntN(5)}
	width, words := c.Panels*kernel.Panel, (c.Panels+1)/2
	c.Stride = width + o.IntN(3)
	draw := o.Finite
	switch o.IntN(6) {
	case 0:
		c.Tolerance, draw = math.Inf(1), o.Float
	case 1: // many values equal the tolerance
		c.Tolerance, draw = float64(o.IntN(2)), func() float64 { return float64(o.IntN(3) - 1) }
	default:
		c.Tolerance = o.Float64() / 8
	}
	c.Maps = Fill(o, extent(3, c.Stride, width, 1), draw)
	c.Points = Fill(o, extent(c.Vertices, c.Step, 2, 1), draw)
	c.Above, c.Below = Fill(o, words, o.Uint64), Fill(o, words, o.Uint64)
	return func(s kernel.Set) { s.Classify(&c) }
}

func benchClassify(o *Operands) Load {
	const width, vertices = 256, 4
	c := kernel.Classify{
		Above: Zeros[uint64](o, width/64), Below: Zeros[uint64](o, width/64),
		Maps: o.Floats(3 * width), Stride: width, Panels: width / kernel.Panel,
		Points: o.Floats(2 * vertices), Step: 2, Vertices: vertices,
	}
	return Load{
		Call:  func(s kernel.Set) { s.Classify(&c) },
		Items: width, Unit: "neuron",
		Flops: 4 * vertices * width,
		Bytes: 8 * (len(c.Maps) + len(c.Points)),
	}
}
