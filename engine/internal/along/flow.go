package along

import (
	"math"
	"slices"

	"github.com/crease/crease/kernel"
)

// matrix is a list of panels, each with kernel.Panel columns of every row, so
// that a product reads memory in order.
type matrix [][]float64

func padded(n int) int { return kernel.Panels(n) * kernel.Panel }

// newMatrix takes entry (i, j) from weights[i·rowStep + j·columnStep].
func newMatrix(weights []float64, rows, columns, rowStep, columnStep int) matrix {
	m := slices.Collect(slices.Chunk(kernel.Aligned(rows*padded(columns)), rows*kernel.Panel))
	for i := range rows {
		for j := range columns {
			m[j/kernel.Panel][i*kernel.Panel+j%kernel.Panel] = weights[i*rowStep+j*columnStep]
		}
	}
	return m
}

// A flow takes up to mostRows changes at a time, so that each weight that is
// loaded serves several; fewer if they would not fit in mostValues.
const (
	mostRows   = 8 * kernel.Tile
	mostValues = 1 << 16
)

// flow carries a vector through gated stages, and keeps it up to date as gates
// change: value[i+1] = (value[i] ⊙ gates[i]) · weights[i]. Slopes flow forward
// through a network and gradients backward, by the same rule.
type flow struct {
	kernels kernel.Set
	gates   [][]float64
	weights []matrix
	value   [][]float64

	// These hold a row of stride values for each change in hand: the jumps
	// that start at a stage, those that leave it, and their products.
	stride                int
	born, gated, products []float64
	jumps                 [][]float64
	live                  []uint64
}

// newFlow can also multiply a vector of the given number of inputs.
func newFlow(widths []int, gates [][]float64, weights []matrix, inputs int) flow {
	f := flow{kernels: kernel.Active(), gates: gates, weights: weights, stride: padded(slices.Max(widths))}
	rows := max(1, min(mostRows, mostValues/f.stride))
	f.born, f.gated, f.products = kernel.Aligned(rows*f.stride), kernel.Aligned(rows*f.stride), kernel.Aligned(rows*f.stride)
	f.jumps, f.live = make([][]float64, rows), make([]uint64, mostRows/kernel.Tile*words(max(f.stride, inputs)))
	for _, width := range widths {
		f.value = append(f.value, kernel.Aligned(padded(width))[:width])
	}
	return f
}

func words(bits int) int { return (bits + 63) / 64 }

func (f *flow) last() []float64 { return f.value[len(f.value)-1] }

// markLive sets the bit of each value that is not zero.
func markLive(live []uint64, x []float64) {
	for first := 0; first < len(x); first += 64 {
		var word uint64
		for k, v := range x[first:min(first+64, len(x))] {
			var bit uint64
			if math.Float64bits(v)<<1 != 0 {
				bit = 1
			}
			word |= bit << (k & 63)
		}
		live[first/64] |= word
	}
}

// multiply sets y = x·m + bias, summed as Network.Eval sums it. The capacity of
// y must hold a padded row.
func (f *flow) multiply(y, x []float64, m matrix, bias []float64) {
	clear(f.live[:words(len(x))])
	markLive(f.live, x)
	y = y[:len(m)*kernel.Panel]
	clear(y[copy(y, bias):])
	for n, panel := range m {
		f.kernels.Product(&kernel.Product{
			C: y[n*kernel.Panel:], A: x, AStep: 1, B: panel, BStride: kernel.Panel,
			Rows: 1, Depth: len(x), Live: f.live, Accumulate: true,
		})
	}
}

// fill computes every later stage from the first.
func (f *flow) fill() {
	for i, m := range f.weights {
		for k, gate := range f.gates[i] {
			f.gated[k] = f.value[i][k] * gate
		}
		f.multiply(f.value[i+1], f.gated[:len(f.gates[i])], m, nil)
	}
}

// carry takes a run of switches, no longer than f.jumps, through every stage but
// the last, and returns the jump that each makes there. That is nil for a switch
// of the last stage, which is left to the caller. flip changes a switch's gate,
// and returns how much it grew.
//
// A switch makes the next stage jump by a multiple of one row of weights. Only
// the stages beyond that need a product.
func (f *flow) carry(run []Switch, stageOf func(Switch) int, flip func(Switch) float64) [][]float64 {
	jumps := f.jumps[:len(run)]
	clear(jumps)
	for i, m := range f.weights {
		value, width := f.value[i], len(f.value[i+1])
		gates, liveStride, rows := f.gates[i][:len(value)], words(len(value)), 0
		for r, s := range run {
			if stageOf(s) == i {
				jumps[r] = f.born[r*f.stride:][:width]
				f.scaleRow(jumps[r], flip(s)*value[s.Neuron], m, s.Neuron)
				continue
			}
			if jumps[r] == nil {
				continue
			}
			gated, live := f.gated[rows*f.stride:][:len(value)], f.live[rows/kernel.Tile*liveStride:][:liveStride]
			for k, jump := range jumps[r][:len(value)] {
				value[k] += jump
				gated[k] = jump * gates[k]
			}
			if rows%kernel.Tile == 0 {
				clear(live)
			}
			markLive(live, gated)
			jumps[r] = f.products[rows*f.stride:][:width] // filled in below
			rows++
		}
		for n, panel := range m {
			f.kernels.Product(&kernel.Product{
				C: f.products[n*kernel.Panel:], CStride: f.stride, A: f.gated, AStride: f.stride, AStep: 1, B: panel, BStride: kernel.Panel,
				Rows: rows, Depth: len(value), Live: f.live, LiveStride: liveStride,
			})
		}
	}
	return jumps
}

// scaleRow sets y to size times row j of m.
func (f *flow) scaleRow(y []float64, size float64, m matrix, j int) {
	if len(y) < kernel.Panel/2 { // too few to be worth a call, as in most heads
		for k := range y {
			y[k] = size * m[0][j*kernel.Panel+k]
		}
		return
	}
	factor := [1]float64{size}
	for n, panel := range m {
		f.kernels.Product(&kernel.Product{C: y[n*kernel.Panel : cap(y)], A: factor[:], B: panel[j*kernel.Panel:], Rows: 1, Depth: 1})
	}
}

// land adds a jump to the last stage.
func (f *flow) land(jump []float64) {
	value := f.last()[:len(jump)]
	for k, v := range jump {
		value[k] += v
	}
}
