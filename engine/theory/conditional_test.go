package theory

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/crease/crease/engine/chord"
	"github.com/crease/crease/engine/network"
)

// traced returns a law's conditional evaluator, and the events of network index.
func traced(tb testing.TB, law network.Law, p, q vector, index uint64) (*Conditional, []chord.Event) {
	tb.Helper()
	sampler, err := chord.NewSampler(law, 1, chord.Options{Events: true})
	if err != nil {
		tb.Fatal(err)
	}
	result, err := sampler.Trace(tb.Context(), index, p, q)
	if err != nil {
		tb.Fatal(err)
	}
	conditional, err := NewConditional(law, 1, p, q)
	if err != nil {
		tb.Fatal(err)
	}
	return conditional, result.Events
}

// integrated is the conditional value of layer l, from 0, as the integral of
// √(SC − M²)/(πS) on a fine grid. It knows nothing of events or cells.
func integrated(net *network.Network, law network.Law, l int, p, q vector) (sum float64) {
	const steps = 2000
	phi := func(t float64) vector {
		x := floats.AddScaledTo(make(vector, len(p)), p, t, floats.SubTo(make(vector, len(p)), q, p))
		if l > 0 {
			x, _ = (&network.Network{Layers: net.Layers[:l]}).Eval(x)
			for j := range x {
				x[j] = max(x[j], 0)
			}
		}
		floats.Scale(math.Sqrt(law.WeightVar[l]/float64(len(x))), x)
		return append(x, math.Sqrt(law.BiasVar[l]))
	}
	before := phi(0)
	for i := range steps {
		after := phi(float64(i+1) / steps)
		step := floats.SubTo(make(vector, len(after)), after, before)
		floats.AddScaled(before, 0.5, step)
		s, m, c := floats.Dot(before, before), floats.Dot(before, step), floats.Dot(step, step)
		sum += math.Sqrt(max(0, s*c-m*m)) / (math.Pi * s)
		before = after
	}
	return float64(law.Widths[l]) * sum
}

func TestConditionalIsTheKacRiceIntegral(t *testing.T) {
	if testing.Short() {
		t.Skip("the grid is slow")
	}
	law := network.Law{Widths: []int{70, 3, 33, 5}, Dim: 2, Init: network.He, WeightVar: vector{2, 1, 3, 2}, BiasVar: vector{0.1, 0.5, 0.2, 1}}
	p, q := vector{-2, 1}, vector{3, 0.5}
	for index := range uint64(3) {
		conditional, events := traced(t, law, p, q, index)
		values, err := conditional.Values(index, events)
		net, drawErr := law.Draw(1, index)
		if err := errors.Join(err, drawErr); err != nil {
			t.Fatal(err)
		}
		for l, got := range values {
			near(t, fmt.Sprint("layer ", l+1), got, integrated(net, law, l, p, q), 1e-3*got)
		}
	}
}

// With one unbiased neuron below, φ only ever grows and shrinks along a ray.
func TestConditionalOfARayIsZero(t *testing.T) {
	law := network.Law{Widths: []int{9, 1, 6, 6}, Dim: 2, BiasVar: vector{1, 1, 0, 0}}
	for index := range uint64(40) {
		conditional, events := traced(t, law, vector{-9, 1}, vector{9, 1}, index)
		values, err := conditional.Values(index, events)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "layers 3 and 4", values[2]+values[3], 0, 1e-12)
	}
}

func TestConditionalIsFrozenAndAllocatesNothing(t *testing.T) {
	conditional, events := traced(t, unit(80, 40, 9), vector{-1}, vector{1}, 7)
	for i := range events {
		events[i].T = float64(float32(events[i].T)) // so that only this package is frozen
	}
	var values vector
	if allocations := testing.AllocsPerRun(10, func() { values, _ = conditional.Values(7, events) }); allocations > 0 {
		t.Errorf("%v allocations per network", allocations)
	}
	if want := (vector{40, 13.437358721736404, 2.0625072275331893}); !slices.Equal(values, want) {
		t.Errorf("the values are %#v, want %#v", values, want)
	}
	if _, err := conditional.Values(7, []chord.Event{{T: 0.5, Layer: 2, Neuron: 40}}); err == nil {
		t.Error("an event of another network is accepted")
	}
}

func TestConditionalRefusesWhatFloatsCannotFollow(t *testing.T) {
	if _, err := NewConditional(unit(4, 4), 1, vector{-1e15}, vector{1e15}); !errors.Is(err, ErrNotApplicable) {
		t.Errorf("a segment of length 2e15: %v", err)
	}
	if _, err := NewConditional(network.Law{Widths: repeated(4, 20), WeightVar: vector{1e30}}, 1, vector{1}, vector{2}); !errors.Is(err, ErrNotApplicable) {
		t.Errorf("variances up to 1e600: %v", err)
	}
}

func BenchmarkConditional(b *testing.B) {
	for _, shape := range [][2]int{{64, 2}, {64, 3}, {256, 4}, {8, 50}} {
		b.Run(fmt.Sprintf("widths=%dx%d", shape[0], shape[1]), func(b *testing.B) {
			conditional, events := traced(b, unit(repeated(shape[0], shape[1])...), vector{-1}, vector{1}, 0)
			for b.Loop() {
				if _, err := conditional.Values(0, events); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
