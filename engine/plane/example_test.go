package plane_test

import (
	"context"
	"fmt"
	"log"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/plane"
)

func ExampleSlice() {
	// relu(a) + 2·relu(b − 0.5)
	net := &network.Network{Layers: []network.Layer{
		{Weight: []float64{1, 0, 0, 1}, Bias: []float64{0, -0.5}},
		{Weight: []float64{1, 2}, Bias: []float64{0}},
	}}
	result, err := plane.Slice(context.Background(), net, plane.Plane{Box: plane.Square()}, plane.Options{
		Visit: func(c *plane.Cell) error {
			_, err := fmt.Printf("pattern %02b, area %v, map %v\n", c.Pattern[0], c.Area, c.Map[0])
			return err
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", result.Counts)
	// Output:
	// pattern 11, area 0.5, map [1 2 -1]
	// pattern 01, area 1.5, map [1 0 0]
	// pattern 10, area 0.5, map [0 2 -1]
	// pattern 00, area 1.5, map [0 0 0]
	// {Cells:4 Vertices:9 FacetEdges:4}
}
