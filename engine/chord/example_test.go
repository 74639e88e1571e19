package chord_test

import (
	"context"
	"fmt"
	"log"

	"github.com/crease/crease/engine/chord"
	"github.com/crease/crease/engine/network"
)

// The network is relu(x) + relu(−x) = |x|: two neurons switch at one kink.
func ExampleTracer_Trace() {
	net := &network.Network{Layers: []network.Layer{
		{Weight: []float64{1, -1}, Bias: []float64{0, 0}},
		{Weight: []float64{1, 1}, Bias: []float64{0}},
	}}
	tracer, err := chord.New(net, chord.Options{Events: true})
	if err != nil {
		log.Fatal(err)
	}
	result, err := tracer.Trace(context.Background(), []float64{-1}, []float64{3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("switches:", result.Switches, "kinks:", result.Kinks, "at t =", result.Events[0].T)
	// Output: switches: [2] kinks: 1 at t = 0.25
}
