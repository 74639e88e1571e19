package walk

import (
	"context"

	"github.com/crease/crease/engine/internal/packed"
	"github.com/crease/crease/kernel"
)

// A layer takes its breakpoints in chunks, so that a panel's products are
// scanned while they are still in the first-level cache.
const (
	chunkSteps = 96
	chunkRows  = 8 * kernel.Tile // of jumps that need a product
)

// crossLayer walks layer l over the breakpoints so far, and lists its crossings.
func (w *Walker) crossLayer(ctx context.Context, l, limit int) bool {
	layer, last := &w.net.Layers[l], l == len(w.net.Layers)-1
	if !w.nextJumps.prepare(len(w.steps), len(layer.Gates), last) {
		return false
	}
	w.out = w.out[:len(layer.Gates)]
	w.crossings.Count = 0
	if w.random != nil {
		w.random.Plan(l, w.in)
	}
	w.start.In = w.in
	w.scan.Spread, w.scan.Gain, w.scan.JumpStride = spread(layer), layer.Gain, w.nextJumps.stride
	w.scan.FirstOrigin = int64(w.net.Layers[max(l-1, 0)].First)
	w.steps[len(w.steps)-1] = kernel.Step{T: 1, Origin: w.scan.FirstOrigin} // any row, taken 0 times
	limit -= len(w.steps) - 2

	for first, row := 0, 0; first < len(w.steps)-1; {
		if first > 0 && ctx.Err() != nil {
			return false
		}
		steps, rows := w.nextChunk(l, first)
		w.planProduct(l, row, rows)
		w.scan.Steps, w.scan.FirstCell = w.steps[first:first+steps+1], int32(first)
		for p := range layer.Gates {
			if first == 0 {
				w.startPanel(l, p)
			}
			w.scanPanel(layer, p, first, last)
		}
		if w.crossings.Count > limit {
			return false
		}
		first, row = first+steps, row+rows
	}
	for p := range layer.Gates {
		if w.neurons[p].Doubtful != 0 {
			return false
		}
	}
	return true
}

// spread turns a sum of squares into a bound on the square of a sum over the layer.
func spread(layer *packed.Layer) float64 { return float64(layer.Width) * layer.Gain }

// nextChunk says how many steps after first to take, and how many of those come
// from before the previous layer, and so need a product.
func (w *Walker) nextChunk(l, first int) (steps, rows int) {
	chunk := w.steps[first+1 : min(first+1+chunkSteps, len(w.steps))]
	if l < 2 {
		return len(chunk), 0
	}
	fresh := w.scan.FirstOrigin
	for k := range chunk {
		if rows += int(uint64(chunk[k].Origin-fresh) >> 63); rows > chunkRows {
			return k, chunkRows
		}
	}
	return len(chunk), rows
}

func (w *Walker) planProduct(l, first, rows int) {
	p := &w.product
	if p.Rows = rows; rows > 0 {
		p.A, p.AStride, p.Depth = w.jumps.values[first*w.jumps.stride:], w.jumps.stride, w.net.Layers[l].Inputs
		p.Live, p.LiveStride = w.jumps.liveMasks(first, rows, w.net.Layers[l-1].Gates, w.in)
	}
}

func (w *Walker) startPanel(l, p int) {
	if w.random != nil && l > 0 {
		w.random.DrawPanel(l, p)
	}
	layer, s := &w.net.Layers[l], &w.start
	s.Neurons, s.Gates, s.Out = &w.neurons[p], &layer.Gates[p], &w.out[p]
	s.Weights, s.Bias = layer.Panel(p), (*[panel]float64)(layer.Bias[p*panel:])
	w.set.Start(s)
	w.startOn[l][p] = s.Neurons.On
}

func (w *Walker) scanPanel(layer *packed.Layer, p, first int, last bool) {
	s, jumps := &w.scan, &w.nextJumps
	s.Weights = layer.Panel(p)
	if w.product.Rows > 0 {
		w.product.B = s.Weights
		w.set.Product(&w.product)
	}
	s.Neurons, s.Gates, s.Out, s.FirstNeuron = &w.neurons[p], &layer.Gates[p], &w.out[p], int32(p*panel)
	s.Signs = jumps.signs[p*jumps.steps+first:]
	if last {
		s.Probe, s.Jumps = (*[panel]float64)(w.net.Probe[p*panel:]), jumps.values[first*jumps.stride:]
	} else {
		s.Probe, s.Jumps = nil, jumps.values[first*jumps.stride+p*panel:]
	}
	if room := w.crossings.Count + len(s.Steps)*panel; room > w.crossings.Stride {
		growCrossings(&w.crossings, room)
	}
	w.set.Scan(s)
}

func growCrossings(c *kernel.Crossings, room int) {
	// Columns that are nine cache lines off a page apart do not evict each other.
	stride := (2*room+511)&^511 + 72
	grown := kernel.Crossings{
		Columns: kernel.Aligned(kernel.Columns * stride), Places: make([]kernel.Place, stride), Keys: make([]int32, stride),
		Stride: stride, Count: c.Count,
	}
	for column := range kernel.Columns {
		copy(grown.Columns[column*stride:], c.Columns[column*c.Stride:][:c.Count])
	}
	copy(grown.Places, c.Places)
	*c = grown
}
