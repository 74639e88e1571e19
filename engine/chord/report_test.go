package chord_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/crease/crease/engine/chord"
	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/validate/specimen"
)

func fullReport(t *testing.T, net *network.Network, p, q []float64, exact bool) (report chord.Report) {
	t.Helper()
	job := chord.Job{Options: chord.Options{Exact: exact, Events: true}, Outputs: true, Classes: true, Threads: 1}
	for k := range net.Outputs() {
		job.Attribute = append(job.Attribute, k)
	}
	// With one segment, nothing overwrites the report.
	if err := chord.TraceAll(t.Context(), net, chord.OneSegment(p, q), job, func(r *chord.Report) error { report = *r; return nil }); err != nil {
		t.Fatal(err)
	}
	return report
}

func TestReportsMatchExactArithmetic(t *testing.T) {
	eachSpecimen(t, 60, specimen.Shape{MaxWidth: 5, MaxDepth: 4}, func(net *network.Network, p, q []float64) error {
		got, want := fullReport(t, net, p, q, false), fullReport(t, net, p, q, true)
		values := func(r chord.Report) []float64 { return slices.Concat(slices.Concat(r.Outputs, r.Attribution)...) }
		size := 0.0
		for _, v := range values(want) {
			size = max(size, min(math.Abs(v), math.MaxFloat64)) // an overflow must match exactly
		}
		for k, shares := range want.Attribution {
			rest := want.End[k] - want.Start[k]
			for _, share := range shares {
				rest -= share
			}
			// A subnormal share or output is rounded by up to half the least float.
			if !math.IsInf(rest, 0) && math.Abs(rest) > 1e-14*size+float64(len(shares)+2)*math.SmallestNonzeroFloat64/2 {
				return fmt.Errorf("the attribution %v misses the change in output %d by %v", shares, k, rest)
			}
		}
		near := func(a, b float64) bool { return a == b || math.Abs(a-b) <= 1e-9*size }
		sameChange := func(a, b chord.ClassChange) bool { return a.From == b.From && a.To == b.To && math.Abs(a.T-b.T) < 1e-9 }
		if len(want.T) != want.Breakpoints+2 || !slices.EqualFunc(values(got), values(want), near) ||
			got.Class != want.Class || !slices.EqualFunc(got.ClassChanges, want.ClassChanges, sameChange) {
			return fmt.Errorf("got\n%v %v %v\nwant\n%v %v %v", values(got), got.Class, got.ClassChanges, values(want), want.Class, want.ClassChanges)
		}
		return nil
	})
}

func TestHardCasesForReports(t *testing.T) {
	type floats = []float64
	layers := func(parts ...floats) *network.Network {
		net := new(network.Network)
		for pair := range slices.Chunk(parts, 2) {
			net.Layers = append(net.Layers, network.Layer{Weight: pair[0], Bias: pair[1]})
		}
		return net
	}
	ramp := layers(floats{1}, floats{-0.3}, floats{1}, floats{0})
	for name, c := range map[string]struct {
		net  *network.Network
		p, q floats
		want string // kinks, attribution, first class, changes
	}{
		"ramp":          {ramp, floats{0}, floats{1}, "1 [[0.7]] 0 [{0.3 0 1}]"},
		"ramp reversed": {ramp, floats{1}, floats{0}, "1 [[-0.7]] 1 [{0.7 1 0}]"},
		"a point":       {ramp, floats{1}, floats{1}, "0 [[0]] 1 []"},
		"scaled layers": {
			layers(floats{0x1p-30, -0x1p-30}, floats{-0x1p-32, 0x3p-32}, floats{0x1p30, -0x1p31}, floats{0.75}, floats{1}, floats{0}),
			floats{0}, floats{1}, "2 [[1.5]] 0 [{0.3333333333333333 0 1}]",
		},
		"close kinks": {
			layers(floats{1, 1}, floats{-0.5, -0.5 - 1e-9}, floats{1, -1}, floats{0}),
			floats{0}, floats{1}, "2 [[9.999999717180685e-10]] 0 [{0.5 0 1}]",
		},
		"a step between kinks at one float": {
			layers(floats{0x3p80}, floats{-0x1p80}, floats{1, 1}, floats{-1, -2}, floats{1, -1}, floats{-0.5}),
			floats{0}, floats{1}, "2 [[1]] 0 [{0.3333333333333333 0 1}]",
		},
		"a neuron that is zero throughout is closed": {
			layers(floats{0.1, -0.1, 0, 1}, floats{0, 0}, floats{1, 1}, floats{0}),
			floats{0.25, 0.25}, floats{1, 1}, "0 [[0 0.75]] 1 []",
		},
		"a gate that opens at another's switch": {
			layers(floats{1, 1}, floats{-0.5}, floats{2}, floats{0}, floats{1}, floats{-1}),
			floats{0, 0}, floats{1.5, 0.5}, "1 [[2.25 0.75]] 0 [{0.5 0 1}]",
		},
		"a slow crossing after a huge fall": {
			layers(floats{-1, 1}, floats{0.1, 1}, floats{1e10, 1}, floats{-1.75}),
			floats{0}, floats{1}, "1 [[-9.99999999e+08]] 1 [{0.099999999935 1 0} {0.75 0 1}]",
		},
		"three classes that meet at a point": {
			layers(floats{-1, 0, 1}, floats{0.5, 0, -0.5}),
			floats{0}, floats{1}, "0 [[-1] [0] [1]] 0 [{0.5 0 2}]",
		},
		"a logit that touches zero": {
			layers(floats{1, -1}, floats{-0.5, 0.5}, floats{1, 1}, floats{0}),
			floats{0}, floats{1}, "1 [[0]] 1 []",
		},
	} {
		for _, exact := range []bool{false, true} {
			r := fullReport(t, c.net, c.p, c.q, exact)
			if got := fmt.Sprint(r.Kinks, r.Attribution, r.Class, r.ClassChanges); got != c.want {
				t.Errorf("%s, exact %t: got %s, want %s", name, exact, got, c.want)
			}
		}
	}
}
