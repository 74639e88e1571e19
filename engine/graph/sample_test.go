package graph

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/kernel"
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
		x = (&network.Network{Layers: []network.Layer{layer}}).Eval(x)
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
		on[bit] = isSet(pattern, bit)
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
func checkHammingEdges(t *testing.T, g *Graph, net *network.Network, patterns [][]bool, probabilities [][]float64) {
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
			if want := (Edge{i, j, layer + 1, neuron, 1, got.KL}); got != want {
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

func TestSampleMatchesThePlainMethod(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, sizes := range [][]int{{1, 70, 1}, {2, 9, 8, 3}, {3, 5, 6, 2}, {2, 40, 33, 70, 1}, {7, 6, 4}} {
		net := mixedNetwork(rng, sizes...)
		var points, sums [][]float64
		var patterns [][]bool
		var counts []float64
		lipschitz := 0.0
		for range 200 {
			x := normals(rng, sizes[0], 0.4)
			points = append(points, x)
			pattern, probabilities, norm := inspect(net, x)
			lipschitz = max(lipschitz, norm)
			i := slices.IndexFunc(patterns, func(p []bool) bool { return slices.Equal(p, pattern) })
			if i < 0 {
				i = len(patterns)
				patterns, counts, sums = append(patterns, pattern), append(counts, 0), append(sums, make([]float64, len(probabilities)))
			}
			counts[i]++
			for k, p := range probabilities {
				sums[i][k] += (p - sums[i][k]) / counts[i]
			}
		}
		g := must(Sample(t.Context(), net, points, Options{}))
		if g.Nodes() != len(patterns) {
			t.Fatalf("%v: %d nodes, want %d", sizes, g.Nodes(), len(patterns))
		}
		for i, pattern := range patterns {
			first, _, _ := inspect(net, points[g.Node(i).FirstPoint])
			if !slices.Equal(unpack(g.Pattern(i), len(pattern)), pattern) || !slices.Equal(first, pattern) || g.Node(i).Mass != counts[i]/200 {
				t.Errorf("%v: node %d is %+v, with another pattern or mass", sizes, i, g.Node(i))
			}
		}
		checkHammingEdges(t, g, net, patterns, sums)
		near(t, "Lipschitz", must(g.Measure(t.Context(), 1)).Lipschitz, lipschitz)
	}
}

// staircase switches at 1, 2, …, steps, and its output is the sum of its neurons.
func staircase(steps int) *network.Network {
	ones := slices.Repeat([]float64{1}, steps)
	hidden := network.Layer{Weight: ones}
	for j := range steps {
		hidden.Bias = append(hidden.Bias, -float64(j+1))
	}
	return &network.Network{Layers: []network.Layer{hidden, {Weight: ones, Bias: []float64{0}}}}
}

func measureAt(t *testing.T, net *network.Network, xs ...float64) *Measures {
	t.Helper()
	return must(must(Sample(t.Context(), net, slices.Collect(slices.Chunk(xs, 1)), Options{})).Measure(t.Context(), 1))
}

func TestMeasuresOfAPath(t *testing.T) {
	m := measureAt(t, staircase(3), 0.25, 0.5, 0.75, 0.9, 1.25, 1.5, 2.5, 3.5)
	entropy := 1.75 * math.Ln2 // masses 1/2, 1/4, 1/8, 1/8
	near(t, "entropy", m.Entropy, entropy)
	near(t, "effective regions", m.EffectiveRegions, math.Exp(entropy))
	near(t, "λ2", m.Lambda2, 0.5)
	near(t, "least conductance", m.Largest.ConductanceLow, 0.25)
	near(t, "sweep cut", m.Largest.ConductanceHigh, 1.0/3)
	near(t, "spectral term", m.SpectralTerm, 3*3/0.5)
	near(t, "entropy term", m.EntropyTerm, 3*entropy)
	near(t, "total variation", m.Degree.TotalVariation, 0.25) // (0, 4, 4, 0)/8 against (1, 3, 3, 1)/8
	if !slices.Equal(m.Degree.Histogram, []int{0, 2, 2}) || m.LonePoints != 2 || m.Saturated {
		t.Errorf("got %+v", m)
	}
	// The six pairs of nodes are left by 1, 1, 2, 2, 3 and 3 edges.
	if e := m.Expansion; e.Size != 2 || len(e.Values) != 500 || e.Min != 0.5 || e.Max != 1.5 || math.Abs(e.Mean-1) > 4*math.Sqrt(1.0/6/500) {
		t.Errorf("expansion %v in [%v, %v] over %d sets of %d", e.Mean, e.Min, e.Max, len(e.Values), e.Size)
	}
}

func TestDisconnectedAndSaturatedSamples(t *testing.T) {
	m := measureAt(t, staircase(9), 0.5, 1.5, 4.5, 5.5, 6.5, 9.5)
	if m.Components != 3 || m.LargestComponent != 3 || m.Lambda2 != 0 || !math.IsInf(m.SpectralTerm, 1) || !m.Saturated {
		t.Errorf("got %+v", m)
	}
	near(t, "the largest component's λ2", m.Largest.Lambda2, 1)

	m = measureAt(t, staircase(2), 0, 0.5)
	if m.Nodes != 1 || m.Entropy != 0 || m.Degree.TotalVariation != 0 || !math.IsNaN(m.Lambda2) || !math.IsNaN(m.MeanKL) || !math.IsNaN(m.Expansion.Mean) {
		t.Errorf("one node: got %+v", m)
	}
}

func TestDivergenceSurvivesConfidentOutputs(t *testing.T) {
	net := staircase(1)
	net.Layers[1] = network.Layer{Weight: []float64{4000}, Bias: []float64{-2000}}
	near(t, "KL between logits of ∓2000", measureAt(t, net, 0, 2).MeanKL, 2000)
}

func TestBinomial(t *testing.T) {
	for _, n := range []int{5, 64, 4096} {
		for k := range 6 {
			near(t, fmt.Sprint("binomial ", k, n), binomial(k, n, 3.5/float64(n)), distuv.Binomial{N: float64(n), P: 3.5 / float64(n)}.Prob(float64(k)))
		}
	}
	if got := []float64{binomial(0, 0, 0), binomial(0, 1, 1), binomial(1, 1, 1), binomial(0, 3, 0)}; !slices.Equal(got, []float64{1, 0, 1, 1}) {
		t.Errorf("certain outcomes have chances %v", got)
	}
}

// sameEverywhere builds a graph on every kernel and several thread counts.
func sameEverywhere(t *testing.T, build func(Options) (*Graph, error)) {
	t.Helper()
	defer kernel.Use(kernel.Active())
	var first string
	for i, set := range append(kernel.Available(), kernel.Active()) {
		kernel.Use(set)
		g := must(build(Options{Threads: 1 + 2*i}))
		if got := fmt.Sprint(*g, *must(g.Measure(t.Context(), 1))); first == "" {
			first = got
		} else if got != first {
			t.Errorf("%v on %d threads gives another graph", set, 1+2*i)
		}
	}
}

func TestSampleIsTheSameEverywhere(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	net, points := mixedNetwork(rng, 3, 12, 12, 2), slices.Collect(slices.Chunk(normals(rng, 1500, 1), 3))
	sameEverywhere(t, func(o Options) (*Graph, error) { return Sample(t.Context(), net, points, o) })
}

func TestSampleRefusesBadInput(t *testing.T) {
	for want, c := range map[string]struct {
		points [][]float64
		Options
	}{
		"no points":                 {},
		"point 1 has 2 coordinates": {points: [][]float64{{0}, {1, 2}}},
		"coordinate NaN":            {points: [][]float64{{math.NaN()}}},
		"overflow at point 1":       {points: [][]float64{{0}, {1e308}}},
		"no facet edges":            {[][]float64{{0}}, Options{Edges: Facet}},
		`"sides" is not a rule`:     {[][]float64{{0}}, Options{Edges: "sides"}},
		"more than 1 patterns":      {[][]float64{{0}, {5}}, Options{MaxNodes: 1}},
	} {
		if _, err := Sample(t.Context(), staircase(3), c.points, c.Options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Sample(ctx, staircase(3), [][]float64{{0}}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}
