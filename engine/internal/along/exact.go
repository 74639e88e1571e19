package along

import (
	"context"
	"slices"

	"github.com/crease/crease/engine/network"
)

// vector is a layer's values, and what its gates last passed on of them.
type vector struct{ value, passed []dyadic }

func newVector(n int) vector { return vector{make([]dyadic, n), make([]dyadic, n)} }

// exactLayer is a layer on the current cell, where z = intercept + slope·t.
type exactLayer struct {
	network.Layer
	intercept, slope vector
	gates            []float64
	// gradients has the gradient at this layer of each output that is wanted.
	gradients []vector
	// next is the layer's first root ahead, or 1. For the head it is the next
	// change of class.
	next fraction
	// stale says that z has changed since the layer was settled, and
	// staleGradients the same of its gates or gradients.
	stale, staleGradients bool
}

// exactWalk goes from root to root. It asks each gate afresh which side of zero
// its neuron is on just after the root, so ties, and gates that change without
// a switch, need no rule of their own.
type exactWalk struct {
	arithmetic
	wants Wants
	// layers holds the inputs, with gates that are always open, then the
	// network's layers.
	layers    []exactLayer
	now, root fraction
	class     int
	integrals [][]dyadic
	// Scratch.
	factor, delta, term, zero dyadic
}

// Exactly fills found in exact arithmetic, whatever the network and segment. It
// takes time in proportion to the breakpoints, so count those first.
func (f *Follower) Exactly(ctx context.Context, p, q []float64, found *Findings) error {
	found.reset()
	w := newExactWalk(f.net, f.wants, p, q)
	w.settle()
	found.Start, found.Class = w.outputs(found.Start), w.class
	var to, end fraction
	end.setWhole(1)
	for knot := true; ; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if knot && f.wants.Profile {
			found.T, found.Y = append(found.T, w.float(&w.now.above, &w.now.below)), w.outputs(found.Y)
		}
		if w.order(&w.now, &end) == 0 {
			break
		}
		to.set(&end)
		for l := range w.layers {
			if next := &w.layers[l].next; w.order(next, &to) < 0 {
				to.set(next)
			}
		}
		w.integrate(&to)
		w.now.set(&to)
		if knot = true; w.order(&to, &end) == 0 {
			continue
		}
		class := w.class
		if knot = w.settle(); w.class != class {
			found.Changes = append(found.Changes, Change{w.float(&to.above, &to.below), class, w.class})
		}
	}
	found.End, found.Attribution = w.outputs(found.End), w.attribution(found.Attribution)
	return nil
}

func newExactWalk(net *network.Network, wants Wants, p, q []float64) *exactWalk {
	w := &exactWalk{wants: wants}
	inputs := network.Layer{Bias: p, Slope: slices.Repeat([]float64{1}, len(p))}
	for _, layer := range append([]network.Layer{inputs}, net.Layers...) {
		n := layer.Width()
		e := exactLayer{Layer: layer, intercept: newVector(n), slope: newVector(n), gates: slices.Repeat([]float64{1}, n), stale: true, staleGradients: true}
		for j, bias := range layer.Bias {
			e.intercept.value[j].setFloat(bias)
		}
		for range wants.Attribute {
			e.gradients = append(e.gradients, newVector(n))
		}
		e.next.setWhole(1)
		w.layers = append(w.layers, e)
	}
	for i := range p {
		step := &w.layers[0].slope.value[i]
		w.subtract(step, w.term.setFloat(q[i]), &w.layers[0].intercept.value[i])
	}
	for n, output := range wants.Attribute {
		w.head().gradients[n].value[output].setFloat(1)
		w.integrals = append(w.integrals, make([]dyadic, len(p)))
	}
	w.now.setWhole(0)
	return w
}

func (w *exactWalk) head() *exactLayer { return &w.layers[len(w.layers)-1] }

// settle brings everything up to date for the cell that starts now, and reports
// whether a hidden neuron has a root here.
func (w *exactWalk) settle() (breakpoint bool) {
	for l := range len(w.layers) - 1 {
		layer, next := &w.layers[l], &w.layers[l+1]
		if !layer.stale && w.order(&layer.next, &w.now) > 0 {
			continue
		}
		breakpoint, layer.stale = true, false
		w.setGates(layer)
		for j, gate := range layer.gates {
			column := next.Weight[j:]
			moved := w.pass(layer.intercept, j, gate, next.intercept, column, len(layer.gates))
			turned := w.pass(layer.slope, j, gate, next.slope, column, len(layer.gates))
			next.stale = next.stale || moved || turned
		}
	}
	if w.wants.Classes {
		w.setClass()
	}
	for l := len(w.layers) - 1; l > 0; l-- {
		layer, earlier := &w.layers[l], &w.layers[l-1]
		if !layer.staleGradients {
			continue
		}
		layer.staleGradients = false
		for n, gradient := range layer.gradients {
			for j, gate := range layer.gates {
				if w.pass(gradient, j, gate, earlier.gradients[n], layer.Row(j), 1) {
					earlier.staleGradients = true
				}
			}
		}
	}
	return breakpoint
}

// setGates opens the neurons that are positive just after now, and finds the
// layer's next root.
func (w *exactWalk) setGates(layer *exactLayer) {
	layer.next.setWhole(1)
	for j, was := range layer.gates {
		gate := layer.SlopeOf(j)
		if gate == 1 {
			continue
		}
		intercept, slope := &layer.intercept.value[j], &layer.slope.value[j]
		side := w.signAfter(intercept, slope, &w.now)
		if side > 0 {
			gate = 1
		}
		layer.gates[j], layer.staleGradients = gate, layer.staleGradients || gate != was
		if side*slope.sign() < 0 {
			w.consider(&layer.next, intercept, slope)
		}
	}
}

// consider lowers next to the root of intercept + slope·t, if that is earlier.
func (w *exactWalk) consider(next *fraction, intercept, slope *dyadic) {
	if w.root.setRoot(intercept, slope); w.order(&w.root, next) < 0 {
		next.set(&w.root)
	}
}

// pass sends on the change in what gate j lets through, to entry k of the next
// vector with weights[k·step]. It reports whether there was any.
func (w *exactWalk) pass(from vector, j int, gate float64, to vector, weights []float64, step int) bool {
	w.term.multiply(&from.value[j], w.factor.setFloat(gate))
	if w.subtract(&w.delta, &w.term, &from.passed[j]); w.delta.sign() == 0 {
		return false
	}
	from.passed[j].set(&w.term)
	for k := range to.value {
		if weight := weights[k*step]; weight != 0 {
			w.add(&to.value[k], &to.value[k], w.term.multiply(&w.delta, w.factor.setFloat(weight)))
		}
	}
	return true
}

// setClass finds the class that leads just after now, the lowest of any that
// tie, and where another first draws level with it.
func (w *exactWalk) setClass() {
	head := w.head()
	score := func(v vector, class int) *dyadic {
		switch {
		case len(v.value) > 1:
			return &v.value[class]
		case class == 1:
			return &v.value[0]
		}
		return &w.zero
	}
	gap := func(k int) (intercept, slope *dyadic) {
		w.subtract(&w.term, score(head.intercept, k), score(head.intercept, w.class))
		w.subtract(&w.delta, score(head.slope, k), score(head.slope, w.class))
		return &w.term, &w.delta
	}
	w.class = 0
	for k := 1; k < scoreCount(head.Width()); k++ {
		if intercept, slope := gap(k); w.signAfter(intercept, slope, &w.now) > 0 {
			w.class = k
		}
	}
	head.next.setWhole(1)
	for k := range scoreCount(head.Width()) {
		if intercept, slope := gap(k); slope.sign() > 0 {
			w.consider(&head.next, intercept, slope)
		}
	}
}

// integrate adds the gradients over the cell from now. Only its width is
// rounded, and as a share of itself, so a steep and narrow cell counts in full.
func (w *exactWalk) integrate(to *fraction) {
	if len(w.integrals) > 0 {
		w.distance(&w.delta, &w.now, to)
	}
	for n, integral := range w.integrals {
		for i := range integral {
			w.add(&integral[i], &integral[i], w.term.multiply(&w.layers[0].gradients[n].value[i], &w.delta))
		}
	}
}

func (w *exactWalk) attribution(to []float64) []float64 {
	for _, integral := range w.integrals {
		for i := range integral {
			to = append(to, w.float(w.term.multiply(&integral[i], &w.layers[0].slope.value[i]), w.factor.setFloat(1)))
		}
	}
	return to
}

// outputs appends the outputs now, correctly rounded.
func (w *exactWalk) outputs(to []float64) []float64 {
	head := w.head()
	for k := range head.gates {
		to = append(to, w.float(w.scaledAt(&head.intercept.value[k], &head.slope.value[k], &w.now), &w.now.below))
	}
	return to
}
