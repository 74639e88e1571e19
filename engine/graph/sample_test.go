package graph_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/crease/crease/engine/graph"
	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/kernel"
)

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
		g := must(graph.Sample(t.Context(), net, points, graph.Options{}))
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

func measureAt(t *testing.T, net *network.Network, xs ...float64) *graph.Measures {
	t.Helper()
	return must(must(graph.Sample(t.Context(), net, slices.Collect(slices.Chunk(xs, 1)), graph.Options{})).Measure(t.Context(), 1))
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

func TestBinomialFit(t *testing.T) {
	for _, n := range []int{1, 2, 64, 4096} {
		d := measureAt(t, staircase(n), 0.5, 1.5, 2.5).Degree
		law := distuv.Binomial{N: float64(n), P: min(d.Mean/float64(n), 1-1e-16)}
		distance := 0.0
		for k := range n + 1 {
			share := 0.0
			if k <= d.Max {
				near(t, fmt.Sprint("chance of ", k, " in ", n), d.Binomial[k], law.Prob(float64(k)))
				share = float64(d.Histogram[k]) / float64(min(3, n+1))
			}
			distance += math.Abs(share-law.Prob(float64(k))) / 2
		}
		near(t, "total variation", d.TotalVariation, distance)
	}
}

// sameEverywhere builds a graph on every kernel and several thread counts.
func sameEverywhere(t *testing.T, build func(graph.Options) (*graph.Graph, error)) {
	t.Helper()
	defer kernel.Use(kernel.Active())
	var first string
	for i, set := range append(kernel.Available(), kernel.Active()) {
		kernel.Use(set)
		g := must(build(graph.Options{Threads: 1 + 2*i}))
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
	sameEverywhere(t, func(o graph.Options) (*graph.Graph, error) { return graph.Sample(t.Context(), net, points, o) })
}

func TestSampleRefusesBadInput(t *testing.T) {
	for want, c := range map[string]struct {
		points [][]float64
		graph.Options
	}{
		"no points":                {},
		"point 1: it has length 2": {points: [][]float64{{0}, {1, 2}}},
		"coordinate NaN":           {points: [][]float64{{math.NaN()}}},
		"overflow at point 1":      {points: [][]float64{{0}, {1e308}}},
		"no facet edges":           {[][]float64{{0}}, graph.Options{Edges: graph.Facet}},
		`"sides" is not a rule`:    {[][]float64{{0}}, graph.Options{Edges: "sides"}},
		"more than 1 patterns":     {[][]float64{{0}, {5}}, graph.Options{MaxNodes: 1}},
	} {
		if _, err := graph.Sample(t.Context(), staircase(3), c.points, c.Options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := graph.Sample(ctx, staircase(3), [][]float64{{0}}, graph.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}
