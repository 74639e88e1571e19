package sweep_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/sweep"
)

// Two layers of 16 have 14.056 regions on [−1, 1], on average.
func ExampleRun() {
	plan := sweep.Plan{Seed: 1, Rows: []sweep.Row{
		{Law: network.Law{Widths: []int{16, 16}}, Networks: 1000},
	}}
	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	results, err := sweep.Run(ctx, plan, sweep.Options{})
	cancel()
	if err != nil {
		log.Fatal(err)
	}
	r := results[0]
	fmt.Printf("%.2f ± %.2f regions, median %v\n", r.Regions.Mean, r.Regions.Stderr, r.Histogram.Quantile(0.5))
	// Output: 14.07 ± 0.11 regions, median 14
}
