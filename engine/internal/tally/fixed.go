package tally

import "math"

// FixedUnit is the real value of 1 in fixed point.
const FixedUnit = 1.0 / (1 << 32)

// Fixed rounds x, from 0 up to 2^32, to a multiple of FixedUnit, so that it can
// be tallied. Scale the tally's summary by FixedUnit.
func Fixed(x float64) uint64 { return uint64(math.Round(x / FixedUnit)) }
