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
			row, pattern := b.row(r, layer.Width()), found.pattern(r)
			for j, z := range row {
				if slope, bit := layer.SlopeOf(j), b.offsets[l]+j; z <= 0 {
					row[j] = z * slope
				} else if slope != 1 {
					pattern[bit/64] |= 1 << (bit % 64)
				}
			}
		}
	}
	b.multiply(rows, b.weights[len(b.weights)-1], b.net.Head().Bias)
}

// appendJacobians appends the Jacobian of each pattern, a row per output.
func (b *batch) appendJacobians(dst []float64, of *patterns) []float64 {
	outputs := b.net.Outputs()
	for first, total := 0, of.count()*outputs; first < total; first += b.rows {
		rows := min(b.rows, total-first)
		for r := range rows {
			copy(b.row(r, b.stride), b.net.Head().Row((first+r)%outputs))
		}
		for l, layer := range slices.Backward(b.net.Hidden()) {
			for r := range rows {
				row, pattern := b.row(r, layer.Width()), of.pattern((first+r)/outputs)
				for j := range row {
					if !isSet(pattern, b.offsets[l]+j) {
						row[j] *= layer.SlopeOf(j)
					}
				}
			}
			b.multiply(rows, b.weights[l], nil)
		}
		for r := range rows {
			dst = append(dst, b.row(r, b.net.Dim())...)
		}
	}
	return dst
}
