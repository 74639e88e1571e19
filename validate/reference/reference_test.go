package reference_test

import (
	"go/build"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/crease/crease/validate"
	"github.com/crease/crease/validate/reference"
	"github.com/crease/crease/validate/specimen"
)

func TestExactSegmentOnKnownCases(t *testing.T) {
	for _, c := range validate.ChordCases() {
		for i, want := range c.Segments {
			if testing.Short() && (i > 0 || want.Breakpoints > 100) {
				break
			}
			got := reference.ExactSegment(c.Network, want.From, want.To)
			if !slices.Equal(got.Switches, want.Switches) || got.Breakpoints != want.Breakpoints || got.Kinks != want.Kinks {
				t.Errorf("%s, segment %d: got %+v, want %+v", c.Name, i, got, want)
			}
			var times []float64
			for _, e := range got.Events {
				times = append(times, e.T)
			}
			if want.T != nil && !slices.Equal(slices.Compact(times), slices.Compact(want.T)) {
				t.Errorf("%s, segment %d: switches at %v, want %v", c.Name, i, times, want.T)
			}
		}
	}
}

func TestFloatSegmentOnOrdinaryNetworks(t *testing.T) {
	draws := uint64(40)
	if testing.Short() {
		draws = 4
	}
	for _, kind := range specimen.Kinds() {
		for i := uint64(0); kind.Ordinary && i < draws; i++ {
			source := specimen.New(1, i)
			net := source.Network(kind, specimen.Shape{MaxWidth: 8, MaxDepth: 3})
			p, q := source.Point(net.Dim()), source.Point(net.Dim())
			got, want := reference.FloatSegment(net, p, q), reference.ExactSegment(net, p, q)
			for k := range min(len(got.Events), len(want.Events)) {
				if difference := got.Events[k].T - want.Events[k].T; -1e-9 < difference && difference < 1e-9 {
					got.Events[k].T = want.Events[k].T
				}
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s %d: got %+v, want %+v", kind.Name, i, got, want)
			}
		}
	}
}

// The degenerate kinds are there to defeat plain floating point, so they must.
func TestDegenerateKindsAreHard(t *testing.T) {
	if testing.Short() {
		t.Skip("needs many rational segments")
	}
	for _, kind := range specimen.Kinds() {
		hard := kind.Ordinary
		for i := uint64(0); !hard && i < 200; i++ {
			source := specimen.New(1, i)
			net := source.Network(kind, specimen.Shape{MaxWidth: 6, MaxDepth: 3})
			if err := net.Check(); err != nil {
				t.Fatalf("%s %d: %v", kind.Name, i, err)
			}
			p, q := source.Point(net.Dim()), source.Point(net.Dim())
			plain, exact := reference.FloatSegment(net, p, q), reference.ExactSegment(net, p, q)
			hard = plain.Breakpoints != exact.Breakpoints || plain.Kinks != exact.Kinks
		}
		if !hard {
			t.Errorf("plain floating point counts every %s network right", kind.Name)
		}
	}
}

func TestExactPlaneOnKnownCases(t *testing.T) {
	for _, want := range validate.PlaneCases() {
		if testing.Short() && want.Cells > 20 {
			continue
		}
		got := reference.ExactPlane(want.Network, want.Box)
		degree := make([]int, len(got.Cells))
		for _, pair := range got.Facets {
			degree[pair[0]]++
			degree[pair[1]]++
		}
		counts := []int{len(got.Cells), got.Vertices, len(got.Facets), len(got.Hamming), slices.Max(degree)}
		if known := []int{want.Cells, want.Vertices, want.FacetEdges, want.HammingEdges, want.MaxDegree}; !slices.Equal(counts, known) {
			t.Errorf("%s: cells, vertices, facets, Hamming edges and degree are %v, want %v", want.Name, counts, known)
		}
		reals, known := append(got.SwitchLength, got.Entropy), append(want.SwitchLength, want.Entropy)
		if want.BoundaryLength != nil {
			reals, known = append(reals, got.BoundaryLength), append(known, *want.BoundaryLength)
		}
		if !floats.EqualApprox(reals, known, 1e-9) {
			t.Errorf("%s: switch lengths, entropy and boundary are %v, want %v", want.Name, reals, known)
		}
	}
}

func TestSharesOnlyTheNetworkType(t *testing.T) {
	self, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range self.Imports {
		if strings.Contains(path, "/crease/") && !strings.HasSuffix(path, "/engine/network") {
			t.Errorf("the reference imports %s", path)
		}
	}
}
