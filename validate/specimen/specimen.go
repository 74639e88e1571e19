// Package specimen makes small networks, ordinary and degenerate, and segments
// and boxes to measure them on. A seed gives the same ones on every machine.
//
// It serves tests and the command, and is not offered as API.
package specimen

import (
	"math"
	"math/rand/v2"

	"github.com/crease/crease/engine/network"
)

// Source is a seeded stream of specimens.
type Source struct{ rng *rand.Rand }

// New starts the stream with this seed and index.
func New(seed, index uint64) Source { return Source{rand.New(rand.NewPCG(seed, index))} }

// Shape bounds a network. Each width, and the number of hidden layers, is drawn
// from 1 up to its bound. A Dim of 0 draws from 1 to 4 inputs.
type Shape struct{ Dim, MaxWidth, MaxDepth int }

// Network draws a network of this kind, with one to three outputs.
func (s Source) Network(kind Kind, shape Shape) *network.Network {
	inputs := shape.Dim
	if inputs == 0 {
		inputs = 1 + s.rng.IntN(4)
	}
	net := &network.Network{}
	for remaining := 1 + s.rng.IntN(shape.MaxDepth); remaining >= 0; remaining-- {
		width := 1 + s.rng.IntN(shape.MaxWidth)
		if remaining == 0 {
			width = max(1, s.rng.IntN(4))
		}
		net.Layers = append(net.Layers, s.layer(inputs, width))
		inputs = width
	}
	for _, change := range kind.changes {
		change(s, net)
	}
	return net
}

// Segment draws two ends. Half of all segments are ordinary; the others have
// integer or decimal ends, meet the origin, or are very short, long or empty.
func (s Source) Segment(dim int) (p, q []float64) {
	p, q = s.Point(dim), s.Point(dim)
	style := s.rng.IntN(16)
	for i := range p {
		switch style {
		case 0, 1:
			p[i], q[i] = s.integer(2), s.integer(2)
		case 2:
			p[i], q[i] = s.integer(10)/10, s.integer(10)/10
		case 3:
			q[i] = -p[i]
		case 4:
			p[i] = 0
		case 5:
			p[i], q[i] = p[i]*1e6, q[i]*1e6
		case 6:
			q[i] = p[i] + float64(q[i]*1e-3)
		case 7:
			if s.rng.IntN(2) == 0 {
				q[i] = p[i]
			}
		}
	}
	return p, q
}

// Point draws coordinates of mean 0 and variance 1.
func (s Source) Point(dim int) []float64 { return s.bells(dim, 1) }

// Box draws x0, x1, y0, y1: the unit box, one with a corner at the origin, or
// one in general position.
func (s Source) Box() [4]float64 {
	switch s.rng.IntN(4) {
	case 0, 1:
		return [4]float64{-1, 1, -1, 1}
	case 2:
		return [4]float64{0, 2, 0, 1}
	}
	centre := s.Point(2)
	return [4]float64{centre[0] - 1, centre[0] + 1.5, centre[1] - 0.7, centre[1] + 1}
}

// bells draws roughly normal values, each a sum of three uniform ones, as the
// standard library's normals differ between architectures.
func (s Source) bells(n int, deviation float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		sum := s.rng.Int64N(1<<61) + s.rng.Int64N(1<<61) + s.rng.Int64N(1<<61) - 3<<60
		values[i] = float64(sum) * 0x1p-60 * deviation
	}
	return values
}

func (s Source) integer(bound int) float64 { return float64(s.rng.IntN(2*bound+1) - bound) }

func pick[T any](s Source, choices ...T) T { return choices[s.rng.IntN(len(choices))] }

func (s Source) layer(inputs, width int) network.Layer {
	return network.Layer{Weight: s.bells(inputs*width, math.Sqrt(2/float64(inputs))), Bias: s.bells(width, 0.5)}
}
