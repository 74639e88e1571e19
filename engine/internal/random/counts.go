package random

import (
	"math"
	"math/bits"

	"github.com/crease/crease/engine/internal/portable"
)

// Up to this many coins, tossing them is quicker than rejection.
const mostTosses = 512

// Heads returns a Binomial(n, ½) number, in a time that does not grow with n.
func (s *Stream) Heads(n int) int {
	if n > mostTosses {
		return s.headsByRejection(n)
	}
	heads := 0
	for ; n > 0; n -= 64 {
		heads += bits.OnesCount64(s.Uint64() >> max(0, 64-n))
	}
	return heads
}

// The envelope of Binomial(n, ½) is a normal of variance envelopeVariance·n,
// raised by the factor exp(envelopeLift). It covers every n > mostTosses.
const (
	envelopeVariance = 0.27
	envelopeLift     = 0.02
)

func (s *Stream) headsByRejection(n int) int {
	size := float64(n)
	for {
		z := s.Normal()
		k := math.Round(size/2 + float64(z*math.Sqrt(envelopeVariance*size)))
		if k > 0 && k < size && portable.Log(s.Uniform()) < logBinomial(size, k)+float64(z*z)/2-envelopeLift {
			return int(k)
		}
	}
}

// logBinomial is ln(C(n, k) 2⁻ⁿ √(πn/2)) − 1/(12n), by Stirling's series.
func logBinomial(n, k float64) float64 {
	x := (k - (n - k)) / n
	remainder := func(m float64) float64 { return (1 - 1/(30*m*m)) / (12 * m) }
	return -float64((k+0.5)*portable.Log1p(x)) - float64((n-k+0.5)*portable.Log1p(-x)) - remainder(k) - remainder(n-k)
}

// ChiSquare returns a χ² number; 0 for no degrees of freedom, or fewer.
func (s *Stream) ChiSquare(degrees int) float64 {
	if degrees <= 0 {
		return 0
	}
	if degrees == 1 {
		z := s.Normal()
		return float64(z * z)
	}
	// Twice a Gamma(degrees/2) number, by Marsaglia and Tsang's method.
	d := float64(degrees)/2 - 1./3
	spread := math.Sqrt(9 * d)
	for {
		z := s.Normal()
		root := 1 + z/spread
		if root <= 0 {
			continue
		}
		v, square, u := float64(root*root*root), float64(z*z), s.Uniform()
		if u < 1-float64(0.0331*square*square) || portable.Log(u) < square/2+float64(d*(1-v+portable.Log(v))) {
			return float64(2 * d * v)
		}
	}
}
