package exact

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestDotMatchesBigInt(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var s sum
	for trial := range 300 {
		var in signals
		var weights []float64
		for place := range rng.IntN(12) {
			// Runs of ones make carries travel far.
			value, mantissa := in.add(place), float64(1<<53-1)
			value.Sub(value.Lsh(big.NewInt(1), rng.UintN(300)), big.NewInt(rng.Int64N(3)))
			if rng.IntN(3) == 0 {
				value.Neg(value)
			}
			if rng.IntN(2) == 0 {
				mantissa = float64(rng.Int64N(1<<54)-1<<53) * float64(rng.IntN(3))
			}
			weights = append(weights, math.Ldexp(mantissa, -rng.IntN(1+4*trial)))
		}
		unit := leastExponent(0, weights...)
		var want, term big.Int
		for place, w := range weights {
			want.Add(&want, term.Mul(setScaled(&term, w, unit), &in.values[place]))
		}
		if got := s.dot(&term, weights, 1, unit, &in); got.Cmp(&want) != 0 {
			t.Fatalf("trial %d: %v, want %v", trial, got, &want)
		}
	}
}
