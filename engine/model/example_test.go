package model_test

import (
	"fmt"
	"log"

	"github.com/crease/crease/engine/model"
)

func ExampleLoad() {
	m, err := model.Load("testdata/softmax.onnx", model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Network.Dim(), m.Network.Widths(), m.Network.Outputs())
	fmt.Println(m.Notes[0])
	// Output:
	// 4 [12] 3
	// the final step (Softmax) is dropped: the outputs are the raw values before it
}

func ExampleLoad_weightsAlone() {
	m, err := model.Load("testdata/leaky-state.safetensors", model.Options{Slope: new(0.01)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Network.Widths(), m.Network.Layers[0].SlopeOf(0))
	// Output: [16 16] 0.01
}
