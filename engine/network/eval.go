package network

import "math"

// Eval returns the outputs at x, which must have Dim coordinates. Each neuron is
// one chain of fused multiply-adds from its bias, so every machine agrees.
func (n *Network) Eval(x []float64) []float64 {
	if len(x) != n.Dim() {
		panic("network: point of the wrong dimension")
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
	return x
}
