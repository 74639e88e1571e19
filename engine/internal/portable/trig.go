package portable

import "math"

// atanEighths holds atan(k/8).
var atanEighths = [...]float64{
	0, 0.12435499454676144, 0.24497866312686414, 0.35877067027057225, 0.4636476090008061,
	0.5585993153435624, 0.6435011087932844, 0.7188299996216245, math.Pi / 4,
}

// atanSeries is (atan(r)/r − 1)/r² as a series in r², for |r| ≤ 1/16.
var atanSeries = [...]float64{-1. / 3, 1. / 5, -1. / 7, 1. / 9, -1. / 11, 1. / 13}

// Series in r², for |r| ≤ π/4: (sin(r)/r − 1)/r² and (cos(r) − 1)/r².
var (
	sinSeries = [...]float64{
		-1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800,
		-1. / 1307674368000, 1. / 355687428096000,
	}
	cosSeries = [...]float64{
		-1. / 2, 1. / 24, -1. / 720, 1. / 40320, -1. / 3628800, 1. / 479001600,
		-1. / 87178291200, 1. / 20922789888000,
	}
)

// Atan2 returns the angle of the point (x, y), from −π to π.
func Atan2(y, x float64) float64 {
	low, high := math.Abs(y), math.Abs(x)
	steep := low > high
	if steep {
		low, high = high, low
	}
	var angle float64
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return math.NaN()
	case high == 0:
	case low == high:
		angle = math.Pi / 4
	default:
		angle = atanOfFraction(low / high)
	}
	if steep {
		angle = math.Pi/2 - angle
	}
	if math.Signbit(x) {
		angle = math.Pi - angle
	}
	return math.Copysign(angle, y)
}

// atanOfFraction takes 0 ≤ a ≤ 1, and uses atan a = atan c + atan((a − c)/(1 + ac))
// with c the nearest eighth.
func atanOfFraction(a float64) float64 {
	k := int(float64(8*a) + 0.5)
	if k > 0 {
		c := float64(k) / 8
		a = (a - c) / (1 + float64(a*c))
	}
	square := a * a
	return atanEighths[k] + (a + float64(a*square*horner(square, atanSeries[:])))
}

// Sincos returns the sine and cosine of x, for |x| up to 2³⁰; NaN beyond.
func Sincos(x float64) (sin, cos float64) {
	const (
		halfPiHigh = 0x1.921fb54442d18p0
		halfPiLow  = math.Pi/2 - halfPiHigh
	)
	if !(math.Abs(x) <= 1<<30) {
		return math.NaN(), math.NaN()
	}
	quarters := math.RoundToEven(x * (2 / math.Pi))
	r := math.FMA(-quarters, halfPiLow, math.FMA(-quarters, halfPiHigh, x))
	square := r * r
	sin = r + float64(r*square*horner(square, sinSeries[:]))
	cos = 1 + float64(square*horner(square, cosSeries[:]))
	switch int64(quarters) & 3 {
	case 1:
		return cos, -sin
	case 2:
		return -sin, -cos
	case 3:
		return -cos, sin
	}
	return sin, cos
}
