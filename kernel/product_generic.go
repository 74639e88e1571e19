package kernel

import "math"

func productGeneric(p *Product) {
	for i := range p.Rows {
		c := (*[Panel]float64)(p.C[i*p.CStride:])
		if !p.Accumulate {
			clear(c[:])
		}
		for k := range p.Depth {
			if p.Live != nil && p.Live[i/Tile*p.LiveStride+k/64]>>(k%64)&1 == 0 {
				continue
			}
			a, b := p.A[i*p.AStride+k*p.AStep], (*[Panel]float64)(p.B[k*p.BStride:])
			for j := range c {
				c[j] = math.FMA(a, b[j], c[j])
			}
		}
	}
}
