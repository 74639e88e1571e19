package surface

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/crease/crease/engine/stat"
)

func TestSphereCalibration(t *testing.T) {
	chords := 40_000
	if testing.Short() {
		chords = 2000
	}
	for _, c := range []struct {
		dim          int
		radius, area float64
	}{{2, 0.4, 2.5133}, {2, 0.7, 4.3982}, {3, 0.4, 2.0106}, {3, 0.7, 6.1575}, {5, 0.4, 0.6738}, {5, 0.7, 6.3192}} {
		ball := Ball{Center: slices.Repeat([]float64{3}, c.dim), Radius: 1}
		// Off the centre the area is the same, but the chords' directions matter too.
		for _, shift := range []float64{0, 0.29} {
			sphere := Ball{Center: slices.Clone(ball.Center), Radius: c.radius}
			sphere.Center[0] += shift
			got := ball.crossings(t, sphere, chords).Scale(ball.Measure(ball.DensityPerCount()))
			if !(math.Abs(got.Mean-c.area) < 4*got.Stderr) {
				t.Errorf("d = %d, radius %v, shifted by %v: area %v ± %v, want %v", c.dim, c.radius, shift, got.Mean, got.Stderr, c.area)
			}
		}
	}
}

// crossings counts where chords of b meet a sphere inside it.
func (b Ball) crossings(t *testing.T, sphere Ball, chords int) stat.Summary {
	var counts stat.Moments
	p, q := slices.Clone(b.Center), slices.Clone(b.Center)
	for i := range chords {
		if err := b.Chord(1, 0, uint64(i), p, q); err != nil {
			t.Fatal(err)
		}
		floats.Sub(q, p)
		floats.Sub(p, sphere.Center)
		if along := dot(p, q); dot(p, p)-along*along/dot(q, q) < sphere.Radius*sphere.Radius {
			counts.Add(2)
		} else {
			counts.Add(0)
		}
	}
	return counts.Summary()
}

func TestChordsEndOnTheSphereAndAreFrozen(t *testing.T) {
	var fingerprint uint64
	for _, dim := range []int{2, 3, 784} {
		ball := Ball{Center: slices.Repeat([]float64{-2}, dim), Radius: 0.5}
		p, q := make([]float64, dim), make([]float64, dim)
		for i := range uint64(20) {
			if err := ball.Chord(3, i%4, i/4, p, q); err != nil {
				t.Fatal(err)
			}
			for _, end := range [][]float64{p, q} {
				if r := floats.Distance(end, ball.Center, 2); math.Abs(r-0.5) > 1e-12 {
					t.Fatalf("d = %d: an end is at distance %v", dim, r)
				}
				fingerprint = fingerprint*1099511628211 + math.Float64bits(end[1])
			}
		}
	}
	if want := uint64(0xb332dc1c4f19c030); fingerprint != want {
		t.Errorf("the fingerprint is %#x, want %#x", fingerprint, want)
	}
}

func TestMeasureInHighDimension(t *testing.T) {
	log10Factorial := 0.0
	for k := 2.0; k <= 392; k++ {
		log10Factorial += math.Log10(k)
	}
	for _, radius := range []float64{1, 7, 1000} {
		ball := Ball{Center: make([]float64, 784), Radius: radius}
		want := 1 + 392*math.Log10(math.Pi*radius*radius) - log10Factorial
		if got := ball.Log10Measure(10); math.Abs(got-want) > 1e-10 {
			t.Errorf("radius %v: log10 is %v, want %v", radius, got, want)
		}
		if got, fits := ball.Measure(10), math.Abs(want) < 300; fits == math.IsNaN(got) || fits && math.Abs(math.Log10(got)-want) > 1e-10 {
			t.Errorf("radius %v: the measure is %v, with log10 %v", radius, got, want)
		}
	}
}

func TestBadBalls(t *testing.T) {
	for _, c := range []struct {
		ball Ball
		dim  int
		want string
	}{
		{Ball{[]float64{0, 0}, 0}, 2, "radius 0 is not positive"},
		{Ball{[]float64{0, 0}, -1}, 2, "radius -1 is not positive"},
		{Ball{[]float64{0, 0}, math.NaN()}, 2, "not positive"},
		{Ball{[]float64{0, 0}, math.Inf(1)}, 2, "out of range"},
		{Ball{[]float64{0}, 1}, 1, "2 or more input dimensions"},
		{Ball{[]float64{0, 0}, 1}, 3, "length 2"},
		{Ball{[]float64{0, math.NaN()}, 1}, 2, "finite"},
		{Ball{[]float64{0, 1e9}, 1e-9}, 2, "lost in rounding"},
	} {
		if err := c.ball.Check(c.dim); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v in %d dimensions: %v, want %q", c.ball, c.dim, err, c.want)
		}
	}
}
