package walk

import (
	"math"

	"github.com/crease/crease/kernel"
)

// leastKink is what the square of the probe's jump at an inherited breakpoint
// must exceed to be clearly non-zero.
func (w *Walker) leastKink() float64 {
	if len(w.steps) == 2 {
		return 0 // none is inherited
	}
	return kernel.Margin * headSize(w.net.Reach, w.in)
}

// allKinks says whether every breakpoint is clearly a kink, as it nearly always
// is. The last layer's crossings have not been merged yet.
func (w *Walker) allKinks(bound float64) bool {
	for sums := w.jumps.values[:(len(w.steps)-2)*kernel.ProbeLanes]; len(sums) >= kernel.ProbeLanes; sums = sums[kernel.ProbeLanes:] {
		if jump := addLanes(sums); !(jump*jump > bound) {
			return false
		}
	}
	reach := w.net.Reach
	for _, place := range w.crossings.Places[:w.crossings.Count] {
		if reach[place.Neuron] == 0 {
			return false
		}
	}
	return true
}

// findInvisible fills Invisible. It returns false if a jump at the head is
// neither clearly non-zero nor certainly zero.
func (w *Walker) findInvisible(bound float64) bool {
	own, reach := int64(w.net.Layers[len(w.net.Layers)-1].First), w.net.Reach
	w.follower.begin(w)
	row := 0
	for k, step := range w.Breakpoints() {
		l, j := w.Neuron(step.Origin)
		w.follower.flip(l, j)
		kink := step.Origin >= own && reach[j] != 0
		if step.Origin < own {
			jump := w.probeJump(row)
			if kink = jump*jump > bound; !kink {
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

// probeJump is the probe's jump at an inherited breakpoint.
func (w *Walker) probeJump(row int) float64 { return addLanes(w.jumps.values[row*kernel.ProbeLanes:]) }

func addLanes(sums []float64) float64 {
	s := (*[kernel.ProbeLanes]float64)(sums)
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
