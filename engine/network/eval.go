package network

import (
	"math"
	"slices"

	"github.com/crease/crease/engine/internal/check"
)

// Eval returns the outputs at x, which must have Dim coordinates. Each neuron is
// one chain of fused multiply-adds from its bias, so every machine agrees.
// Outputs that overflow are no error.
func (n *Network) Eval(x []float64) ([]float64, error) {
	if err := n.checkShapes(); err != nil {
		return nil, err
	}
	if err := check.Point("the point", x, n.Dim()); err != nil {
		return nil, err
	}
	for l, layer := range n.Layers {
		next := make([]float64, layer.Width())
		for j, z := range layer.Bias {
			for i, w := range layer.Row(j) {
				z = math.FMA(w, x[i], z)
			}
			if z <= 0 && l < len(n.Layers)-1 {
				z *= layer.SlopeOf(j)
			}
			next[j] = z
		}
		x = next
	}
	// Only now is it worth a second pass over the weights.
	if slices.ContainsFunc(x, check.NotFinite) {
		if err := n.Check(); err != nil {
			return nil, err
		}
	}
	return x, nil
}
