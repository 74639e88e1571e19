// Package packed lays a network out for the segment kernels, and draws random
// networks straight into that layout.
package packed

import (
	"math"
	"unsafe"

	"github.com/crease/crease/kernel"
)

const panel = kernel.Panel

// Layer is a hidden layer, cut into panels of neurons.
type Layer struct {
	Inputs, Width int
	// Weights is indexed [panel][input][neuron in the panel], so that both a
	// product and a single input's jump stream whole rows.
	Weights []float64
	Bias    []float64
	Gates   []kernel.Gates
	// Gain is the largest square of a gate: 1, unless a slope is steeper.
	Gain float64
	// First is the number of neuron 0 among all hidden neurons.
	First int

	weightRow, biasRow int // where Weights and Bias start in the arena
}

// Panel returns the weights into panel p.
func (l *Layer) Panel(p int) []float64 {
	return l.Weights[p*l.Inputs*panel : (p+1)*l.Inputs*panel]
}

// Weight is the weight from input i to neuron j.
func (l *Layer) Weight(i, j int) float64 { return l.Weights[(j/panel*l.Inputs+i)*panel+j%panel] }

// Slope is neuron j's negative-side slope.
func (l *Layer) Slope(j int) float64 { return l.Gates[uint(j)/panel].Slope[uint(j)%panel] }

// Net is a network in rows of kernel.Panel values. The arena holds each hidden
// layer's weights and then its biases, then the head's weights output by output,
// then its biases. A random row is addressed by its place in the arena, so this
// order is part of what a seed means.
type Net struct {
	Dim, Outputs int
	Layers       []Layer
	HeadBias     []float64
	// Probe is a mix of the head's rows: a jump that it sees is a kink. Reach
	// has the magnitudes that were mixed, so it is 0 where no output reads a neuron.
	Probe, Reach []float64
	// Wild says that some value is so large or small that the guard's squares
	// could leave the range of float64.
	Wild bool

	arena             []float64
	headRow, headSize int
}

// newNet returns a network of zeros, with no gates set. sizes lists the inputs,
// the hidden widths and the outputs.
func newNet(sizes []int) *Net {
	depth := len(sizes) - 2
	n := &Net{Dim: sizes[0], Outputs: sizes[depth+1], Layers: make([]Layer, depth)}
	rows, neurons := 0, 0
	for l := range n.Layers {
		inputs, panels := sizes[l], kernel.Panels(sizes[l+1])
		n.Layers[l] = Layer{
			Inputs: inputs, Width: sizes[l+1], Gates: Aligned[kernel.Gates](panels), Gain: 1, First: neurons,
			weightRow: rows, biasRow: rows + inputs*panels,
		}
		rows += (inputs + 1) * panels
		neurons += sizes[l+1]
	}
	n.headRow, n.headSize = rows, kernel.Panels(sizes[depth])*panel
	headEnd := rows*panel + n.Outputs*n.headSize
	n.arena = kernel.Aligned(headEnd + kernel.Panels(n.Outputs)*panel)
	n.HeadBias = n.arena[headEnd:]
	for l := range n.Layers {
		layer := &n.Layers[l]
		layer.Weights = n.arena[layer.weightRow*panel : layer.biasRow*panel]
		layer.Bias = n.arena[layer.biasRow*panel:][:len(layer.Gates)*panel]
	}
	n.Probe, n.Reach = n.Head(0), n.Head(0)
	if n.Outputs > 1 {
		n.Probe, n.Reach = kernel.Aligned(n.headSize), kernel.Aligned(n.headSize)
	}
	return n
}

// Head returns the weights of one output, padded with zeros.
func (n *Net) Head(output int) []float64 {
	return n.arena[n.headRow*panel+output*n.headSize:][:n.headSize]
}

// dense is a network.Layer, which cannot be imported from here.
type dense = struct{ Weight, Bias, Slope []float64 }

// Pack lays out the layers of a network that has passed its check.
func Pack[L ~dense](layers []L) *Net {
	first, head := dense(layers[0]), dense(layers[len(layers)-1])
	sizes := []int{len(first.Weight) / len(first.Bias)}
	for _, layer := range layers {
		sizes = append(sizes, len(dense(layer).Bias))
	}
	n := newNet(sizes)
	for l := range n.Layers {
		n.setLayer(&n.Layers[l], dense(layers[l]))
	}
	inputs := len(head.Weight) / n.Outputs
	for i, w := range head.Weight {
		n.Head(i / inputs)[i%inputs] = n.note(w)
	}
	n.mixProbe()
	return n
}

func (n *Net) setLayer(layer *Layer, from dense) {
	for j, bias := range from.Bias {
		column := layer.Panel(j / panel)[j%panel:]
		for i, w := range from.Weight[j*layer.Inputs:][:layer.Inputs] {
			column[i*panel] = n.note(w)
		}
		layer.Bias[j] = n.note(bias)
		slope := 0.0
		if from.Slope != nil {
			slope = from.Slope[j]
		}
		n.setGate(layer, j, slope)
	}
}

func (n *Net) setGate(layer *Layer, j int, slope float64) {
	gates, bit := &layer.Gates[j/panel], uint32(1)<<(j%panel)
	gates.Slope[j%panel] = n.note(slope)
	if slope != 1 {
		gates.Switching |= bit
	}
	if slope != 0 {
		gates.Leaky |= bit
	}
	layer.Gain = max(layer.Gain, slope*slope)
}

func (n *Net) note(v float64) float64 {
	if size := math.Abs(v); size != 0 && (size < 0x1p-200 || size > 0x1p200) {
		n.Wild = true
	}
	return v
}

// mixProbe weighs the outputs unevenly, since a classifier's rows often sum to zero.
func (n *Net) mixProbe() {
	if n.Outputs == 1 {
		return
	}
	clear(n.Probe)
	clear(n.Reach)
	for output := range n.Outputs {
		share := 1 + math.Mod(float64(output)*math.Phi, 1)
		for j, w := range n.Head(output) {
			n.Probe[j] = math.FMA(share, w, n.Probe[j])
			n.Reach[j] = math.FMA(share, math.Abs(w), n.Reach[j])
		}
	}
}

// Aligned returns n zero panels of kernel state that start on a cache line.
func Aligned[T kernel.Gates | kernel.Signals | kernel.Neurons](n int) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(&kernel.Aligned(n * int(unsafe.Sizeof(zero)) / 8)[0])), n)
}
