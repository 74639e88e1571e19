package surface_test

import (
	"context"
	"fmt"
	"log"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/surface"
)

// relu(x − 0.6) switches on a line that cuts the unit disc for a length of 1.6.
func ExampleEstimate() {
	net := &network.Network{Layers: []network.Layer{
		{Weight: []float64{1, 0}, Bias: []float64{-0.6}},
		{Weight: []float64{1}, Bias: []float64{0}},
	}}
	ball := surface.Ball{Center: []float64{0, 0}, Radius: 1}
	results, err := surface.Estimate(context.Background(), net, []surface.Ball{ball}, surface.Options{Chords: 5000})
	if err != nil {
		log.Fatal(err)
	}
	density := results[0].Total.Scale(ball.DensityPerCount())
	fmt.Printf("length %.1f ± %.2f\n", ball.Measure(density.Mean), ball.Measure(density.Stderr))
	// Output: length 1.6 ± 0.02
}
