package spectral

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// build returns the Laplacian of the graph whose edges the function lists.
func build(n int, edges func(join func(i, j int))) *Laplacian {
	lists := make([][]int32, n)
	seen := map[[2]int]bool{}
	edges(func(i, j int) {
		if key := [2]int{min(i, j), max(i, j)}; i != j && !seen[key] {
			seen[key] = true
			lists[i], lists[j] = append(lists[i], int32(j)), append(lists[j], int32(i))
		}
	})
	start, neighbour := []int32{0}, []int32(nil)
	for _, list := range lists {
		neighbour = append(neighbour, list...)
		start = append(start, int32(len(neighbour)))
	}
	return New(start, neighbour)
}

func ring(n, edges int) *Laplacian {
	return build(n, func(join func(i, j int)) {
		for i := range edges {
			join(i, (i+1)%n)
		}
	})
}

func torus(rows, columns int) *Laplacian {
	return build(rows*columns, func(join func(i, j int)) {
		for i := range rows * columns {
			join(i, (i+columns)%(rows*columns))
			join(i, i/columns*columns+(i+1)%columns)
		}
	})
}

// randomGraph is a random tree whose edges span at most reach nodes, with extra edges.
func randomGraph(rng *rand.Rand, n, reach, extra int) *Laplacian {
	return build(n, func(join func(i, j int)) {
		for i := 1; i < n; i++ {
			join(i, i-1-rng.IntN(min(i, reach)))
		}
		for range extra {
			join(rng.IntN(n), rng.IntN(n))
		}
	})
}

func second(t testing.TB, l *Laplacian) Pair {
	t.Helper()
	pair, err := l.Second(t.Context())
	if err != nil || !pair.Converged {
		t.Fatalf("%d nodes: residual %g after %d iterations, error %v", l.size(), pair.Residual, pair.Iterations, err)
	}
	return pair
}

// versine is 1 − cos x, without cancellation.
func versine(x float64) float64 { return 2 * math.Pow(math.Sin(x/2), 2) }

func TestPathsAndCyclesMatchTheirClosedForms(t *testing.T) {
	sizes := []int{2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 33, 100, 1001}
	if !testing.Short() {
		sizes = append(sizes, 50_000)
	}
	for _, n := range sizes {
		check := func(kind string, l *Laplacian, value, conductance float64) {
			pair := second(t, l)
			if math.Abs(pair.Value/value-1) > 1e-9 {
				t.Errorf("%s of %d: λ2 = %g, want %g", kind, n, pair.Value, value)
			}
			if got := l.SweepCut(pair.Vector); got != conductance {
				t.Errorf("%s of %d: conductance %g, want %g", kind, n, got, conductance)
			}
		}
		check("path", ring(n, n-1), versine(math.Pi/float64(n-1)), 1/float64(n/2*2-1))
		if n > 2 {
			check("cycle", ring(n, n), versine(2*math.Pi/float64(n)), 1/float64(n/2))
		}
	}
}

func normalised(l *Laplacian) *mat.SymDense {
	dense := mat.NewSymDense(l.size(), nil)
	for i := range l.size() {
		dense.SetSym(i, i, 1)
		neighbour, _ := l.edges(i)
		for _, j := range neighbour {
			dense.SetSym(i, int(j), -1/math.Sqrt(l.degree[i]*l.degree[j]))
		}
	}
	return dense
}

func TestRandomGraphsMatchTheDenseSolver(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 8))
	trials := 400
	if testing.Short() {
		trials = 20
	}
	for trial := range trials {
		n := 2 + rng.IntN([]int{6, 20, 90}[trial%3])
		l := randomGraph(rng, n, 1+rng.IntN(n), []int{0, 2, n, n * n}[trial%4])
		dense := normalised(l)
		var eigen mat.EigenSym
		if !eigen.Factorize(dense, false) {
			t.Fatal("the dense solver failed")
		}
		pair := second(t, l)
		if want := eigen.Values(nil)[1]; math.Abs(pair.Value-want) > 1e-11 {
			t.Errorf("trial %d: λ2 = %.15g, want %.15g", trial, pair.Value, want)
		}
		u := mat.NewVecDense(n, nil)
		for i, x := range pair.Vector {
			u.SetVec(i, x*math.Sqrt(l.degree[i]))
		}
		var residual mat.VecDense
		residual.MulVec(dense, u)
		residual.AddScaledVec(&residual, -pair.Value, u)
		if got := residual.Norm(2); math.Abs(got-pair.Residual) > 1e-14 || math.Abs(u.Norm(2)-1) > 1e-12 {
			t.Errorf("trial %d: residual %g reported as %g, on a vector of norm %g", trial, got, pair.Residual, u.Norm(2))
		}
		if cut := l.SweepCut(pair.Vector); cut < pair.Value/2-1e-12 || cut > math.Sqrt(2*pair.Value) {
			t.Errorf("trial %d: conductance %g breaks Cheeger's inequality at λ2 = %g", trial, cut, pair.Value)
		}
	}
}

// On a nearly square torus, λ2 is double and the next pair is very close.
func TestIterationsDoNotGrowWithAMesh(t *testing.T) {
	sides := []int{10, 40}
	if !testing.Short() {
		sides = append(sides, 200)
	}
	for _, side := range sides {
		pair := second(t, torus(side, side+1))
		if want := versine(2*math.Pi/float64(side+1)) / 2; math.Abs(pair.Value/want-1) > 1e-10 || pair.Iterations > 80 {
			t.Errorf("side %d: λ2 = %g after %d iterations, want %g within 80", side, pair.Value, pair.Iterations, want)
		}
	}
}

func TestSecondStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := ring(9, 9).Second(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkSecond(b *testing.B) {
	const n = 300_000
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		name string
		make func() *Laplacian
	}{
		{"torus", func() *Laplacian { return torus(500, n/500) }},
		{"path", func() *Laplacian { return ring(n, n-1) }},
		{"tree", func() *Laplacian { return randomGraph(rng, n, 1000, 0) }},
	} {
		b.Run(fmt.Sprintf("graph=%s/nodes=%d", c.name, n), func(b *testing.B) {
			l := c.make()
			for b.Loop() {
				b.ReportMetric(float64(second(b, l).Iterations), "iterations")
			}
		})
	}
}
