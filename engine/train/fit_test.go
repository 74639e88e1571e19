package train

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/crease/crease/engine/network"
)

func TestFitScoresTheModelThatItReturns(t *testing.T) {
	_, d := problem(60, 0, 3, 3)
	for _, row := range d.Rows {
		row[0] = 5 + row[0]/100
	}
	for _, raw := range []bool{false, true} {
		m := must(Fit(t.Context(), d, Recipe{Law: network.Law{Widths: []int{8}, Init: network.Torch}, Epochs: 5, Holdout: 0.25, Raw: raw}))
		training, test, err := d.Split(0.25, true, 0, 0)
		if err != nil {
			t.Fatal(err)
		}
		if math.Abs(m.Train.Loss-plainLoss(m.Network, training)) > 1e-10 || math.Abs(m.Test.Loss-plainLoss(m.Network, test)) > 1e-10 {
			t.Errorf("raw %t: the losses %v and %v are not those of the model on the raw rows", raw, m.Train.Loss, m.Test.Loss)
		}
		if scaled := math.Abs(m.Network.Layers[0].Weight[0]) > 1; scaled == raw {
			t.Errorf("raw %t: the first weight is %v", raw, m.Network.Layers[0].Weight[0])
		}
	}
}

func TestInterruptedFitKeepsItsEpochs(t *testing.T) {
	_, d := problem(20, 0, 3, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := Recipe{Law: network.Law{Widths: []int{8}}, Epochs: 1}
	want := must(Fit(ctx, d, r))
	r.Epochs, r.Progress = 100, func(done, total uint64) {
		if done == 1 && total == 100 {
			cancel()
		}
	}
	got, err := Fit(ctx, d, r)
	if !errors.Is(err, context.Canceled) || got.Epochs != 1 || got.Network.Digest() != want.Network.Digest() {
		t.Errorf("got %+v and %v, want the model after one epoch and an interruption", got, err)
	}
}

func TestFitNamesUnusableLabels(t *testing.T) {
	unique := make([]int, 30)
	for i := range unique {
		unique[i] = 1
	}
	for _, c := range []struct {
		sizes   []int
		holdout float64
		want    string
	}{
		{[]int{0, 9}, 0, `only one class, "1"`},
		{unique, 0, "30 rows have 30 different labels"},
		{[]int{9, 1}, 0.5, `the class "1" is too small`},
		{[]int{3, 3}, 0.1, "holds out no row"},
		{[]int{3, 3}, 30, "a share of 30"},
	} {
		_, err := Fit(t.Context(), numbered(c.sizes...), Recipe{Law: network.Law{Widths: []int{2}}, Holdout: c.holdout})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
