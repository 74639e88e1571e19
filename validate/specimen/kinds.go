package specimen

import (
	"math"

	"github.com/crease/crease/engine/network"
)

// Kind is a family of networks.
type Kind struct {
	Name string
	// Ordinary says that ties have probability zero, so that plain floating
	// point almost always counts such a network right.
	Ordinary bool
	changes  []change
}

// change turns a random network into a member of a family.
type change func(Source, *network.Network)

// Kinds lists the families.
func Kinds() []Kind {
	return []Kind{
		{"random", true, nil},
		{"float32", true, []change{singlePrecision}},
		{"leaky", true, []change{slopes(0.01, 0.2, -1, 2)}},
		{"pass-through", true, []change{slopes(0, 0, 1)}},
		{"zero-bias", false, []change{zeroBias}},
		{"integer", false, []change{lattice(2, 1)}},
		{"ternary", false, []change{lattice(1, 1), slopes(0, 0, 0, 0.5, 1, -1)}},
		{"tenths", false, []change{lattice(3, 10)}},
		{"pruned", false, []change{prune}},
		{"duplicated", false, []change{copies(1, 1, 2)}},
		{"mirrored", false, []change{copies(-1)}},
		{"almost-duplicated", false, []change{copies(1+0x1p-52, 1-0x1p-45, 3, 0.1)}},
		{"cancelling", false, []change{copies(1, -1), cancel}},
		{"badly-scaled", false, []change{scaleNeurons}},
		{"out-of-range", false, []change{scaleLayers}},
		{"mixed", false, []change{mixed}},
	}
}

func mixed(s Source, net *network.Network) {
	for _, c := range []change{lattice(3, 10), prune, zeroBias, slopes(0, 0, 0.1, 1), copies(1, -1, 3), cancel, scaleNeurons} {
		if s.rng.IntN(2) == 0 {
			c(s, net)
		}
	}
}

// rewrite replaces every weight and bias.
func rewrite(net *network.Network, f func(float64) float64) {
	for _, layer := range net.Layers {
		for _, values := range [][]float64{layer.Weight, layer.Bias} {
			for i, v := range values {
				values[i] = f(v)
			}
		}
	}
}

func scale(values []float64, factor float64) {
	for i := range values {
		values[i] *= factor
	}
}

func singlePrecision(_ Source, net *network.Network) {
	rewrite(net, func(v float64) float64 { return float64(float32(v)) })
}

func zeroBias(_ Source, net *network.Network) {
	for _, layer := range net.Layers {
		clear(layer.Bias)
	}
}

func lattice(bound int, divisor float64) change {
	return func(s Source, net *network.Network) {
		rewrite(net, func(float64) float64 { return s.integer(bound) / divisor })
	}
}

func prune(s Source, net *network.Network) {
	rewrite(net, func(v float64) float64 { return pick(s, v, 0) })
}

func slopes(choices ...float64) change {
	return func(s Source, net *network.Network) {
		for l, layer := range net.Hidden() {
			for range layer.Width() {
				net.Layers[l].Slope = append(net.Layers[l].Slope, pick(s, choices...))
			}
		}
	}
}

// copies makes most odd neurons a multiple of the one before.
func copies(factors ...float64) change {
	return func(s Source, net *network.Network) {
		for _, layer := range net.Hidden() {
			for j := 1; j < layer.Width(); j += 2 {
				if factor := pick(s, factors...); s.rng.IntN(4) > 0 {
					copy(layer.Row(j), layer.Row(j-1))
					scale(layer.Row(j), factor)
					layer.Bias[j] = layer.Bias[j-1] * factor
				}
			}
		}
	}
}

// cancel gives pairs of neurons outgoing weights that are opposite, or nearly.
func cancel(s Source, net *network.Network) {
	for _, layer := range net.Layers[1:] {
		for i := 1; i < layer.Inputs(); i += 2 {
			factor := pick(s, -1, -1, -1-0x1p-52, 0.7)
			for j := range layer.Width() {
				layer.Row(j)[i] = layer.Row(j)[i-1] * factor
			}
		}
	}
}

// scaleNeurons spreads the neurons of a layer over many orders of magnitude,
// and mostly makes up for it in the weights that read them.
func scaleNeurons(s Source, net *network.Network) {
	for l, layer := range net.Hidden() {
		for j := range layer.Width() {
			factor := math.Ldexp(1, int(s.integer(40)))
			scale(layer.Row(j), factor)
			layer.Bias[j] *= factor
			if next := net.Layers[l+1]; s.rng.IntN(4) > 0 {
				for k := range next.Width() {
					next.Row(k)[j] /= factor
				}
			}
		}
	}
}

// scaleLayers multiplies whole layers until values, or their squares, overflow
// or underflow. The biases follow, so that neurons still switch.
func scaleLayers(s Source, net *network.Network) {
	total := 0
	for _, layer := range net.Layers {
		exponent := pick(s, -530, -300, 0, 300, 530)
		total += exponent
		scale(layer.Weight, math.Ldexp(1, exponent))
		scale(layer.Bias, math.Ldexp(1, max(-1060, min(total, 1000))))
	}
}
