package chord_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/crease/crease/engine/chord"
	"github.com/crease/crease/engine/network"
)

func drawn(t testing.TB, dim int, widths ...int) *network.Network {
	t.Helper()
	net, err := network.Law{Dim: dim, Widths: widths, Outputs: 3, Init: network.He}.Draw(1, 0)
	if err != nil {
		t.Fatal(err)
	}
	return net
}

func rowsOf(last error, rows ...[]float64) func() ([]float64, error) {
	return func() ([]float64, error) {
		if len(rows) == 0 {
			return nil, last
		}
		row := rows[0]
		rows = rows[1:]
		return row, nil
	}
}

func TestStreamsAreTheSameOnEveryKernelAndThreadCount(t *testing.T) {
	net, n := drawn(t, 3, 20, 40, 9), uint64(200)
	if testing.Short() {
		n = 6
	}
	var first string
	onEveryKernel(t, func(t *testing.T) {
		for _, threads := range []int{1, 5} {
			var all strings.Builder
			job := chord.Job{Outputs: true, Classes: true, Attribute: []int{2}, Threads: threads}
			next := uint64(0)
			err := chord.TraceAll(t.Context(), net, chord.RandomSegments(7, n), job, func(r *chord.Report) error {
				if next++; r.Index != next-1 {
					return fmt.Errorf("segment %d came in place %d", r.Index, next-1)
				}
				_, err := fmt.Fprintln(&all, r.P, r.Q, r.Result, r.Outputs[len(r.T)/2], r.ClassChanges, r.Attribution)
				return err
			})
			if first == "" {
				first = all.String()
			}
			if err != nil || next != n || all.String() != first {
				t.Errorf("%d threads give other reports: %d of them, %v", threads, next, err)
			}
		}
	})
}

func TestRandomEndsAreIndependentNormals(t *testing.T) {
	const n = 1000
	var sum, squares, products float64
	err := chord.TraceAll(t.Context(), drawn(t, 1, 1), chord.RandomSegments(1, n), chord.Job{}, func(r *chord.Report) error {
		p, q := r.P[0], r.Q[0]
		sum, squares, products = sum+p+q, squares+p*p+q*q, products+p*q
		return nil
	})
	if bound := 4 * math.Sqrt(n); err != nil || math.Abs(sum) > math.Sqrt2*bound || math.Abs(squares-2*n) > 2*bound || math.Abs(products) > bound {
		t.Errorf("sum %v, squares %v, products %v, %v", sum, squares, products, err)
	}
}

func TestAStreamEndsAtItsFirstError(t *testing.T) {
	broken := errors.New("unreadable")
	point, side := []float64{0}, []float64{0, 0.25}
	for _, c := range []struct {
		segments chord.Segments
		visits   int
		want     string
	}{
		{chord.PathSegments(rowsOf(io.EOF, point, point, point)), 2, "<nil>"},
		{chord.PathSegments(rowsOf(io.EOF, point)), 0, "only one point"},
		{chord.RowSegments(rowsOf(broken, slices.Repeat([][]float64{side}, 99)...)), 99, "unreadable"},
		{chord.RowSegments(rowsOf(io.EOF, side, point)), 1, "row 1 has 1 coordinates"},
		{chord.RowSegments(rowsOf(broken, side, side, []float64{0, 1}, side)), 2, "segment 2: too many breakpoints"},
		{chord.OneSegment(point, side), 0, "end has length 2"},
		{chord.OneSegment(point, []float64{math.NaN()}), 0, "finite"},
	} {
		visits := 0
		job := chord.Job{Options: chord.Options{MaxBreakpoints: 4}, Threads: 3}
		err := chord.TraceAll(t.Context(), sawtooth(3), c.segments, job, func(*chord.Report) error { visits++; return nil })
		if visits != c.visits || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%d segments, then %v; want %d, then %s", visits, err, c.visits, c.want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := chord.TraceAll(ctx, sawtooth(1), chord.RandomSegments(1, math.MaxUint64), chord.Job{}, func(*chord.Report) error { cancel(); return nil })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("an endless stream ended with %v", err)
	}
}

func TestAMillionSegmentsInConstantMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("a million segments take too long")
	}
	var heap []uint64
	err := chord.TraceAll(t.Context(), drawn(t, 1, 2), chord.RandomSegments(1, 1e6), chord.Job{Threads: 2}, func(r *chord.Report) error {
		if r.Index == 1e5 || r.Index == 1e6-1 {
			var m runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&m)
			heap = append(heap, m.HeapAlloc)
		}
		return nil
	})
	// Timing decides how many batches are in flight, and all of them take about 5 MB.
	if err != nil || len(heap) != 2 || heap[1] > heap[0]+6<<20 {
		t.Errorf("the heap went %v, %v", heap, err)
	}
}

func TestALongSegmentIsCountedBeforeItsEventsAreKept(t *testing.T) {
	if testing.Short() {
		t.Skip("long segments take too long")
	}
	const limit = 1 << 19
	job := chord.Job{Options: chord.Options{Events: true, MaxBreakpoints: limit}, Threads: 1}
	events := 0
	trace := func(depth int) error {
		return chord.TraceAll(t.Context(), sawtooth(depth), chord.OneSegment([]float64{0}, []float64{1}), job, func(r *chord.Report) error {
			events = len(r.Events)
			return nil
		})
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := trace(40)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; !strings.HasSuffix(fmt.Sprint(err), fmt.Sprint("limit of ", limit)) || used > 48<<20 {
		t.Errorf("%d bytes were allocated, then: %v", used, err)
	}
	if err := trace(17); err != nil || events != 1<<17-1 {
		t.Errorf("%d events, %v", events, err)
	}
}

func BenchmarkTraceAll(b *testing.B) {
	net := drawn(b, 30, 64, 64)
	for name, job := range map[string]chord.Job{"counts": {}, "classes": {Classes: true}, "attribution": {Attribute: []int{0}}} {
		b.Run("job="+name, func(b *testing.B) {
			if err := chord.TraceAll(b.Context(), net, chord.RandomSegments(1, uint64(b.N)), job, func(*chord.Report) error { return nil }); err != nil {
				b.Fatal(err)
			}
		})
	}
}

func ExampleTraceAll() {
	// y = relu(x₀ − 1) − x₁, where the second neuron passes x₁ through.
	net := &network.Network{Layers: []network.Layer{
		{Weight: []float64{1, 0, 0, 1}, Bias: []float64{-1, 0}, Slope: []float64{0, 1}},
		{Weight: []float64{1, -1}, Bias: []float64{0}},
	}}
	segment := chord.OneSegment([]float64{0, 0}, []float64{4, 2})
	job := chord.Job{Classes: true, Attribute: []int{0}}
	err := chord.TraceAll(context.Background(), net, segment, job, func(r *chord.Report) error {
		_, err := fmt.Printf("kinks: %d, class changes: %+v, attribution: %v\n", r.Kinks, r.ClassChanges, r.Attribution[0])
		return err
	})
	if err != nil {
		fmt.Println(err)
	}
	// Output: kinks: 1, class changes: [{T:0.5 From:0 To:1}], attribution: [3 -2]
}
