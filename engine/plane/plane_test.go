package plane_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/crease/crease/engine/plane"
)

func TestThroughKeepsDistances(t *testing.T) {
	points := [][]float64{{1, 2, 3}, {4, 6, 3}, {1, 2, 15}}
	p, err := plane.Through(points[0], points[1], points[2])
	if err != nil {
		t.Fatal(err)
	}
	for i, at := range p.Anchors {
		if !allNear(p.Input(at), points[i], 1e-14) || at[0] <= p.Box.A0 || at[0] >= p.Box.A1 || at[1] <= p.Box.B0 || at[1] >= p.Box.B1 {
			t.Errorf("anchor %v is the input %v in the box %v, want %v inside it", at, p.Input(at), p.Box, points[i])
		}
	}
	if !allNear(p.Origin, []float64{2, 10. / 3, 7}, 1e-15) || !allNear(p.U, []float64{0.6, 0.8, 0}, 1e-15) || !allNear(p.V, []float64{0, 0, 1}, 1e-15) {
		t.Errorf("got %+v", p)
	}
}

func TestBadPlanesAreRefused(t *testing.T) {
	through := func(p, q, r []float64) error {
		_, err := plane.Through(p, q, r)
		return err
	}
	count := func(dim int, p plane.Plane, limit int) error {
		_, err := plane.Count(t.Context(), gaussian(1, dim, 3, 1), p, plane.Options{MaxCells: limit})
		return err
	}
	for _, c := range []struct {
		err  error
		want string
	}{
		{through([]float64{0, 0}, []float64{0.1, 0.7}, []float64{0.3, 2.1}), "collinear"},
		{through([]float64{1, 2}, []float64{1, 2}, []float64{3, 1}), "collinear"},
		{through([]float64{1, 2}, []float64{1}, []float64{3, 1}), "same number"},
		{through([]float64{1, 2}, []float64{1, math.NaN()}, []float64{3, 1}), "out of range"},
		{count(2, inBox([4]float64{0, 1, 2, 2}), 0), "empty"},
		{count(2, inBox([4]float64{1, 0, 0, 1}), 0), "empty"},
		{count(2, inBox([4]float64{0, math.Inf(1), 0, 1}), 0), "out of range"},
		{count(2, inBox([4]float64{0, 1e-200, 0, 1}), 0), "too thin"},
		{count(3, square, 0), "dimension is 3"},
		{count(3, tilted(t, 4), 0), "dimension is 3"},
		{count(2, square, -1), "negative"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want an error that says %q", c.err, c.want)
		}
	}
}

func TestCellLimit(t *testing.T) {
	net := gaussian(1, 2, 9, 9, 1)
	cells := sliceAll(t, net, square, plane.Options{}).Cells
	for threads := 1; threads <= 3; threads++ {
		for limit, want := range map[int]error{cells: nil, cells - 1: plane.ErrTooManyCells} {
			if _, err := plane.Count(t.Context(), net, square, plane.Options{Threads: threads, MaxCells: limit}); !errors.Is(err, want) {
				t.Errorf("%d cells, a limit of %d: got %v, want %v", cells, limit, err, want)
			}
		}
	}
}

func TestStopsEarly(t *testing.T) {
	net, stop := deep(effort(256, 64), 2), errors.New("stop")
	for threads := 1; threads <= effort(3, 2); threads++ {
		visits := 0
		_, err := plane.Slice(t.Context(), net, square, plane.Options{Threads: threads, Visit: func(*plane.Cell) error {
			visits++
			return stop
		}})
		if !errors.Is(err, stop) || visits != 1 {
			t.Errorf("a visitor's error gave %v after %d visits", err, visits)
		}
		ctx, cancel := context.WithCancel(t.Context())
		done := 0
		_, err = plane.Count(ctx, net, square, plane.Options{Threads: threads, Progress: func(cells int, _ float64) {
			done = cells
			cancel()
		}})
		cancel()
		if !errors.Is(err, context.Canceled) || done > 10_000 {
			t.Errorf("cancelling gave %v after %d cells", err, done)
		}
	}
}

func TestProgressRisesToTheWholeBox(t *testing.T) {
	calls, done, share := 0, 0, 0.0
	counts, err := plane.Count(t.Context(), deep(effort(128, 64), 2), square, plane.Options{Threads: 2, Progress: func(cells int, s float64) {
		if cells < done || s < share {
			t.Errorf("progress fell from %d and %v to %d and %v", done, share, cells, s)
		}
		calls, done, share = calls+1, cells, s
	}})
	if err != nil || calls < 3 || done != counts.Cells || !near(share, 1, 1e-9) {
		t.Errorf("%d calls ended at %d of %d cells and a share of %v (%v)", calls, done, counts.Cells, share, err)
	}
}

func TestCountingKeepsNoCells(t *testing.T) {
	if testing.Short() {
		t.Skip("it counts a large network")
	}
	net := deep(256, 4)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	counts, err := plane.Count(t.Context(), net, square, plane.Options{Threads: 2})
	runtime.ReadMemStats(&after)
	if bytes := after.TotalAlloc - before.TotalAlloc; err != nil || counts.Cells < 200_000 || bytes > 16<<20 {
		t.Errorf("%d cells allocated %d bytes in all (%v)", counts.Cells, bytes, err)
	}
}

func TestJacobianNorm(t *testing.T) {
	for want, maps := range map[float64][]plane.Affine{
		0:                {{0, 0, 7}},
		5e-200:           {{3e-200, -4e-200, 7}},
		3:                {{0, 2, 0}, {3, 0, 0}},
		math.Phi * 1e200: {{1e200, 1e200, 0}, {0, 1e200, 0}},
	} {
		if got := (&plane.Cell{Map: maps}).JacobianNorm(); !(math.Abs(got-want) <= 1e-15*want) {
			t.Errorf("%v has the norm %v, want %v", maps, got, want)
		}
	}
}
