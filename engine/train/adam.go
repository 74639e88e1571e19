package train

import (
	"math"

	"github.com/crease/crease/kernel"
)

// The constants of Adam (Kingma and Ba, 2015).
const (
	meanDecay   = 0.9
	squareDecay = 0.999
	epsilon     = 1e-8
)

// The moments of a dead neuron decay for ever. Every flushEvery steps, those
// below negligible become 0, before they can become slow subnormal numbers.
const (
	flushEvery = 1024
	negligible = 1e-250
)

// adam is the part of the optimiser's state that all parameters share.
type adam struct {
	set   kernel.Set
	rate  float64
	steps int
	// The decays to the power of steps: the share of each moment that is still its starting 0.
	meanLeft, squareLeft float64
}

func newAdam(set kernel.Set, rate float64) adam {
	return adam{set: set, rate: rate, meanLeft: 1, squareLeft: 1}
}

// advance starts the next step.
func (a *adam) advance() {
	a.steps++
	a.meanLeft *= meanDecay
	a.squareLeft *= squareDecay
}

// update moves a piece by −rate · m̂ / (√v̂ + ε), with the corrections that make
// m̂ and v̂ moved into the rate and ε. Its padding has no gradient, and stays 0.
func (a *adam) update(p *piece) {
	root := math.Sqrt(1 - a.squareLeft)
	a.set.Adam(&kernel.Adam{
		Value: p.value, Mean: p.mean, Square: p.square, Gradient: p.gradient,
		MeanGain: 1 - meanDecay, SquareGain: 1 - squareDecay,
		Rate: a.rate * root / (1 - a.meanLeft), Epsilon: epsilon * root,
	})
	if a.steps%flushEvery == 0 {
		flush(p.mean)
		flush(p.square)
	}
}

func flush(moments []float64) {
	for i, v := range moments {
		if math.Abs(v) < negligible {
			moments[i] = 0
		}
	}
}
