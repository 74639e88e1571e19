package walk

import (
	"math"

	"github.com/crease/crease/kernel"
)

// findKinks fills Invisible. It returns false if a jump at the head is neither
// clearly non-zero nor certainly zero.
func (w *Walker) findKinks() bool {
	last := len(w.net.Layers) - 1
	own, reach := int64(w.net.Layers[last].First), w.net.Reach
	breakpoints := w.Breakpoints()
	inherited := len(breakpoints) - w.crossings.Count
	bound := 0.0
	if inherited > 0 {
		bound = kernel.Margin * headSize(reach, w.in)
	}

	// Nearly always every breakpoint is clearly a kink.
	allClear := true
	for row := range inherited {
		if !w.probeSees(row, bound) {
			allClear = false
		}
	}
	for _, place := range w.crossings.Places[:w.crossings.Count] {
		if reach[place.Neuron] == 0 {
			allClear = false
		}
	}
	if allClear {
		return true
	}

	w.follower.begin(w)
	row := 0
	for k, step := range breakpoints {
		l, j := w.Neuron(step.Origin)
		w.follower.flip(l, j)
		kink := step.Origin >= own && reach[j] != 0
		if step.Origin < own {
			if kink = w.probeSees(row, bound); !kink {
				var certain bool
				if kink, certain = w.follower.follow(w, l, j); !certain {
					return false
				}
			}
			row++
		}
		if !kink {
			w.Invisible = append(w.Invisible, k)
		}
	}
	return true
}

// probeSees says whether the square of the probe's jump at an inherited
// breakpoint exceeds bound.
func (w *Walker) probeSees(row int, bound float64) bool {
	s := (*[kernel.ProbeLanes]float64)(w.jumps.values[row*kernel.ProbeLanes:])
	jump := ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]))
	return jump*jump > bound
}

// headSize is Σ weight²·Size over the last layer's outputs.
func headSize(weights []float64, signals []kernel.Signals) float64 {
	var s0, s1, s2, s3 float64
	for p := range signals {
		w, size := (*[panel]float64)(weights[p*panel:]), &signals[p].Size
		for j := 0; j <= panel-4; j += 4 {
			s0 += float64(w[j] * w[j] * size[j])
			s1 += float64(w[j+1] * w[j+1] * size[j+1])
			s2 += float64(w[j+2] * w[j+2] * size[j+2])
			s3 += float64(w[j+3] * w[j+3] * size[j+3])
		}
	}
	if total := (s0 + s1) + (s2 + s3); total > 0 {
		return total
	}
	return math.Inf(1)
}

// Neuron splits a hidden neuron's number into its layer and its place there.
func (w *Walker) Neuron(origin int64) (l, j int) {
	layers := w.net.Layers
	for high := len(layers); high-l > 1; {
		if middle := (l + high) / 2; int64(layers[middle].First) <= origin {
			l = middle
		} else {
			high = middle
		}
	}
	return l, int(origin) - layers[l].First
}
