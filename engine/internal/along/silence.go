package along

import (
	"github.com/crease/crease/engine/network"
)

// silence watches the neurons that have no bias. One whose inputs are all dead
// is zero on a whole cell. It wakes or falls silent at another neuron's switch,
// and its own gate may change there, though that is no switch of its own.
type silence struct {
	layers []network.Layer
	// unbiased lists those neurons, per hidden layer after the first, and
	// heard counts the inputs that reach each with a weight.
	unbiased, heard [][]int
	// open says that a neuron's gate lets something through, and quiet that
	// it has nothing to let through.
	open, quiet [][]bool
}

func newSilence(net *network.Network) silence {
	s := silence{layers: net.Hidden()}
	total := 0
	for l, layer := range s.layers {
		var unbiased []int
		for j, bias := range layer.Bias {
			if bias == 0 && l > 0 {
				unbiased = append(unbiased, j)
			}
		}
		total += len(unbiased)
		s.unbiased, s.heard = append(s.unbiased, unbiased), append(s.heard, make([]int, len(unbiased)))
		s.open, s.quiet = append(s.open, make([]bool, layer.Width())), append(s.quiet, make([]bool, layer.Width()))
	}
	if total == 0 {
		return silence{}
	}
	return s
}

// start counts from the gates at the start of a segment, and layer 1's slopes.
// Any constant neuron of layer 1 is taken to be zero, which errs on the safe side.
func (s *silence) start(gates [][]float64, slopes []float64) {
	for l, layer := range s.layers {
		for j, gate := range gates[l] {
			s.open[l][j], s.quiet[l][j] = gate != 0, l == 0 && slopes[j] == 0
		}
		for n, j := range s.unbiased[l] {
			heard := 0
			for i, w := range layer.Row(j) {
				if w != 0 && s.open[l-1][i] && !s.quiet[l-1][i] {
					heard++
				}
			}
			s.heard[l][n], s.quiet[l][j] = heard, heard == 0
		}
	}
}

// broken takes the next switch, and reports whether it wakes or silences a
// neuron whose gate can change.
func (s *silence) broken(at Switch) bool {
	l, j := at.Layer-1, at.Neuron
	if s.layers == nil || s.layers[l].SlopeOf(j) != 0 {
		return false
	}
	s.open[l][j] = !s.open[l][j]
	return s.tell(l, j, s.open[l][j])
}

// tell passes on that neuron j of layer l has come alive, or died.
func (s *silence) tell(l, j int, alive bool) bool {
	if l++; l == len(s.layers) {
		return false
	}
	layer, step := s.layers[l], -1
	if alive {
		step = 1
	}
	inputs := layer.Inputs()
	for n, k := range s.unbiased[l] {
		if layer.Weight[k*inputs+j] == 0 {
			continue
		}
		s.heard[l][n] += step
		if quiet := s.heard[l][n] == 0; quiet != s.quiet[l][k] {
			s.quiet[l][k] = quiet
			if layer.SlopeOf(k) != 1 || s.tell(l, k, alive) {
				return true
			}
		}
	}
	return false
}
