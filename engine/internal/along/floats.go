package along

import (
	"context"
	"math"
	"slices"
)

const (
	// accuracy is the estimated error, as a share of the outputs' size, past
	// which floats give way to exact arithmetic.
	accuracy = 0x1p-30
	// rounding is what one update loses, as a share of its size.
	rounding = 0x1p-51
	// likely is the share of a switch's uncertainty, a generous bound, that
	// its error reaches in practice.
	likely = 0x1p-10
	// clearly is how many times its estimated error a class must lead by.
	clearly = 1 << 6
)

// followFloats reports whether its findings can be trusted.
func (f *Follower) followFloats(ctx context.Context, p, q []float64, switches []Switch, found *Findings) bool {
	for i := range f.direction {
		f.direction[i] = q[i] - p[i]
	}
	var endTerms, startTerms float64
	found.End, endTerms = f.evaluate(found.End, q)
	found.Start, startTerms = f.evaluate(found.Start, p)
	for l, open := range f.open {
		copy(f.first[l], open)
	}
	f.slopes.multiply(f.slopes.value[0], f.direction, f.forward[0], nil)
	f.slopes.fill()
	f.silence.start(f.gates, f.slopes.value[0])

	size, drift, ok := f.walk(ctx, switches, found)
	for k, y := range f.y {
		drift = max(drift, math.Abs(y-found.End[k]))
	}
	noise := drift + float64(rounding*max(startTerms, endTerms))
	if !ok || !(noise <= accuracy*size) || math.IsInf(size, 0) || f.wants.Classes && !f.classes.sure(noise) {
		return false
	}
	for _, output := range f.wants.Attribute {
		if !f.attribute(ctx, output, switches, size, found) {
			return false
		}
	}
	return true
}

// evaluate appends the outputs at x, and leaves the gates as they are there. It
// also returns the size of the terms that sum to an output.
func (f *Follower) evaluate(outputs, x []float64) (_ []float64, terms float64) {
	for l, layer := range f.net.Hidden() {
		z := f.slopes.value[l]
		f.slopes.multiply(z, x, f.forward[l], layer.Bias)
		for j := range z {
			f.setGate(l, j, z[j] > 0)
			z[j] *= f.gates[l][j]
		}
		x = z
	}
	head := f.net.Head()
	for k, bias := range head.Bias {
		sum := math.Abs(bias)
		for j, w := range head.Row(k) {
			sum += math.Abs(w * x[j])
		}
		terms = max(terms, sum)
	}
	f.slopes.multiply(f.slopes.last(), x, f.forward[len(f.gates)], head.Bias)
	return append(outputs, f.slopes.last()...), terms
}

// setGate returns how much the gate grew.
func (f *Follower) setGate(l, j int, open bool) float64 {
	was, gate := f.gates[l][j], 1.0
	if !open {
		gate = f.net.Layers[l].SlopeOf(j)
	}
	f.open[l][j], f.gates[l][j] = open, gate
	return gate - was
}

func (f *Follower) flip(s Switch) float64 {
	return f.setGate(s.Layer-1, s.Neuron, !f.open[s.Layer-1][s.Neuron])
}

// walk takes the outputs from the start to the end, cell by cell. It returns
// their largest size and an estimate of their error, and fails if a gate may
// have changed without a switch.
func (f *Follower) walk(ctx context.Context, switches []Switch, found *Findings) (size, drift float64, ok bool) {
	copy(f.y, found.Start)
	if f.wants.Profile {
		found.T, found.Y = append(found.T, 0), append(found.Y, f.y...)
	}
	if f.wants.Classes {
		found.Class = f.classes.start(f.y)
	}
	size, t := largest(f.y), 0.0
	advance := func(to float64) {
		copy(f.before, f.y)
		for k, slope := range f.slopes.last() {
			f.y[k] += float64(slope * (to - t))
		}
		if f.wants.Profile {
			found.T, found.Y = append(found.T, to), append(found.Y, f.y...)
		}
		if f.wants.Classes {
			found.Changes = f.classes.cross(found.Changes, t, to, f.before, f.y)
		}
		size, t = max(size, largest(f.y)), to
	}
	for run := range slices.Chunk(switches, len(f.slopes.jumps)) {
		if ctx.Err() != nil || slices.ContainsFunc(run, f.silence.broken) {
			return 0, 0, false
		}
		for r, jump := range f.slopes.carry(run, func(s Switch) int { return s.Layer - 1 }, f.flip) {
			advance(run[r].T)
			f.slopes.land(jump)
			drift += float64(largest(jump) * (rounding + float64(likely*run[r].Uncertainty)))
		}
	}
	advance(1)
	return size, drift, true
}

// attribute appends one output's integrated gradients. It integrates the
// gradient with respect to layer 1, so that the inputs cost one product in all.
// It fails unless they sum to the change in output.
func (f *Follower) attribute(ctx context.Context, output int, switches []Switch, size float64, found *Findings) bool {
	for l, first := range f.first {
		for j, open := range first {
			f.setGate(l, j, open)
		}
	}
	copy(f.gradient.value[0], f.net.Head().Row(output))
	f.gradient.fill()
	clear(f.integral)
	t := 0.0
	advance := func(to float64) {
		gradient, width := f.gradient.last(), to-t
		gates, integral := f.gates[0][:len(gradient)], f.integral[:len(gradient)]
		for j, g := range gradient {
			integral[j] += float64(g * gates[j] * width)
		}
		t = to
	}
	for run := range slices.Chunk(switches, len(f.gradient.jumps)) {
		if ctx.Err() != nil {
			return false
		}
		for r, jump := range f.gradient.carry(run, func(s Switch) int { return len(f.gates) - s.Layer }, f.flip) {
			advance(run[r].T)
			if f.gradient.land(jump); jump == nil {
				f.flip(run[r])
			}
		}
	}
	advance(1)

	f.gradient.multiply(f.pulled, f.integral, f.backward[0], nil)
	sum := 0.0
	for i, step := range f.direction {
		share := float64(f.pulled[i]*step) + 0 // +0 turns −0 into 0
		found.Attribution = append(found.Attribution, share)
		sum += share
	}
	return math.Abs(sum-(found.End[output]-found.Start[output])) <= accuracy*size
}

// largest is the largest magnitude, or NaN if there is one.
func largest(values []float64) float64 {
	most := 0.0
	for _, v := range values {
		most = max(most, math.Abs(v))
	}
	return most
}
