package validate

import (
	_ "embed" // for the cases
	"encoding/json"
	"slices"

	"github.com/crease/crease/engine/network"
)

// The known cases: small networks, most of them degenerate, whose answers were
// computed in integer arithmetic apart from any code here. Counts hold exactly,
// and real numbers to 1e-9.
var (
	//go:embed testdata/chords.json
	chordCases []byte
	//go:embed testdata/planes.json
	planeCases []byte
)

// ChordCase is a network, and its answers on some segments.
type ChordCase struct {
	Name     string
	Network  *network.Network `json:"-"`
	Segments []ChordAnswer
}

// ChordAnswer is what a network does on one segment.
type ChordAnswer struct {
	From, To           []float64
	Switches           []int
	Breakpoints, Kinks int
	// T lists the breakpoints, or is nil where they are many.
	T []float64
}

// PlaneCase is a network, and its answers on a box.
type PlaneCase struct {
	Name            string
	Network         *network.Network `json:"-"`
	Box             [4]float64
	Cells, Vertices int
	FacetEdges      int `json:"facet_edges"`
	HammingEdges    int `json:"hamming_edges"`
	MaxDegree       int `json:"max_degree"`
	Entropy         float64
	SwitchLength    []float64 `json:"switch_length"`
	// These are nil where they are not known.
	BoundaryLength *float64 `json:"boundary_length"`
	Lambda2        *float64
}

// ChordCases returns the known cases on segments.
func ChordCases() []ChordCase {
	cases := decode[ChordCase](chordCases)
	for i, net := range caseNetworks(chordCases) {
		cases[i].Network = net
	}
	return cases
}

// PlaneCases returns the known cases on planes.
func PlaneCases() []PlaneCase {
	cases := decode[PlaneCase](planeCases)
	for i, net := range caseNetworks(planeCases) {
		cases[i].Network = net
	}
	return cases
}

func decode[T any](embedded []byte) (values []T) {
	if err := json.Unmarshal(embedded, &values); err != nil {
		panic(err)
	}
	return values
}

func caseNetworks(embedded []byte) (nets []*network.Network) {
	type layer struct {
		Weight [][]float64
		Bias   []float64
		Slope  float64
	}
	for _, c := range decode[struct{ Network struct{ Layers []layer } }](embedded) {
		net := &network.Network{}
		for _, l := range c.Network.Layers {
			dense := network.Layer{Weight: slices.Concat(l.Weight...), Bias: l.Bias}
			if l.Slope != 0 {
				dense.Slope = slices.Repeat([]float64{l.Slope}, len(l.Bias))
			}
			net.Layers = append(net.Layers, dense)
		}
		nets = append(nets, net)
	}
	return nets
}
