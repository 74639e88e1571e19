package network

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/crease/crease/kernel"
)

// A seed keeps its networks: these digests may never change.
func TestGoldenNetworks(t *testing.T) {
	defer kernel.Use(kernel.Active())
	for _, set := range kernel.Available() {
		kernel.Use(set)
		for _, c := range []struct {
			law         Law
			seed, index uint64
			want        string
		}{
			{Law{Widths: []int{64, 64}}, 1, 0, "d6bac73ef6f59359e6ca0de47a1b3485a8dd8724dda03f309d615a8a077d3972"},
			{Law{Widths: []int{5, 33}, Dim: 3, Outputs: 2, Init: He, Slope: 0.01}, 1<<63 + 5, 1<<40 + 7, "db15d1c3454d0de211465b7a763dd32727753e9acca77a107e355514c47a2057"},
			{Law{Widths: []int{16, 16}, Dim: 2, Outputs: 40, Init: Torch}, 2, 999, "f354f280074c2b4a40f305e6b1c19ffca86e59b55f6fa9519a7cfa1e01ecfd0c"},
			{Law{Widths: []int{3, 4}, WeightVar: []float64{3, 0.5}, BiasVar: []float64{0, 2}}, 0, 1, "54d8b8bbb885809b6bfa40cbd3c861866aed668a89e4707653746c57ebc0655e"},
		} {
			if net, _ := c.law.Draw(c.seed, c.index); net.Digest() != c.want {
				t.Errorf("%+v on %v: %s, want %s", c.law, set, net.Digest(), c.want)
			}
		}
	}
}

func TestLawsHaveTheirVariances(t *testing.T) {
	const dim, first, second, outputs = 5, 300, 200, 150
	for name, c := range map[string]struct {
		law          Law
		weight, bias [3]float64
	}{
		"unit":     {Law{}, [3]float64{1, 1.0 / first, 1.0 / second}, [3]float64{1, 1, 0}},
		"he":       {Law{Init: He}, [3]float64{2.0 / dim, 2.0 / first, 1.0 / second}, [3]float64{0.1, 0.1, 0}},
		"by layer": {Law{WeightVar: []float64{4, 9}, BiasVar: []float64{0, 5}}, [3]float64{4, 9.0 / first, 1.0 / second}, [3]float64{0, 5, 0}},
		"torch": {
			Law{Init: Torch},
			[3]float64{1.0 / 3 / dim, 1.0 / 3 / first, 1.0 / 3 / second}, [3]float64{1.0 / 3 / dim, 1.0 / 3 / first, 1.0 / 3 / second},
		},
	} {
		c.law.Dim, c.law.Widths, c.law.Outputs = dim, []int{first, second}, outputs
		net, err := c.law.Draw(1, 0)
		if err != nil || net.Check() != nil {
			t.Fatal(name, err)
		}
		for l, layer := range net.Layers {
			for part, values := range [][]float64{layer.Weight, layer.Bias} {
				want, n, squares := [...]float64{c.weight[l], c.bias[l]}[part], float64(len(values)), 0.0
				for _, v := range values {
					if squares += v * v; v != float64(float32(v)) {
						t.Fatalf("%s: %v is not a float32", name, v)
					}
				}
				if math.Abs(squares/n-want) > 4*want*math.Sqrt(2/n) {
					t.Errorf("%s, layer %d, part %d: variance %v, want %v", name, l+1, part, squares/n, want)
				}
			}
		}
	}
}

func TestBadLaws(t *testing.T) {
	one := []int{4}
	for want, law := range map[string]Law{
		"no widths":                  {},
		"width of 0":                 {Widths: []int{4, 0}},
		"-1 inputs":                  {Widths: one, Dim: -1},
		"weight variance of -1":      {Widths: one, WeightVar: []float64{-1}},
		"weight variance of 0":       {Widths: one, WeightVar: []float64{0}},
		"bias variance of NaN":       {Widths: one, BiasVar: []float64{math.NaN()}},
		"2 bias variances":           {Widths: one, BiasVar: []float64{1, 1}},
		"slope +Inf":                 {Widths: one, Slope: math.Inf(1)},
		`"xavier" is not a law`:      {Widths: one, Init: "xavier"},
		"torch law has no variances": {Widths: one, Init: Torch, BiasVar: []float64{1}},
		"weights, more than":         {Widths: []int{20_000, 20_000}},
		"width of 1000000000000":     {Widths: []int{1e12, 1e12}},
		"10001 hidden layers":        {Widths: slices.Repeat(one, MaxDepth+1)},
	} {
		if _, err := law.Draw(1, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBadNetworks(t *testing.T) {
	head := Layer{Weight: []float64{1, 1}, Bias: []float64{0}}
	for want, layers := range map[string][]Layer{
		"no layers":                           nil,
		"layer 1: it is empty":                {{}, head},
		"3 weights do not make a row":         {{Weight: []float64{1, 2, 3}, Bias: []float64{0, 0}}, head},
		"layer 2: it takes 2 inputs":          {head, head},
		"1 slopes for 2 neurons":              {{Weight: []float64{1, 2}, Bias: []float64{0, 0}, Slope: []float64{0}}, head},
		"layer 1: a weight of neuron 1 is Na": {{Weight: []float64{1, 2, 3, math.NaN()}, Bias: []float64{0, 0}}, head},
	} {
		if err := (&Network{Layers: layers}).Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEvalAndDigest(t *testing.T) {
	net := &Network{Layers: []Layer{
		{Weight: []float64{1, 2, 0, -1}, Bias: []float64{1, 0}, Slope: []float64{0, 0.5}},
		{Weight: []float64{-1, 3}, Bias: []float64{0.25}},
	}}
	if got, err := net.Eval([]float64{1, 2}); err != nil || got[0] != -6-3+0.25 {
		t.Errorf("output %v", got)
	}
	digest := net.Digest()
	net.Layers[0].Weight[2], net.Layers[1].Slope = math.Copysign(0, -1), []float64{1}
	if net.Digest() != digest {
		t.Error("the sign of a zero, or the head's slope, changed the digest")
	}
	if net.Layers[0].Slope = nil; net.Digest() == digest {
		t.Error("a hidden slope did not change the digest")
	}
}
