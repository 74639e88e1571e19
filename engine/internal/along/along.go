// Package along follows a network's outputs along a segment whose switches are
// known: their values, the class that they predict, and their integrated
// gradients.
//
// Between switches every gate is fixed, so floats only have linear algebra to
// do. Whenever the switches may not tell the whole story, or rounding could
// matter, the segment is walked again in exact arithmetic.
package along

import (
	"context"
	"slices"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/kernel"
)

// Switch is a neuron's change of sign at T ± Uncertainty. Layer counts from 1.
type Switch struct {
	T, Uncertainty float64
	Layer, Neuron  int
}

// Change is a point where the predicted class changes.
type Change struct {
	T        float64
	From, To int
}

// Wants selects what to find, beyond the outputs at the two ends.
type Wants struct {
	Profile, Classes bool
	// Attribute lists the outputs whose gradients are integrated.
	Attribute []int
}

// Findings holds what was wanted.
type Findings struct {
	// Start and End are the outputs at the ends.
	Start, End []float64
	// T lists 0, the breakpoints and 1, and Y the outputs at each in turn.
	T, Y []float64
	// Class is predicted just after the start.
	Class   int
	Changes []Change
	// Attribution has a row of one value per input for each wanted output.
	Attribution []float64
}

func (f *Findings) reset() {
	*f = Findings{Start: f.Start[:0], End: f.End[:0], T: f.T[:0], Y: f.Y[:0], Changes: f.Changes[:0], Attribution: f.Attribution[:0]}
}

// Follower works on one network, for one goroutine.
type Follower struct {
	net   *network.Network
	wants Wants
	// forward[l] is layer l+1's weights by input, and backward[l] by neuron.
	forward, backward []matrix

	gates            [][]float64 // per hidden neuron, 1 or its slope
	open             [][]bool
	first            [][]bool // open, at the start
	slopes, gradient flow
	silence          silence
	classes          classTracker
	direction        []float64
	y, before        []float64
	integral, pulled []float64
}

// New lays a checked network out for the active kernels.
func New(net *network.Network, wants Wants) *Follower {
	f := Follower{net: net, wants: wants}
	for l, layer := range net.Layers {
		f.forward = append(f.forward, newMatrix(layer.Weight, layer.Inputs(), layer.Width(), 1, layer.Inputs()))
		if len(wants.Attribute) > 0 && l < len(net.Hidden()) {
			f.backward = append(f.backward, newMatrix(layer.Weight, layer.Width(), layer.Inputs(), layer.Inputs(), 1))
		}
	}
	return f.Clone()
}

// Clone returns a Follower for another goroutine, which shares the weights.
func (f *Follower) Clone() *Follower {
	net := f.net
	c := &Follower{net: net, wants: f.wants, forward: f.forward, backward: f.backward, silence: newSilence(net)}
	for _, width := range net.Widths() {
		c.gates = append(c.gates, make([]float64, width))
		c.open, c.first = append(c.open, make([]bool, width)), append(c.first, make([]bool, width))
	}
	c.slopes = newFlow(append(net.Widths(), net.Outputs()), c.gates, f.forward[1:], net.Dim())
	if len(f.backward) > 0 {
		c.gradient = newFlow(reversed(net.Widths()), reversed(c.gates), reversed(f.backward[1:]), 0)
		c.integral, c.pulled = make([]float64, len(c.gates[0])), kernel.Aligned(padded(net.Dim()))
	}
	c.direction = make([]float64, net.Dim())
	c.y, c.before = make([]float64, net.Outputs()), make([]float64, net.Outputs())
	return c
}

func reversed[T any](s []T) []T {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}

// Follow fills found for the segment from p to q. The switches must be all of
// them, in order, from the guarded float path: none at the same point, and no
// neuron at zero at an end or at another's switch unless it has no live input.
// For any other segment, call Exactly.
func (f *Follower) Follow(ctx context.Context, p, q []float64, switches []Switch, found *Findings) error {
	found.reset()
	if len(f.gates) > 0 && f.followFloats(ctx, p, q, switches, found) {
		return nil
	}
	return f.Exactly(ctx, p, q, found)
}
