package packed

import (
	"math"
	"math/bits"

	"github.com/crease/crease/kernel"
)

// Law is a resolved network.Law, which cannot be imported from here.
type Law struct {
	// Sizes lists the inputs, the hidden widths and the outputs.
	Sizes              []int
	Init               string
	WeightVar, BiasVar []float64
	Slope              float64
}

// scales gives the deviations, or uniform bounds, of layer l. The head is the last.
func (law Law) scales(l int) (weight, bias float32) {
	root := func(variance float64) float32 { return float32(math.Sqrt(variance)) }
	inputs := float64(law.Sizes[l])
	switch {
	case law.Init == "torch":
		return root(1 / inputs), root(1 / inputs)
	case l == len(law.Sizes)-2:
		return root(1 / inputs), 0
	case law.Init == "unit" && l == 0:
		return root(law.WeightVar[l]), root(law.BiasVar[l])
	}
	return root(law.WeightVar[l] / inputs), root(law.BiasVar[l])
}

// Random is one network of a seed at a time. Beyond layer 1, the weights out of
// a neuron are drawn only once it is seen to be on: a third never are.
type Random struct {
	*Net
	set      kernel.Set
	seed     uint64
	stream   kernel.Stream
	draw     kernel.Draw
	always   []kernel.Row // layer 1, the biases and the head
	scale    []float32    // of each layer's weights
	drawn    []uint32     // a mask for each panel of inputs of each layer
	drawnAt  []int        // where a layer's masks start
	pending  []kernel.Row
	complete bool

	// segments counts those of this network that have reached layer 1. fleeting says
	// that the layer in hand is not being kept, and dropped that some layer was not.
	segments          int
	fleeting, dropped bool
}

// A layer with this many weights would push the rest out of the cache.
const manyWeights = 1 << 16

// NewRandom prepares the networks of a seed. Select one before use.
func NewRandom(law Law, seed uint64) *Random {
	r := &Random{Net: newNet(law.Sizes), set: kernel.Active(), seed: seed}
	r.draw = kernel.Draw{Stream: &r.stream, Uniform: law.Init == "torch"}
	need := func(first, count int, scale float32) {
		for i := 0; i < count && scale != 0; i++ {
			r.always = append(r.always, kernel.Row{Index: uint32(first + i), Scale: scale})
		}
	}
	masks := 0
	for l := range r.Layers {
		layer := &r.Layers[l]
		weight, bias := law.scales(l)
		if l == 0 {
			need(0, layer.biasRow, weight)
		}
		need(layer.biasRow, len(layer.Gates), bias)
		for j := range layer.Width {
			r.setGate(layer, j, law.Slope)
		}
		r.scale, r.drawnAt = append(r.scale, weight), append(r.drawnAt, masks)
		masks += kernel.Panels(layer.Inputs)
	}
	r.drawn = make([]uint32, masks)
	weight, bias := law.scales(len(r.Layers))
	headRows := r.Outputs * r.headSize / panel
	need(r.headRow, headRows, weight)
	need(r.headRow+headRows, kernel.Panels(r.Outputs), bias)
	r.always = wholeBatches(r.always)
	return r
}

// Select moves to network index.
func (r *Random) Select(index uint64) {
	kernel.SetStream(&r.stream, r.seed, index)
	r.draw.Out, r.draw.Rows, r.draw.Base = r.arena, r.always, 0
	r.set.Draw(&r.draw)
	if width := r.Layers[len(r.Layers)-1].Width; width < r.headSize {
		for output := range r.Outputs {
			clear(r.Head(output)[width:])
		}
	}
	r.mixProbe()
	clear(r.drawn)
	r.complete, r.segments, r.dropped = false, 0, false
}

// Plan notes the live inputs of layer l whose weights are still to be drawn.
// DrawPanel must follow, for every panel of the layer.
//
// inTurn says that each panel is done with before the next is drawn. Most networks
// meet just one segment, so on the first a big layer's panels then share one place.
func (r *Random) Plan(l int, inputs []kernel.Signals, inTurn bool) {
	if l == 0 {
		r.segments++
	}
	rows, lacking := r.pending[:0], l > 0 && !r.complete
	r.fleeting = lacking && inTurn && r.segments == 1 && len(r.Layers[l].Weights) >= manyWeights
	if lacking {
		drawn, scale := r.drawn[r.drawnAt[l]:], r.scale[l]
		for p := range inputs {
			for live := inputs[p].Live &^ drawn[p]; live != 0; live &= live - 1 {
				rows = append(rows, kernel.Row{Index: uint32(p*panel + bits.TrailingZeros32(live)), Scale: scale})
			}
			if !r.fleeting {
				drawn[p] |= inputs[p].Live
			}
		}
	}
	r.pending, r.dropped = wholeBatches(rows), r.dropped || r.fleeting
}

// DrawPanel draws the planned weights of panel p of layer l, and returns the
// panel. Drawing it just before its use finds it still in cache.
func (r *Random) DrawPanel(l, p int) []float64 {
	layer, place := &r.Layers[l], p
	if r.fleeting {
		place = 0
	}
	r.draw.Out, r.draw.Rows, r.draw.Base = layer.Panel(place), r.pending, layer.weightRow+p*layer.Inputs
	r.set.Draw(&r.draw)
	return r.draw.Out
}

// Restore puts every weight that has been drawn in its own place.
func (r *Random) Restore() {
	if r.dropped {
		r.Complete()
	}
}

// Complete draws every weight.
func (r *Random) Complete() {
	r.fleeting = false
	for l := 1; l < len(r.Layers) && !r.complete; l++ {
		r.pending = r.pending[:0]
		for i := range r.Layers[l].Inputs {
			r.pending = append(r.pending, kernel.Row{Index: uint32(i), Scale: r.scale[l]})
		}
		r.pending = wholeBatches(r.pending)
		for p := range r.Layers[l].Gates {
			r.DrawPanel(l, p)
		}
	}
	r.complete = true
}

func wholeBatches(rows []kernel.Row) []kernel.Row {
	for len(rows)%kernel.DrawBatch != 0 {
		rows = append(rows, rows[len(rows)-1])
	}
	return rows
}
