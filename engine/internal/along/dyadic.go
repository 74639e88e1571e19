package along

import (
	"math"
	"math/big"
	"math/bits"
)

// dyadic is digits·2^exponent. Floats are such numbers, and so are their sums
// and products. The zero value is 0.
type dyadic struct {
	digits   big.Int
	exponent int
}

func (z *dyadic) sign() int { return z.digits.Sign() }

func (z *dyadic) set(x *dyadic) {
	z.digits.Set(&x.digits)
	z.exponent = x.exponent
}

func (z *dyadic) setFloat(v float64) *dyadic {
	mantissa, exponent := math.Frexp(v)
	digits := int64(mantissa * (1 << 53))
	zeros := min(bits.TrailingZeros64(uint64(digits)), 53)
	z.digits.SetInt64(digits >> zeros)
	z.exponent = exponent - 53 + zeros
	return z
}

func (z *dyadic) multiply(x, y *dyadic) *dyadic {
	z.digits.Mul(&x.digits, &y.digits)
	z.exponent = x.exponent + y.exponent
	return z
}

// fraction is above/below, with below positive.
type fraction struct{ above, below dyadic }

func (z *fraction) set(x *fraction) {
	z.above.set(&x.above)
	z.below.set(&x.below)
}

func (z *fraction) setWhole(n float64) {
	z.above.setFloat(n)
	z.below.setFloat(1)
}

// setRoot solves intercept + slope·t = 0.
func (z *fraction) setRoot(intercept, slope *dyadic) {
	z.above.set(intercept)
	z.below.set(slope)
	negated := &z.above.digits
	if slope.sign() < 0 {
		negated = &z.below.digits
	}
	negated.Neg(negated)
}

// arithmetic has the operations that need scratch space.
type arithmetic struct {
	shifted     big.Int
	left, right dyadic
	x, y, ratio big.Float
}

// align returns the digits of x and y over a common exponent.
func (a *arithmetic) align(x, y *dyadic) (_, _ *big.Int, exponent int) {
	switch gap := x.exponent - y.exponent; {
	case x.sign() == 0:
		return &x.digits, &y.digits, y.exponent
	case y.sign() == 0 || gap == 0:
		return &x.digits, &y.digits, x.exponent
	case gap > 0:
		return a.shifted.Lsh(&x.digits, uint(gap)), &y.digits, y.exponent
	default:
		return &x.digits, a.shifted.Lsh(&y.digits, uint(-gap)), x.exponent
	}
}

func (a *arithmetic) add(z, x, y *dyadic) {
	left, right, exponent := a.align(x, y)
	z.digits.Add(left, right)
	z.exponent = exponent
}

func (a *arithmetic) subtract(z, x, y *dyadic) {
	left, right, exponent := a.align(x, y)
	z.digits.Sub(left, right)
	z.exponent = exponent
}

// scaledAt is intercept + slope·t, times t's denominator.
func (a *arithmetic) scaledAt(intercept, slope *dyadic, t *fraction) *dyadic {
	a.add(&a.left, a.left.multiply(intercept, &t.below), a.right.multiply(slope, &t.above))
	return &a.left
}

// signAfter is the sign of intercept + slope·t just after t.
func (a *arithmetic) signAfter(intercept, slope *dyadic, t *fraction) int {
	if sign := a.scaledAt(intercept, slope, t).sign(); sign != 0 {
		return sign
	}
	return slope.sign()
}

// order is the sign of x − y. It leaves that difference's numerator in a.left.
func (a *arithmetic) order(x, y *fraction) int {
	a.subtract(&a.left, a.left.multiply(&x.above, &y.below), a.right.multiply(&y.above, &x.below))
	return a.left.sign()
}

// distance sets z to to − from, rounded to far more bits than a float has.
func (a *arithmetic) distance(z *dyadic, from, to *fraction) {
	const kept = 192
	a.order(to, from)
	below := a.right.multiply(&from.below, &to.below)
	shift := max(0, kept+below.digits.BitLen()-a.left.digits.BitLen())
	z.digits.Quo(a.shifted.Lsh(&a.left.digits, uint(shift)), &below.digits)
	z.exponent = a.left.exponent - below.exponent - shift
}

// float rounds above/below.
func (a *arithmetic) float(above, below *dyadic) float64 {
	a.ratio.SetPrec(53).Quo(a.x.SetPrec(0).SetInt(&above.digits), a.y.SetPrec(0).SetInt(&below.digits))
	v, _ := a.ratio.SetMantExp(&a.ratio, above.exponent-below.exponent).Float64()
	return v
}
