package walk

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/crease/crease/engine/internal/exact"
	"github.com/crease/crease/engine/internal/packed"
	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/kernel"
	"github.com/crease/crease/validate/specimen"
)

var rounds = flag.Int("rounds", 1, "multiplies the number of specimens in the property tests")

// matchesIntegers compares w's last segment with the integer path's.
func matchesIntegers(t *testing.T, w *Walker, p, q []float64) error {
	want := exact.New(w.net)
	if err := want.Begin(t.Context(), p, q); err != nil {
		return err
	}
	for k, step := range w.Breakpoints() {
		l, j := w.Neuron(step.Origin)
		if !want.Next() || l != want.Layer || !slices.Equal(want.Neurons, []int{j}) ||
			want.Kink == slices.Contains(w.Invisible, k) || math.Abs(step.T-want.T()) > math.Sqrt(step.Slack) {
			return fmt.Errorf("breakpoint %d is %+v, want neurons %v of layer %d at %v", k, step, want.Neurons, want.Layer+1, want.T())
		}
	}
	if want.Next() {
		return fmt.Errorf("the breakpoint at %v is missing", want.T())
	}
	return nil
}

// Only big networks are screened in use, so this screens every network that can be.
func TestTheScreenLetsNoWrongAnswerThrough(t *testing.T) {
	for n, shape := range map[int]specimen.Shape{200: {MaxWidth: 6, MaxDepth: 5}, 4: {MaxWidth: 70, MaxDepth: 4}} {
		if testing.Short() {
			n /= 20
		}
		screened := 0
		for k, kind := range specimen.Kinds() {
			for i := range n * *rounds {
				s := specimen.New(uint64(k), uint64(i))
				net := s.Network(kind, shape)
				p, q := s.Segment(net.Dim())
				w := New(packed.Pack(net.Layers))
				w.screening = screening{steps: 2 + i%40}
				if len(net.Hidden()) < 3 || !w.Trace(t.Context(), p, q, math.MaxInt) {
					continue
				}
				screened++
				if err := matchesIntegers(t, w, p, q); err != nil {
					t.Fatalf("%s network %d: %v", kind.Name, i, err)
				}
			}
		}
		if screened < n {
			t.Errorf("only %d segments were screened", screened)
		}
	}
}

func sameBreakpoint(a, b kernel.Step) bool {
	return a.Origin == b.Origin && math.Abs(a.T-b.T) <= math.Sqrt(a.Slack)
}

// A wrong gradient would still see most kinks, so compare the probe's jumps themselves.
func TestScreenedAndPlainWalksAgree(t *testing.T) {
	laws := []network.Law{
		{Widths: []int{20, 20, 300}, Dim: 3, Init: network.He, Slope: -0.3, Outputs: 2}, // several crews to an interval
		{Widths: []int{230, 200, 130}},
		{Widths: []int{70, 90, 210, 150}, Dim: 5, Init: network.He},
	}
	if testing.Short() {
		laws = laws[:1]
	}
	for _, law := range laws {
		net, _ := law.Draw(1, 0)
		plain, screened := New(packed.Pack(net.Layers)), New(packed.Pack(net.Layers))
		plain.screening.panels, screened.screening.rows = math.MaxInt, 0
		ends := specimen.New(1, 0)
		for range 3 {
			p, q := ends.Point(net.Dim()), ends.Point(net.Dim())
			if !plain.Trace(t.Context(), p, q, math.MaxInt) || !screened.Trace(t.Context(), p, q, math.MaxInt) {
				t.Fatalf("%v left the float path", law.Widths)
			}
			if !slices.EqualFunc(plain.steps, screened.steps, sameBreakpoint) || len(screened.screen.reaches) == 0 {
				t.Fatalf("%v: switches %v, want %v", law.Widths, screened.Switches, plain.Switches)
			}
			for row := range len(plain.Breakpoints()) - plain.crossings.Count {
				if got, want := screened.probeJump(row), plain.probeJump(row); math.Abs(got-want) > 1e-12 {
					t.Fatalf("%v: the probe's jump %d is %v, want %v", law.Widths, row, got, want)
				}
			}
		}
	}
}
