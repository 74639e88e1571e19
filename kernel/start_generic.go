package kernel

import (
	"math"
	"math/bits"
)

func startGeneric(p *Start) {
	n := p.Neurons
	for j, b := range p.Bias {
		n.Z[j], n.S[j], n.Size[j] = b, 0, b*b
	}
	for panel := range p.In {
		in := &p.In[panel]
		for live := in.Live; live != 0; live &= live - 1 {
			i := bits.TrailingZeros32(live)
			value, rate, size := in.Value[i], in.Rate[i], in.Size[i]
			for j, w := range (*[Panel]float64)(p.Weights[(panel*Panel+i)*Panel:]) {
				n.Z[j] = math.FMA(value, w, n.Z[j])
				n.S[j] = math.FMA(rate, w, n.S[j])
				n.Size[j] = math.FMA(size, w*w, n.Size[j])
			}
		}
	}
	n.On = 0
	for j, z := range &n.Z {
		s := n.S[j]
		n.Least[j] = leastMagnitude(math.Inf(1), z)
		n.Energy[j] = math.FMA(s, s, z*z)
		if z > 0 {
			n.On |= 1 << j
		} else {
			z, s = z*p.Gates.Slope[j], s*p.Gates.Slope[j]
		}
		p.Out.Value[j], p.Out.Rate[j] = z, s
	}
	n.EverOn = n.On
}

// leastMagnitude is min(least, |z|), and least if z is NaN.
func leastMagnitude(least, z float64) float64 {
	if z = math.Abs(z); z < least {
		return z
	}
	return least
}
