package stat

import (
	"encoding/json"
	"math"
	"testing"
)

func TestSummary(t *testing.T) {
	var m Moments
	if s := m.Summary(); !math.IsNaN(s.Mean) {
		t.Errorf("no values have the summary %+v", s)
	}
	for _, x := range []uint64{1, 2, 3, 6} {
		m.Add(x)
	}
	got, want := m.Summary().Scale(0.5), Summary{4, 1.5, math.Sqrt(3.5 / 3 / 4), 3.5 / 3}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// The largest values, 2^41 of them (over 2e12), keep their variance of 1 through a save.
func TestNoOverflow(t *testing.T) {
	var m, loaded Moments
	m.Add(math.MaxUint64)
	m.Add(math.MaxUint64 - 2)
	for range 40 {
		m.Merge(m)
	}
	data, err := json.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &loaded); err != nil || loaded != m {
		t.Fatalf("%s loads as %v, %v", data, loaded, err)
	}
	const n = 1 << 41
	if s := loaded.Summary(); s.N != n || s.Mean != 1<<64 || s.Variance != n/(n-1.0) {
		t.Errorf("got %+v", s)
	}
}
