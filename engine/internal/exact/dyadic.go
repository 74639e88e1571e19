package exact

import (
	"math"
	"math/big"
	"math/bits"
)

// noExponent is the exponent of 0, which is a whole multiple of any power of two.
const noExponent = math.MaxInt32

// split writes v as an odd integer times 2^exponent.
func split(v float64) (odd int64, exponent int) {
	if v == 0 {
		return 0, noExponent
	}
	raw := math.Float64bits(v)
	mantissa, biased := raw&(1<<52-1), int(raw>>52&0x7FF)
	if biased > 0 {
		mantissa |= 1 << 52
	}
	zeros := bits.TrailingZeros64(mantissa)
	odd = int64(mantissa >> zeros)
	if v < 0 {
		odd = -odd
	}
	return odd, max(biased, 1) - 1075 + zeros
}

// leastExponent is the largest e ≤ most for which every value is a whole multiple of 2^e.
func leastExponent(most int, values ...float64) int {
	for _, v := range values {
		_, exponent := split(v)
		most = min(most, exponent)
	}
	return most
}

// setScaled sets z to the whole number v/2^exponent.
func setScaled(z *big.Int, v float64, exponent int) *big.Int {
	odd, own := split(v)
	if odd == 0 {
		return z.SetInt64(0)
	}
	shift := uint(own - exponent)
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
