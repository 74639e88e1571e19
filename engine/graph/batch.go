package graph

import (
	"slices"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/kernel"
)

// Batches hold up to batchRows rows, or as many as fit in batchValues.
const (
	batchRows   = 16 * kernel.Tile
	batchValues = 1 << 17
)

// matrix is laid out for the product kernel: panel after panel of columns,
// each with its rows one after another.
type matrix struct {
	rows   int
	values []float64
}

func newMatrix(rows, columns int, at func(row, column int) float64) matrix {
	m := matrix{rows, kernel.Aligned(rows * kernel.Panels(columns) * kernel.Panel)}
	for j := range columns {
		for i := range rows {
			m.values[(j/kernel.Panel*rows+i)*kernel.Panel+j%kernel.Panel] = at(i, j)
		}
	}
	return m
}

// batch takes several rows at once through a network, in either direction.
type batch struct {
	net *network.Network
	layout
	kernels kernel.Set
	// A row is stride values long, which holds the widest layer.
	rows, stride int
	now, next    []float64
	// weights are the layers', for the direction in use.
	weights []matrix
	gates   [][]gate
}

// gate is a neuron's factor when it is off and on. Signs are unpredictable, so
// indexing by them is several times faster than branching.
type gate struct {
	factor [2]float64
	// switches is 1, or 0 for a pass-through unit.
	switches uint64
}

// newBatch returns a batch without buffers: each goroutine takes a clone.
func newBatch(net *network.Network, backward bool) batch {
	b := batch{net: net, layout: newLayout(net), kernels: kernel.Active()}
	b.stride = kernel.Panels(slices.Max(append(net.Widths(), net.Dim(), net.Outputs()))) * kernel.Panel
	b.rows = max(1, min(batchRows, batchValues/b.stride))
	for _, layer := range net.Layers {
		inputs := layer.Inputs()
		if backward {
			b.weights = append(b.weights, newMatrix(layer.Width(), inputs, func(j, i int) float64 { return layer.Weight[j*inputs+i] }))
		} else {
			b.weights = append(b.weights, newMatrix(inputs, layer.Width(), func(i, j int) float64 { return layer.Weight[j*inputs+i] }))
		}
	}
	for _, layer := range net.Hidden() {
		gates := make([]gate, layer.Width())
		for j := range gates {
			if gates[j].factor = [2]float64{layer.SlopeOf(j), 1}; layer.SlopeOf(j) != 1 {
				gates[j].switches = 1
			}
		}
		b.gates = append(b.gates, gates)
	}
	return b
}

// clones returns a function that gives each worker its own batch.
func (b batch) clones(workers int) func(worker int) *batch {
	all := slices.Repeat([]batch{b}, workers)
	return func(worker int) *batch {
		own := &all[worker]
		if own.now == nil {
			own.now, own.next = kernel.Aligned(b.rows*b.stride), kernel.Aligned(b.rows*b.stride)
		}
		return own
	}
}

func (b *batch) row(r, length int) []float64 { return b.now[r*b.stride:][:length] }

// multiply replaces each row x by x·m + bias, summed as Network.Eval sums it.
func (b *batch) multiply(rows int, m matrix, bias []float64) {
	for r := range rows {
		row := b.next[r*b.stride:][:b.stride]
		clear(row[copy(row, bias):])
	}
	size := m.rows * kernel.Panel
	for panel := range len(m.values) / size {
		b.kernels.Product(&kernel.Product{
			C: b.next[panel*kernel.Panel:], CStride: b.stride,
			A: b.now, AStride: b.stride, AStep: 1,
			B: m.values[panel*size:], BStride: kernel.Panel,
			Rows: rows, Depth: m.rows, Accumulate: true,
		})
	}
	b.now, b.next = b.next, b.now
}

// forward replaces the rows, which hold points, by their outputs, and sets
// the bits of their patterns.
func (b *batch) forward(found *patterns) {
	rows := found.count()
	for l, layer := range b.net.Hidden() {
		b.multiply(rows, b.weights[l], layer.Bias)
		for r := range rows {
			activate(b.row(r, layer.Width()), b.gates[l], found.pattern(r), uint(b.offsets[l]))
		}
	}
	b.multiply(rows, b.weights[len(b.weights)-1], b.net.Head().Bias)
}

// activate gates a layer's values by their signs, and records those in the
// pattern from a bit on.
func activate(row []float64, gates []gate, pattern []uint64, bit uint) {
	for j, z := range row {
		var on uint64
		if z > 0 {
			on = 1
		}
		row[j] = z * gates[j].factor[on]
		pattern[bit/64] |= on & gates[j].switches << (bit % 64)
		bit++
	}
}

// applyGates gates a layer's values as the pattern says, from a bit on.
func applyGates(row []float64, gates []gate, pattern []uint64, bit uint) {
	for j := range row {
		row[j] *= gates[j].factor[pattern[bit/64]>>(bit%64)&1]
		bit++
	}
}

// appendJacobians appends the Jacobian of each pattern, a row per output.
func (b *batch) appendJacobians(dst []float64, of *patterns) []float64 {
	outputs := b.net.Outputs()
	for first, total := 0, of.count()*outputs; first < total; first += b.rows {
		rows := min(b.rows, total-first)
		for r := range rows {
			copy(b.row(r, b.stride), b.net.Head().Row((first+r)%outputs))
		}
		for l := len(b.gates) - 1; l >= 0; l-- {
			for r := range rows {
				applyGates(b.row(r, len(b.gates[l])), b.gates[l], of.pattern((first+r)/outputs), uint(b.offsets[l]))
			}
			b.multiply(rows, b.weights[l], nil)
		}
		for r := range rows {
			dst = append(dst, b.row(r, b.net.Dim())...)
		}
	}
	return dst
}
