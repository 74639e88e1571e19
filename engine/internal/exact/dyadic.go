package exact

import (
	"math"
	"math/big"
	"math/bits"
)

// splitMagnitude writes |v|, which is not 0, as an odd integer times 2^exponent.
func splitMagnitude(v float64) (odd uint64, exponent int) {
	raw := math.Float64bits(v)
	biased := raw >> 52 & 0x7FF
	mantissa := raw&(1<<52-1) | min(biased, 1)<<52
	zeros := bits.TrailingZeros64(mantissa)
	return mantissa >> (zeros & 63), int(max(biased, 1)) - 1075 + zeros
}

func signBit(v float64) uint { return uint(math.Float64bits(v) >> 63) }

// leastExponent is the largest e ≤ most for which every value is a whole multiple of 2^e.
func leastExponent(most int, values ...float64) int {
	for _, v := range values {
		if v != 0 {
			_, exponent := splitMagnitude(v)
			most = min(most, exponent)
		}
	}
	return most
}

// setScaled sets z to the whole number v/2^exponent.
func setScaled(z *big.Int, v float64, exponent int) *big.Int {
	if v == 0 {
		return z.SetInt64(0)
	}
	magnitude, own := splitMagnitude(v)
	odd, shift := int64(magnitude)*(1-2*int64(signBit(v))), uint(own-exponent)
	if shift < 63 && odd<<shift>>shift == odd {
		return z.SetInt64(odd << shift)
	}
	return z.Lsh(z.SetInt64(odd), shift)
}

// ratio is |a/b| within a relative 2^-50, or an absolute 2^-1000. b is not 0.
func ratio(a, b *big.Int) float64 {
	top, topShift := leading(a)
	bottom, bottomShift := leading(b)
	if topShift == bottomShift {
		return top / bottom
	}
	return math.Ldexp(top/bottom, topShift-bottomShift)
}

// leading gives |x| as about value·2^shift.
func leading(x *big.Int) (value float64, shift int) {
	words := x.Bits()
	keep := min(len(words), 128/bits.UintSize)
	for i := range keep {
		value = float64(value*(1<<bits.UintSize)) + float64(words[len(words)-1-i])
	}
	return value, (len(words) - keep) * bits.UintSize
}
