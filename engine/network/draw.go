package network

import (
	"slices"

	"github.com/crease/crease/engine/internal/packed"
)

// Draw returns network index of a seed: the one that a sweep of this law counts
// under that index. It depends on nothing else, in this release or a later one.
// Every weight and bias is a float32.
func (l Law) Draw(seed, index uint64) (*Network, error) {
	if err := l.Check(); err != nil {
		return nil, err
	}
	l, _ = l.Resolve() // Check has resolved it once
	sizes := l.sizes()
	random := packed.NewRandom(packed.Law{Sizes: sizes, Init: string(l.Init), WeightVar: l.WeightVar, BiasVar: l.BiasVar, Slope: l.Slope}, seed)
	random.Select(index)
	random.Complete()

	net := &Network{Layers: make([]Layer, len(sizes)-1)}
	for k := range random.Layers {
		from := &random.Layers[k]
		layer := Layer{Weight: make([]float64, from.Width*from.Inputs), Bias: slices.Clone(from.Bias[:from.Width])}
		for j := range from.Width {
			row := layer.Row(j)
			for i := range row {
				row[i] = from.Weight(i, j)
			}
		}
		if l.Slope != 0 {
			layer.Slope = slices.Repeat([]float64{l.Slope}, from.Width)
		}
		net.Layers[k] = layer
	}
	head := &net.Layers[len(l.Widths)]
	head.Bias = slices.Clone(random.HeadBias[:l.Outputs])
	for output := range l.Outputs {
		head.Weight = append(head.Weight, random.Head(output)[:sizes[len(l.Widths)]]...)
	}
	return net, nil
}
