package theory

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/surface"
)

// effort scales a sample count down for the emulated and instrumented runs.
func effort(samples int) int {
	if testing.Short() {
		return samples / 16
	}
	return samples
}

func mustSegment(t *testing.T, law network.Law, p, q vector, o Options) *Prediction {
	t.Helper()
	predicted, err := Segment(t.Context(), law, p, q, o)
	if err != nil {
		t.Fatal(err)
	}
	return predicted
}

// The finite-width values were computed apart from this code, to ± 0.002.
func TestKnownRegions(t *testing.T) {
	for _, c := range []struct {
		widths        []int
		limit, finite float64
	}{
		{[]int{16}, 9, 9}, {[]int{64}, 33, 33}, {[]int{256}, 129, 129},
		{[]int{2, 2, 2}, 3.1268, 2.060}, {[]int{8, 8}, 7.6667, 7.366}, {[]int{16, 16}, 14.3333, 14.056},
		{[]int{64, 64}, 54.3333, 54.063}, {[]int{256, 256}, 214.3333, 214.065},
		{[]int{128, 64}, 86.3333, 86.199}, {[]int{64, 128}, 75.6667, 75.125},
		{[]int{64, 64, 64}, 69.0568, 68.418}, {[]int{128, 128, 128}, 137.1135, 136.477}, {[]int{32, 64, 128}, 67.7802, 66.131},
	} {
		kinks := mustSegment(t, unit(c.widths...), vector{-1}, vector{1}, Options{Samples: effort(1 << 15)}).Kinks
		near(t, fmt.Sprint("the limit of ", c.widths), 1+kinks.Limit, c.limit, 0.00005)
		near(t, fmt.Sprint("the mean of ", c.widths), 1+kinks.Finite, c.finite, 0.002+3*kinks.Stderr)
	}
	deep := mustSegment(t, network.Law{Widths: repeated(8, 50), Init: network.He}, vector{-1}, vector{1}, Options{Samples: effort(4096)}).Total
	near(t, "the mean of 50 layers of 8", deep.Finite, 61, 1+3*deep.Stderr)
}

// The finite-width values were computed apart from this code, to ± 0.01.
func TestKnownSurfaces(t *testing.T) {
	widths := [][]int{{64}, {32, 32}, {24, 24, 24}}
	for dim, row := range map[int][][2]float64{
		2: {{76.681, 76.681}, {64.344, 63.68}, {61.805, 60.24}},
		3: {{128.000, 128.000}, {107.831, 106.72}, {103.795, 101.15}},
		5: {{210.552, 210.552}, {178.129, 176.29}, {171.859, 167.47}},
	} {
		ball := surface.Ball{Center: make(vector, dim), Radius: 1}
		for i, want := range row {
			p, err := Ball(t.Context(), network.Law{Widths: widths[i], Dim: dim}, ball, Options{Samples: effort(1 << 15)})
			if err != nil {
				t.Fatal(err)
			}
			name := fmt.Sprint(widths[i], " in dimension ", dim)
			near(t, "the limit of "+name, ball.Measure(p.Total.Limit), want[0], 0.0005)
			near(t, "the mean of "+name, ball.Measure(p.Total.Finite), want[1], 0.01+3*ball.Measure(p.Total.Stderr))
		}
	}
}

// The correction tends to a constant, and its error does not grow with width.
func TestAnyWidth(t *testing.T) {
	for _, width := range []int{1e6, 1e9} {
		got := mustSegment(t, unit(width, width), vector{-1}, vector{1}, Options{Samples: effort(1 << 14)}).Total
		near(t, "the correction", got.Finite-got.Limit, 214.065-214.3333, 0.003+3*got.Stderr)
		near(t, "its error", got.Stderr, 0, 0.5/math.Sqrt(float64(effort(1<<14))))
	}
}

// Without biases, a layer passes on the mean intensity exactly when two or more
// of its neurons are active. That holds at any depth, where the plain mean of
// the chain would fall far short.
func TestZeroBiasInClosedForm(t *testing.T) {
	if testing.Short() {
		t.Skip("few samples are too skewed for a standard error")
	}
	law := network.Law{Widths: repeated(6, 40), Dim: 2, BiasVar: vector{0}}
	p := mustSegment(t, law, vector{1, 0}, vector{0, 1}, Options{Samples: 4096})
	for l, got := range p.Switches {
		want := 3 * math.Pow(1-7./64, float64(l))
		near(t, fmt.Sprint("layer ", l+1), got.Finite, want, 1e-12+4*got.Stderr)
		near(t, fmt.Sprint("the error of layer ", l+1), got.Stderr, 0, 0.1*want)
	}
}

func TestStandardErrorsAreHonest(t *testing.T) {
	if testing.Short() {
		t.Skip("needs many runs")
	}
	for _, c := range []struct {
		law  network.Law
		p, q vector
	}{
		{unit(64, 64), vector{-1}, vector{1}},
		{network.Law{Widths: repeated(2, 3), Dim: 2}, vector{-1e4, 1e4}, vector{1e4, 1e4}},
		{network.Law{Widths: repeated(8, 20), Init: network.He}, vector{-1e6}, vector{1e6}},
	} {
		means, errors := make(vector, 60), make(vector, 60)
		for seed := range means {
			total := mustSegment(t, c.law, c.p, c.q, Options{Samples: 512, Seed: uint64(seed)}).Total
			means[seed], errors[seed] = total.Finite, total.Stderr
		}
		near(t, fmt.Sprint("the spread over the stated error for ", c.law.Widths), stat.StdDev(means, nil)/stat.Mean(errors, nil), 1, 0.3)
	}
}

func TestInvisibleShare(t *testing.T) {
	p := mustSegment(t, unit(5, 1, 2), vector{-1}, vector{1}, Options{Samples: 512})
	first, second := p.Switches[0].Finite/p.Total.Finite, p.Switches[1].Finite/p.Total.Finite
	near(t, "the share", p.Invisible, first*(1-0.5*0.75)+second*0.25, 1e-12)
	near(t, "the share, from the kinks", p.Invisible, 1-p.Kinks.Finite/p.Total.Finite, 1e-12)
	near(t, "the bound", p.InvisibleBound, first*0.75+second*0.25, 1e-12)
}

func TestExtremeLawsStayFinite(t *testing.T) {
	for _, law := range []network.Law{
		{Widths: repeated(4, 60), WeightVar: vector{1e30}, BiasVar: vector{1e-30}},
		{Widths: repeated(4, 60), WeightVar: vector{1e-30}, BiasVar: vector{1e30}},
		{Widths: repeated(100, 60), WeightVar: vector{1e30}, BiasVar: vector{0}},
		{Widths: repeated(2, 4), BiasVar: vector{0, 0, 1, 0}},
		{Widths: repeated(1, 4), BiasVar: vector{1, 0, 0, 1}},
	} {
		for _, ends := range [][2]float64{{1, 1}, {1, 2}, {1e-100, 1e50}, {-1e49, -1e50}} {
			total := mustSegment(t, law, ends[:1], ends[1:], Options{Samples: 64}).Total
			if sum := total.Limit + total.Finite + total.Stderr; !(sum >= 0 && sum < 1e5) {
				t.Errorf("variances %v and %v on %v: %+v", law.WeightVar, law.BiasVar, ends, total)
			}
		}
	}
}

func TestSameOnEveryMachineAndThreadCount(t *testing.T) {
	law := network.Law{Widths: []int{600, 3, 2, 4, 4}, Dim: 3, BiasVar: vector{0.01}}
	var results [2]*Prediction
	for i, threads := range []int{1, 3} {
		var err error
		if results[i], err = Ball(t.Context(), law, surface.Ball{Center: vector{1, 0, 2}, Radius: 2}, Options{Samples: 1000, Seed: 5, Threads: threads}); err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(results[0], results[1]) {
		t.Errorf("one thread gives %v, and three %v", results[0], results[1])
	}
	if want := (Value{Limit: 137.01098029057127, Finite: 79.06205536382969, Stderr: 0.04920116502604094}); results[0].Kinks != want {
		t.Errorf("the kinks are %#v, want %#v", results[0].Kinks, want)
	}
}

func BenchmarkSegment(b *testing.B) {
	for _, shape := range [][2]int{{64, 2}, {1e6, 3}, {8, 50}} {
		b.Run(fmt.Sprintf("widths=%dx%d", shape[0], shape[1]), func(b *testing.B) {
			law := network.Law{Widths: repeated(shape[0], shape[1]), Init: network.He}
			for b.Loop() {
				if _, err := Segment(b.Context(), law, vector{-1}, vector{1}, Options{Threads: 1}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
