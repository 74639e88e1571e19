package kernel

import (
	"math"
	"math/bits"
)

func dotGeneric(p *Dot) {
	for panel := range p.In {
		for live := p.In[panel].Live; live != 0; live &= live - 1 {
			i := panel*Panel + bits.TrailingZeros32(live)
			w := (*[Panel]float64)(p.Weights[i*Panel:])
			var lanes [4]float64
			for l := range lanes {
				lanes[l] = float64(w[l] * p.X[l])
				for j := l + 4; j < Panel; j += 4 {
					lanes[l] = math.FMA(w[j], p.X[j], lanes[l])
				}
			}
			p.Out[i] += (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
		}
	}
}
