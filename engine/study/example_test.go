package study_test

import (
	"context"
	"fmt"
	"log"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/study"
	"github.com/crease/crease/engine/train"
)

func ExampleRun() {
	data := train.Data{Classes: []string{"low", "high"}}
	for i := range 40 {
		class := i % 2
		data.Rows = append(data.Rows, []float64{float64(i%5 + 10*class), float64(i % 7)})
		data.Labels = append(data.Labels, class)
	}
	law := network.Law{Widths: []int{16, 16}, Init: network.He}
	design := study.Design{Splits: 2, Seeds: 2, Segments: 20, Checkpoints: []int{50}}
	result, err := study.Run(context.Background(), data, law, design, study.Options{})
	if err != nil {
		log.Fatal(err)
	}
	trained := result.Summaries()[1]
	fmt.Println("accuracy", trained.Accuracy.Mean)
	for _, family := range trained.Families {
		fmt.Printf("%s: %.1f to %.1f switches\n", family.Name, family.Initial, family.Trained)
	}
	// Output:
	// accuracy 1
	// within:low: 8.6 to 6.8 switches
	// within:high: 5.2 to 4.2 switches
	// between: 21.1 to 22.0 switches
	// control: 13.5 to 12.8 switches
}
