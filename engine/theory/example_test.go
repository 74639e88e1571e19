package theory_test

import (
	"context"
	"fmt"
	"log"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/theory"
)

func ExampleSegment() {
	law := network.Law{Widths: []int{64, 64}}
	p, err := theory.Segment(context.Background(), law, []float64{-1}, []float64{1}, theory.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("regions: %.2f in the limit, %.2f at this width\n", 1+p.Kinks.Limit, 1+p.Kinks.Finite)
	// Output: regions: 54.33 in the limit, 54.06 at this width
}
