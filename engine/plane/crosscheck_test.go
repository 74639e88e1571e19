package plane_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/crease/crease/engine/chord"
	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/plane"
	"github.com/crease/crease/engine/surface"
	"github.com/crease/crease/kernel"
)

// tilted is a plane through three random points.
func tilted(t *testing.T, dim int) plane.Plane {
	rng := rand.New(rand.NewPCG(9, 9))
	p, err := plane.Through(normals(rng, dim, 1), normals(rng, dim, 1), normals(rng, dim, 1))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func leaky(net *network.Network, slope float64) *network.Network {
	for l, layer := range net.Hidden() {
		net.Layers[l].Slope = slices.Repeat([]float64{slope}, layer.Width())
	}
	return net
}

// turn is positive if r lies left of p → q.
func turn(p, q, r plane.Point) float64 { return (q[0]-p[0])*(r[1]-p[1]) - (q[1]-p[1])*(r[0]-p[0]) }

func cross(p, q, r, s plane.Point) bool {
	return turn(p, q, r)*turn(p, q, s) < 0 && turn(r, s, p)*turn(r, s, q) < 0
}

func TestLinesCrossWhatTraceFinds(t *testing.T) {
	rng, p := rand.New(rand.NewPCG(2, 2)), tilted(t, 5)
	inside := func() plane.Point {
		return plane.Point{p.Box.A0 + rng.Float64()*(p.Box.A1-p.Box.A0), p.Box.B0 + rng.Float64()*(p.Box.B1-p.Box.B0)}
	}
	for _, net := range []*network.Network{gaussian(1, 5, effort(70, 6), 9, effort(130, 5), 4), leaky(gaussian(2, 5, 7, effort(80, 4), 5, 1), 0.1)} {
		got := sliceAll(t, net, p, plane.Options{})
		for range effort(20, 2) {
			from, to := inside(), inside()
			var crossed, traced []plane.Side
			for _, e := range got.Edges {
				if cross(from, to, e.From, e.To) {
					crossed = append(crossed, e.Side)
				}
			}
			changes := 0
			for _, s := range got.Boundary {
				if cross(from, to, s.From, s.To) {
					changes++
				}
			}
			job := chord.Job{Options: chord.Options{Events: true}, Classes: true, Threads: 1}
			if err := chord.TraceAll(t.Context(), net, chord.OneSegment(p.Input(from), p.Input(to)), job, func(r *chord.Report) error {
				for _, e := range r.Events {
					traced = append(traced, plane.Side{Layer: e.Layer, Neuron: e.Neuron})
				}
				changes -= len(r.ClassChanges)
				return nil
			}); err != nil {
				t.Fatal(err)
			}
			for _, sides := range [][]plane.Side{crossed, traced} {
				slices.SortFunc(sides, func(a, b plane.Side) int { return (a.Layer-b.Layer)<<16 + a.Neuron - b.Neuron })
			}
			if !slices.Equal(crossed, traced) || changes != 0 {
				t.Fatalf("%v to %v crosses %v and %d class changes too many; trace finds %v", from, to, crossed, changes, traced)
			}
		}
	}
}

// inUnitDisc is the length of the part of a segment that lies in the unit disc.
func inUnitDisc(p, q plane.Point) float64 {
	length := p.Distance(q)
	nearest := -(p[0]*(q[0]-p[0]) + p[1]*(q[1]-p[1])) / length
	half := math.Sqrt(max(0, 1-math.Pow(turn(p, q, plane.Point{})/length, 2)))
	return max(0, min(length, nearest+half)-max(0, nearest-half))
}

func TestSwitchLengthAgreesWithCrofton(t *testing.T) {
	net, ball := gaussian(6, 2, 12, 10, 8, 1), surface.Ball{Center: []float64{0, 0}, Radius: 1}
	got := sliceAll(t, net, square, plane.Options{})
	inBox, inDisc := make([]float64, 3), make([]float64, 3)
	for _, e := range got.Edges {
		inBox[e.Layer-1] += e.From.Distance(e.To)
		inDisc[e.Layer-1] += inUnitDisc(e.From, e.To)
	}
	if !allNear(got.SwitchLength, inBox, 1e-12) {
		t.Errorf("the switch lengths are %v, but the edges add up to %v", got.SwitchLength, inBox)
	}
	estimates, err := surface.Estimate(t.Context(), net, []surface.Ball{ball}, surface.Options{Chords: effort(100_000, 200), Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	for l, count := range estimates[0].Switches {
		if scale := ball.Measure(ball.DensityPerCount()); !(math.Abs(scale*count.Mean-inDisc[l]) < 4*scale*count.Stderr) {
			t.Errorf("layer %d: %v in the disc, but Crofton gives %v ± %v", l+1, inDisc[l], scale*count.Mean, scale*count.Stderr)
		}
	}
}

// forward returns every layer's z at an input.
func forward(net *network.Network, x []float64) (zs [][]float64) {
	for _, layer := range net.Layers {
		z, out := slices.Clone(layer.Bias), make([]float64, layer.Width())
		for j := range z {
			for i, w := range layer.Row(j) {
				z[j] += w * x[i]
			}
			out[j] = max(z[j], 0) + layer.SlopeOf(j)*min(z[j], 0)
		}
		zs, x = append(zs, z), out
	}
	return zs
}

func TestCellsDescribeTheNetwork(t *testing.T) {
	net, p := leaky(gaussian(7, 4, effort(70, 5), 6, 3), -0.25), tilted(t, 4)
	for _, c := range sliceAll(t, net, p, plane.Options{}).cells {
		zs, pattern := forward(net, p.Input(c.Centroid)), bitsOf(net, c.Pattern)
		for k, z := range slices.Concat(zs[:2]...) {
			if (z > 0) != (pattern[k] == '1') {
				t.Fatalf("cell %d: neuron %d is %v at the centroid, against the pattern", c.Index, k, z)
			}
		}
		for i, v := range c.Vertices {
			zs = forward(net, p.Input(v))
			if mapped := []float64{c.Map[0].At(v), c.Map[1].At(v), c.Map[2].At(v)}; !allNear(mapped, zs[2], 1e-10) {
				t.Fatalf("cell %d: its map gives %v at %v, want %v", c.Index, mapped, v, zs[2])
			}
			if side := c.Sides[i]; side.Layer > 0 && !near(zs[side.Layer-1][side.Neuron], 0, 1e-10) {
				t.Fatalf("cell %d: %+v does not vanish on its side", c.Index, side)
			}
		}
		for _, r := range c.Regions {
			for _, v := range r.Vertices {
				if outputs := forward(net, p.Input(v))[2]; !near(outputs[r.Class], slices.Max(outputs), 1e-10) {
					t.Fatalf("cell %d: class %d loses at %v, to %v", c.Index, r.Class, v, outputs)
				}
			}
		}
	}
}

func TestSameOnEveryKernelAndThreadCount(t *testing.T) {
	for name, net := range map[string]*network.Network{
		"gaussian": gaussian(8, 2, effort(40, 6), effort(140, 5), effort(70, 4), 3),
		"ternary":  rewrite(gaussian(9, 2, effort(30, 6), effort(70, 5), 9, 2), roundTo(0.5), roundTo(0.5)),
	} {
		want := sliceAll(t, net, square, plane.Options{Threads: 1})
		check := func(t *testing.T, threads int) {
			if got := sliceAll(t, net, square, plane.Options{Threads: threads}); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: %v on %d threads gives other cells", name, kernel.Active(), threads)
			}
			// Asking for less takes other paths.
			got, err := plane.Slice(t.Context(), net, square, plane.Options{Threads: threads, Boundary: true})
			if err != nil {
				t.Fatal(err)
			}
			if got.Edges = want.Edges; !reflect.DeepEqual(got, want.Result) {
				t.Errorf("%s: %v on %d threads gives other measures", name, kernel.Active(), threads)
			}
		}
		onEveryKernel(t, func(t *testing.T) { check(t, 2) })
		for _, threads := range []int{1, 3, 16}[:effort(3, 1)] {
			check(t, threads)
		}
	}
}
