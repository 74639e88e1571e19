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
	jump := w.probeJump(row)
	return jump*jump > bound
}

func (w *Walker) probeJump(row int) float64 {
	s := (*[kernel.ProbeLanes]float64)(w.jumps.values[row*kernel.ProbeLanes:])
	return ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]))
}

// headSize is Σ weight²·Size over the last layer's outputs.
func headSize(weights []float64, signals []kernel.Signals) float64 {
	total := 0.0
	for p := range signals {
		total += weighedSquares(weights[p*panel:][:panel], signals[p].Size[:])
	}
	if total > 0 {
		return total
	}
	return math.Inf(1)
}

// weighedSquares is Σ x²·weight, over a multiple of four terms.
func weighedSquares(x, weights []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4 && len(weights) >= 4; x, weights = x[4:], weights[4:] {
		s0 += float64(x[0] * x[0] * weights[0])
		s1 += float64(x[1] * x[1] * weights[1])
		s2 += float64(x[2] * x[2] * weights[2])
		s3 += float64(x[3] * x[3] * weights[3])
	}
	return (s0 + s1) + (s2 + s3)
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
