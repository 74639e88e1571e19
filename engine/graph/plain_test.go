package graph_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/crease/crease/engine/graph"
	"github.com/crease/crease/engine/network"
)

// must unwraps a result that the test cannot go on without.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, name string, got, want float64) {
	t.Helper()
	if same := got == want || math.IsNaN(got) && math.IsNaN(want); !same && !(math.Abs(got-want) <= 1e-9*math.Abs(want)+1e-14) {
		t.Errorf("%s = %.15g, want %.15g", name, got, want)
	}
}

func normals(rng *rand.Rand, n int, scale float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = scale * rng.NormFloat64()
	}
	return x
}

// mixedNetwork has ReLUs, leaky units and pass-through units.
func mixedNetwork(rng *rand.Rand, sizes ...int) *network.Network {
	net := new(network.Network)
	for l, width := range sizes[1:] {
		layer := network.Layer{Weight: normals(rng, width*sizes[l], 1/math.Sqrt(float64(sizes[l]))), Bias: normals(rng, width, 1)}
		for range width {
			layer.Slope = append(layer.Slope, []float64{0, 0, 0.1, 1}[rng.IntN(4)])
		}
		net.Layers = append(net.Layers, layer)
	}
	return net
}

// inspect returns a point's pattern, class probabilities and Jacobian norm, the plain way.
func inspect(net *network.Network, x []float64) (pattern []bool, probabilities []float64, norm float64) {
	jacobian := mat.NewDense(len(x), len(x), nil)
	for i := range x {
		jacobian.Set(i, i, 1)
	}
	for l, layer := range net.Layers {
		x, _ = (&network.Network{Layers: []network.Layer{layer}}).Eval(x)
		next := new(mat.Dense)
		next.Mul(mat.NewDense(layer.Width(), layer.Inputs(), layer.Weight), jacobian)
		jacobian = next
		for j := 0; l < len(net.Layers)-1 && j < len(x); j++ {
			pattern = append(pattern, x[j] > 0 && layer.SlopeOf(j) != 1)
			if x[j] <= 0 {
				x[j] *= layer.SlopeOf(j)
				row := jacobian.RowView(j).(*mat.VecDense)
				row.ScaleVec(layer.SlopeOf(j), row)
			}
		}
	}
	if len(x) == 1 {
		x = []float64{0, x[0]}
	}
	for _, own := range x {
		sum := 0.0
		for _, other := range x {
			sum += math.Exp(other - own)
		}
		probabilities = append(probabilities, 1/sum)
	}
	var svd mat.SVD
	svd.Factorize(jacobian, mat.SVDNone)
	return pattern, probabilities, svd.Values(nil)[0]
}

func meanKL(p, q []float64) (sum float64) {
	for k := range p {
		sum += (p[k]*math.Log(p[k]/q[k]) + q[k]*math.Log(q[k]/p[k])) / 2
	}
	return sum
}

func unpack(pattern []uint64, neurons int) []bool {
	on := make([]bool, neurons)
	for bit := range on {
		on[bit] = pattern[bit/64]>>(bit%64)&1 != 0
	}
	return on
}

func flips(a, b []bool) (differ []int) {
	for bit := range a {
		if a[bit] != b[bit] {
			differ = append(differ, bit)
		}
	}
	return differ
}

// checkHammingEdges compares the edges with those found by trying every pair.
func checkHammingEdges(t *testing.T, g *graph.Graph, net *network.Network, patterns [][]bool, probabilities [][]float64) {
	t.Helper()
	k := 0
	for i := range patterns {
		for j := i + 1; j < len(patterns); j++ {
			differ := flips(patterns[i], patterns[j])
			if len(differ) != 1 {
				continue
			}
			layer, neuron := 0, differ[0]
			for ; neuron >= net.Layers[layer].Width(); layer++ {
				neuron -= net.Layers[layer].Width()
			}
			got := g.Edge(k)
			if want := (graph.Edge{From: i, To: j, Layer: layer + 1, Neuron: neuron, Flips: 1, KL: got.KL}); got != want {
				t.Fatalf("edge %d = %+v, want %+v", k, got, want)
			}
			near(t, "KL", got.KL, meanKL(probabilities[i], probabilities[j]))
			k++
		}
	}
	if k != g.Edges() || k == 0 {
		t.Errorf("%d edges, want %d, and some", g.Edges(), k)
	}
}
