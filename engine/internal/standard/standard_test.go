package standard

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/crease/crease/engine/network"
)

func standardised(t *testing.T, raw [][]float64) [][]float64 {
	t.Helper()
	rows, err := Measure(raw).Apply(raw)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestAnyMagnitude(t *testing.T) {
	var raw [][]float64
	for _, v := range []float64{1, 2, 6} {
		raw = append(raw, []float64{v, v * 1e300, v * 1e-300, 0.1})
	}
	for i, row := range standardised(t, raw) {
		want := (raw[i][0] - 3) / math.Sqrt(14.0/3)
		if !floats.EqualApprox(row, []float64{want, want, want, 0}, 1e-14) {
			t.Errorf("row %d is %v, want %v three times and 0", i, row, want)
		}
	}
	if _, err := Measure(raw).Apply([][]float64{{0, 0, 1e300, 0}}); err == nil || !strings.Contains(err.Error(), "feature 2 overflows") {
		t.Errorf("a value far out of scale gives %v", err)
	}
}

func TestFoldedNetworkReadsRawRows(t *testing.T) {
	net, err := network.Law{Widths: []int{8}, Dim: 3, Outputs: 2}.Draw(1, 0)
	if err != nil {
		t.Fatal(err)
	}
	raw := [][]float64{{1000, 0.001, 4}, {1070, -0.002, 4}, {910, 0.0005, 4}, {1020, 0.003, 4}}
	folded, err := Measure(raw).Fold(net)
	if err != nil {
		t.Fatal(err)
	}
	for i, row := range standardised(t, raw) {
		want, _ := net.Eval(row)
		if got, err := folded.Eval(raw[i]); err != nil || !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("row %d gives %v, want %v", i, got, want)
		}
	}
}
