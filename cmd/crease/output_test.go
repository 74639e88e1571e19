package main

import (
	"encoding/json"
	"math"
	"testing"
)

func TestFormatting(t *testing.T) {
	table := newTextTable("name", "value")
	table.add("σ", 1.0/3)
	table.add("longer", null)
	encoded, err := json.Marshal(numbers([]float64{1.5, math.NaN(), math.Inf(1)}))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{table.String(), "name       value\nσ       0.333333\nlonger         -\n"},
		{string(encoded), "[1.5,null,null]"},
		{withError(54.06312, 0.0123), "54.063 ± 0.012"},
		{withError(1e-40, 2e-42), "1e-40 ± 2e-42"},
		{withError(2.63313e-62, 9.8e-64), "2.633e-62 ± 9.8e-64"},
		{withError(0, 2e-42), "0 ± 2e-42"},
		{withError(3, null), "3"},
		{plural(1234567, "network"), "1,234,567 networks"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
