package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/kernel"
)

// philoxAnswers are published with Philox4x32-10.
var philoxAnswers = []struct {
	counter [4]uint32
	key     [2]uint32
	block   [4]uint32
}{
	{block: [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
	{
		[4]uint32{math.MaxUint32, math.MaxUint32, math.MaxUint32, math.MaxUint32}, [2]uint32{math.MaxUint32, math.MaxUint32},
		[4]uint32{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
	},
}

// The first layer that is sampled has this many inputs and neurons.
const drawnInputs, drawnWidth = 256, 128

// expectation is a function of two independent values, with its mean and variance.
type expectation struct {
	name           string
	of             func(x, y float64) float64
	mean, variance float64
}

func tail(deviations float64) expectation {
	p := math.Erfc(deviations / math.Sqrt2)
	return expectation{fmt.Sprint("the share beyond ", deviations, " deviations"), func(x, _ float64) float64 {
		if math.Abs(x) > deviations {
			return 1
		}
		return 0
	}, p, p * (1 - p)}
}

var (
	normalMoments = []expectation{
		{"the mean", func(x, _ float64) float64 { return x }, 0, 1},
		{"the variance", func(x, _ float64) float64 { return x * x }, 1, 2},
		{"the third moment", func(x, _ float64) float64 { return x * x * x }, 0, 15},
		{"the fourth moment", func(x, _ float64) float64 { return x * x * x * x }, 3, 96},
	}
	uniformMoments = []expectation{ // on ±1
		{"the mean", func(x, _ float64) float64 { return x }, 0, 1.0 / 3},
		{"the variance", func(x, _ float64) float64 { return x * x }, 1.0 / 3, 4.0 / 45},
	}
	normalTails  = []expectation{tail(1), tail(2), tail(3)}
	correlations = []expectation{
		{"the correlation", func(x, y float64) float64 { return x * y }, 0, 1},
		{"the correlation of squares", func(x, y float64) float64 { return (x*x - 1) * (y*y - 1) }, 0, 4},
	}
)

// observeMeans pairs each value with the one lag before it.
func (r *Row) observeMeans(values []float64, lag int, expectations []expectation) {
	n := float64(len(values) - lag)
	for _, e := range expectations {
		sum := 0.0
		for i, x := range values[lag:] {
			sum += e.of(x, values[i])
		}
		name := e.name
		if lag > 0 {
			name = fmt.Sprint(name, " at lag ", lag)
		}
		r.observe(name, (sum/n-e.mean)/math.Sqrt(e.variance/n))
	}
}

func (s *session) generator(ctx context.Context) error {
	known := s.row("Philox4x32-10", "known answers", "block", wrong, 0)
	for _, answer := range philoxAnswers {
		known.count(kernel.Generic, 1)
		if got := kernel.Philox(answer.counter, answer.key); got != answer.block {
			known.Worst++
			known.fail("counter %x gives %x, not %x", answer.counter, got, answer.block)
		}
	}
	same := s.row("drawn networks", "the twin's", "network", wrong, 0)
	normals, err := s.drawWeights(ctx, network.Unit, 1, same)
	if err != nil {
		return err
	}
	uniforms, err := s.drawWeights(ctx, network.Torch, math.Sqrt(drawnInputs), same)
	if err != nil {
		return err
	}
	kernel.Use(s.Sets[0])
	statistic := func(subject, against string) *Row {
		return s.row(subject, against, "statistic", standardErrors, chance)
	}
	statistic("moments of uniforms", "their law").observeMeans(uniforms, 0, uniformMoments)
	statistic("moments of normals", "their law").observeMeans(normals, 0, normalMoments)
	statistic("tails of normals", "their law").observeMeans(normals, 0, normalTails)
	independence := statistic("pairs of normals", "independence")
	// The next input, the next neuron, a Box–Muller pair, the next panel, the next network.
	for _, lag := range []int{1, drawnInputs, kernel.Panel / 2 * drawnInputs, kernel.Panel * drawnInputs, drawnInputs * drawnWidth} {
		independence.observeMeans(normals, lag, correlations)
	}
	return nil
}

// drawWeights gathers the first layers of some networks, times scale, and
// compares the networks that the sets draw.
func (s *session) drawWeights(ctx context.Context, init network.Init, scale float64, same *Row) (values []float64, err error) {
	law := network.Law{Widths: []int{drawnWidth, 33}, Dim: drawnInputs, Init: init}
	for i := range uint64(max(2, min(s.Samples, 256))) {
		kernel.Use(kernel.Generic)
		want, err := law.Draw(s.Seed, i)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		digest := want.Digest()
		s.onEachSet(func() {
			got, err := law.Draw(s.Seed, i)
			if err == nil && got.Digest() != digest {
				err = errors.New("its weights differ")
			}
			same.verdict(fmt.Sprint(init, " network ", i), err)
		})
		for _, w := range want.Layers[0].Weight {
			values = append(values, w*scale)
		}
	}
	return values, nil
}
