package network_test

import (
	"fmt"
	"log"

	"github.com/crease/crease/engine/network"
)

func ExampleLaw_Draw() {
	law := network.Law{Widths: []int{64, 64}, Dim: 2, Init: network.He}
	net, err := law.Draw(1, 0) // seed 1, network 0
	if err != nil {
		log.Fatal(err)
	}
	y, err := net.Eval([]float64{0.5, -1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %.4f\n", net.Widths(), y)
	// Output: [64 64] [-0.0996]
}
