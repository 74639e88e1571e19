package train_test

import (
	"context"
	"fmt"
	"log"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/train"
)

func ExampleFit() {
	xor := train.Data{Rows: [][]float64{{0, 0}, {0, 10}, {10, 0}, {10, 10}}, Labels: []int{0, 1, 1, 0}}
	recipe := train.Recipe{Law: network.Law{Widths: []int{16}, Init: network.He}, Epochs: 200}
	model, err := train.Fit(context.Background(), xor, recipe)
	if err != nil {
		log.Fatal(err)
	}
	y, err := model.Network.Eval([]float64{0, 10})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Train.Accuracy, y[0] > 0)
	// Output: 1 true
}
