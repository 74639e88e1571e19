package train

import (
	"slices"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/kernel"
)

const panel = kernel.Panel

// A row of activations starts with a lead, whose last value is 1: the input
// that the bias weighs. The lead also keeps strides off powers of two, at which
// rows would compete for the same cache sets.
const lead = kernel.GateStep

func stride(width int) int { return lead + kernel.Panels(width)*panel }

// layer holds the weights twice, as each pass needs its own index contiguous.
type layer struct {
	inputs, width int
	// forward is [panel of neurons][bias, then each input][neuron].
	forward []float64
	// weights has a piece per panel of inputs, as [neuron][input]: the layout of
	// the backward pass and of the gradient.
	weights []*piece
	// slope has the layout of a row of activations.
	slope []float64
	leaky bool // the network gave slopes
}

// piece is a panel of parameters with its optimiser state. It is the unit of
// work when gradients are summed and applied.
type piece struct {
	layer int
	bias  bool
	// first and columns are the inputs that it covers, or for biases the neurons.
	first, columns                int
	value, gradient, mean, square []float64
}

func newPiece(layer, first, total int, value []float64) *piece {
	n := len(value)
	return &piece{
		layer: layer, first: first, columns: min(panel, total-first),
		value: value, gradient: kernel.Aligned(n), mean: kernel.Aligned(n), square: kernel.Aligned(n),
	}
}

// layOut copies layer number index, and returns all of its pieces.
func layOut(index int, from network.Layer) (*layer, []*piece) {
	l := &layer{inputs: from.Inputs(), width: from.Width(), slope: kernel.Aligned(stride(from.Width())), leaky: from.Slope != nil}
	l.forward = kernel.Aligned(kernel.Panels(l.width) * panel * (1 + l.inputs))
	copy(l.slope[lead:], from.Slope)
	for first := 0; first < l.inputs; first += panel {
		p := newPiece(index, first, l.inputs, kernel.Aligned(l.width*panel))
		for j := range l.width {
			copy(p.value[j*panel:], from.Row(j)[first:first+p.columns])
		}
		l.mirror(p)
		l.weights = append(l.weights, p)
	}
	pieces := slices.Clone(l.weights)
	for first := 0; first < l.width; first += panel {
		p := newPiece(index, first, l.width, l.neuron(first)[:panel])
		p.bias = true
		copy(p.value, from.Bias[first:])
		pieces = append(pieces, p)
	}
	return l, pieces
}

// neuron returns forward from neuron j's bias on. Its weights follow, a panel apart.
func (l *layer) neuron(j int) []float64 {
	return l.forward[j/panel*panel*(1+l.inputs)+j%panel:]
}

// mirror copies a piece of weights into forward.
func (l *layer) mirror(p *piece) {
	for j := range l.width {
		column := l.neuron(j)[(1+p.first)*panel:]
		for i, w := range p.value[j*panel:][:p.columns] {
			column[i*panel] = w
		}
	}
}

func (l *layer) export() network.Layer {
	to := network.Layer{Weight: make([]float64, 0, l.width*l.inputs), Bias: make([]float64, l.width)}
	for j := range l.width {
		to.Bias[j] = l.neuron(j)[0]
		for _, p := range l.weights {
			to.Weight = append(to.Weight, p.value[j*panel:][:p.columns]...)
		}
	}
	if l.leaky {
		to.Slope = slices.Clone(l.slope[lead:][:l.width])
	}
	return to
}
