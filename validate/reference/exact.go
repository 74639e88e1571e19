package reference

import (
	"math/big"
	"slices"

	"github.com/crease/crease/engine/network"
)

// knot is an end or a breakpoint, with the current layer's values there.
type knot struct {
	t        *big.Rat
	values   []*big.Rat
	switches []Event
}

// ExactSegment is the published method in rational arithmetic on the stored
// floats. Nothing is rounded but each event's T, to the nearest float.
func ExactSegment(net *network.Network, p, q []float64) Segment {
	knots := []knot{{t: zero, values: rationals(p)}, {t: one, values: rationals(q)}}
	for l, stored := range net.Layers {
		layer := newExactLayer(stored)
		for k := range knots {
			knots[k].values = layer.affine(knots[k].values)
		}
		if l == len(net.Hidden()) {
			break
		}
		refined := []knot{knots[0]}
		for k := 1; k < len(knots); k++ {
			refined = append(append(refined, crossings(layer, l+1, knots[k-1], knots[k])...), knots[k])
		}
		knots = refined
		for _, k := range knots {
			for j, z := range k.values {
				if z.Sign() < 0 {
					k.values[j] = mul(layer.slope[j], z)
				}
			}
		}
	}
	result := Segment{Switches: make([]int, len(net.Hidden()))}
	for k := 1; k < len(knots)-1; k++ {
		result.add(knots[k].switches, bends(knots[k-1], knots[k], knots[k+1]))
	}
	return result
}

// crossings lists the new knots strictly between two old ones, in order.
func crossings(layer exactLayer, number int, left, right knot) []knot {
	type crossing struct {
		share  *big.Rat
		neuron int
	}
	var found []crossing
	for j, z := range left.values {
		if opposite(z, right.values[j]) && layer.switches(j) {
			found = append(found, crossing{root(z, right.values[j]), j})
		}
	}
	slices.SortStableFunc(found, func(a, b crossing) int { return a.share.Cmp(b.share) })
	var knots []knot
	for i, c := range found {
		if i == 0 || c.share.Cmp(found[i-1].share) != 0 {
			values := make([]*big.Rat, len(left.values))
			for j := range values {
				values[j] = mix(left.values[j], right.values[j], c.share)
			}
			knots = append(knots, knot{t: mix(left.t, right.t, c.share), values: values})
		}
		last := &knots[len(knots)-1]
		last.switches = append(last.switches, Event{T: nearest(last.t), Layer: number, Neuron: c.neuron})
	}
	return knots
}

// bends says whether some value at b is off the line between a and c.
func bends(a, b, c knot) bool {
	share := quo(sub(b.t, a.t), sub(c.t, a.t))
	for j, y := range b.values {
		if y.Cmp(mix(a.values[j], c.values[j], share)) != 0 {
			return true
		}
	}
	return false
}
