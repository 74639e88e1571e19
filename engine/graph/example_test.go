package graph_test

import (
	"context"
	"fmt"
	"log"

	"github.com/crease/crease/engine/graph"
	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/plane"
)

// Two neurons cut the square into quadrants, whose graph is a cycle of four.
func ExampleExact() {
	net := &network.Network{Layers: []network.Layer{
		{Weight: []float64{1, 0, 0, 1}, Bias: []float64{0, 0}},
		{Weight: []float64{3, 4}, Bias: []float64{0}},
	}}
	g, err := graph.Exact(context.Background(), net, plane.Plane{Box: plane.Square()}, graph.Options{})
	if err != nil {
		log.Fatal(err)
	}
	m, err := g.Measure(context.Background(), 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d nodes, %d edges, entropy %.4f, λ2 %.4f, Lipschitz %.4f\n", m.Nodes, m.Edges, m.Entropy, m.Lambda2, m.Lipschitz)
	// Output: 4 nodes, 4 edges, entropy 1.3863, λ2 1.0000, Lipschitz 5.0000
}
