package portable

import (
	"math"
	"math/rand/v2"
	"testing"
)

func sine(x float64) float64   { s, _ := Sincos(x); return s }
func cosine(x float64) float64 { _, c := Sincos(x); return c }
func lgamma(x float64) float64 { v, _ := math.Lgamma(x); return v }

var functions = []struct {
	name         string
	ours, theirs func(float64) float64
	low, high    float64
	absolute     float64 // allowed beside the relative error
	fingerprint  uint64
}{
	{"Log near 1", Log, math.Log, 0.3, 3, 0, 0x20817f7ef68b85d1},
	{"Log", Log, math.Log, 0, 1e300, 0, 0xf1b6d19ae7b311a9},
	{"Log1p near 0", Log1p, math.Log1p, -1e-9, 1e-9, 0, 0xabb3fa55f66c8593},
	{"Log1p", Log1p, math.Log1p, -1, 5, 0, 0xfe4799580ae05a55},
	{"Exp", Exp, math.Exp, -700, 700, 0, 0x29d7b7f1ab07d1c7},
	{"LogGamma", LogGamma, lgamma, 0, 40, 2e-14, 0x9132c6ff4c4ecb2a},
	{"sine", sine, math.Sin, -50, 50, 1e-16, 0xf70aea39bf8ef085},
	{"cosine", cosine, math.Cos, -50, 50, 1e-16, 0x180f26b95241d690},
	{"Atan2 right", func(y float64) float64 { return Atan2(y, 1) }, math.Atan, -4, 4, 0, 0x119d4dc0d3c0b307},
	{"Atan2 left", func(y float64) float64 { return Atan2(y, -2) }, func(y float64) float64 { return math.Atan2(y, -2) }, -9, 9, 0, 0xdf6fcc21e3870610},
}

// The fingerprint folds every result's bits, so it fails on a machine that
// rounds even one of them differently.
func TestCloseToMathAndTheSameEverywhere(t *testing.T) {
	for _, f := range functions {
		rng := rand.New(rand.NewPCG(1, 2))
		var fingerprint uint64
		for range 5000 {
			x := math.FMA(rng.Float64(), f.high-f.low, f.low)
			got, want := f.ours(x), f.theirs(x)
			if !(math.Abs(got-want) <= 0x1p-50*math.Abs(want)+f.absolute) {
				t.Fatalf("%s(%v) = %v, want %v", f.name, x, got, want)
			}
			fingerprint = fingerprint*1099511628211 + math.Float64bits(got)
		}
		if fingerprint != f.fingerprint {
			t.Errorf("%s has fingerprint %#x, want %#x", f.name, fingerprint, f.fingerprint)
		}
	}
}

func TestEdgesOfTheDomains(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	check := func(name string, got, want float64) {
		t.Helper()
		if got != want && !(math.IsNaN(got) && math.IsNaN(want)) && !(math.Abs(got/want-1) < 1e-15) {
			t.Errorf("%s = %v, want %v", name, got, want)
		}
	}
	check("Log(0)", Log(0), -inf)
	check("Log(1)", Log(1), 0)
	check("Log(-1)", Log(-1), nan)
	check("Log(inf)", Log(inf), inf)
	check("Log(2^-1074)", Log(0x1p-1074), -1074*math.Ln2)
	check("Log1p(-1)", Log1p(-1), -inf)
	check("Log1p(inf)", Log1p(inf), inf)
	check("Exp(0)", Exp(0), 1)
	check("Exp(709.7)", Exp(709.7), 1.6549840276802644e308)
	check("Exp(709.9)", Exp(709.9), inf)
	check("Exp(-inf)", Exp(-inf), 0)
	check("sine(inf)", sine(inf), nan)
	edges := []float64{0, math.Copysign(0, -1), 1, -1, inf, -inf, nan}
	for _, y := range edges {
		for _, x := range edges {
			check("Atan2", Atan2(y, x), math.Atan2(y, x))
		}
	}
}
