package along

import "github.com/crease/crease/kernel"

// matrix holds rows that are padded for the product kernel.
type matrix struct {
	stride int
	values []float64
}

func padded(n int) int { return kernel.Panels(n) * kernel.Panel }

// newMatrix takes entry (i, j) from weights[i·rowStep + j·columnStep].
func newMatrix(weights []float64, rows, columns, rowStep, columnStep int) matrix {
	m := matrix{padded(columns), kernel.Aligned(rows * padded(columns))}
	for i := range rows {
		for j := range columns {
			m.values[i*m.stride+j] = weights[i*rowStep+j*columnStep]
		}
	}
	return m
}

func (m matrix) row(i int) []float64 { return m.values[i*m.stride:][:m.stride] }

// flow carries a vector through gated stages, and keeps it up to date as gates
// change: value[i+1] = (value[i] ⊙ gates[i]) · weights[i]. Slopes flow forward
// through a network and gradients backward, by the same rule.
type flow struct {
	kernels kernel.Set
	gates   [][]float64
	weights []matrix
	value   [][]float64

	jump, gated []float64
	live        []uint64
}

func newFlow(widths []int, gates [][]float64, weights []matrix, widest int) flow {
	f := flow{
		kernels: kernel.Active(), gates: gates, weights: weights,
		jump: kernel.Aligned(widest), gated: kernel.Aligned(widest), live: make([]uint64, (widest+63)/64),
	}
	for _, width := range widths {
		f.value = append(f.value, kernel.Aligned(padded(width))[:width])
	}
	return f
}

func (f *flow) last() []float64 { return f.value[len(f.value)-1] }

// multiply sets y = x·m + bias, summed as Network.Eval sums it. The capacity of
// y must hold a padded row.
func (f *flow) multiply(y, x []float64, m matrix, bias []float64) {
	clear(f.live)
	for k, v := range x {
		var bit uint64
		if v != 0 {
			bit = 1
		}
		f.live[k/64] |= bit << (k % 64)
	}
	y = y[:m.stride]
	clear(y[copy(y, bias):])
	for at := 0; at < m.stride; at += kernel.Panel {
		f.kernels.Product(&kernel.Product{
			C: y[at:], A: x, AStep: 1, B: m.values[at:], BStride: m.stride,
			Rows: 1, Depth: len(x), Live: f.live, Accumulate: true,
		})
	}
}

// pass sets y to what x, at stage i, sends to the next stage. They may be the same.
func (f *flow) pass(y, x []float64, i int) {
	gated := f.gated[:len(f.gates[i])]
	for k, gate := range f.gates[i] {
		gated[k] = x[k] * gate
	}
	f.multiply(y, gated, f.weights[i], nil)
}

// fill computes every later stage from the first.
func (f *flow) fill() {
	for i := range f.weights {
		f.pass(f.value[i+1], f.value[i], i)
	}
}

// change accounts for gate j of stage i having grown by delta. The next stage
// jumps by a multiple of one row, and only those beyond it need a product. It
// returns the last stage's jump, or nil if stage i is the last.
func (f *flow) change(i, j int, delta float64) []float64 {
	if i == len(f.weights) {
		return nil
	}
	size := delta * f.value[i][j]
	value := f.value[i+1]
	jump := f.jump[:len(value)]
	for k, w := range f.weights[i].row(j)[:len(value)] {
		jump[k] = float64(size * w)
		value[k] += jump[k]
	}
	for i++; i < len(f.weights); i++ {
		f.pass(f.jump, f.jump, i)
		value = f.value[i+1]
		jump = f.jump[:len(value)]
		for k, v := range jump {
			value[k] += v
		}
	}
	return jump
}
