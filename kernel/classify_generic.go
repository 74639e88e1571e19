package kernel

import "math"

func classifyGeneric(p *Classify) {
	words := (p.Panels + 1) / 2
	clear(p.Above[:words])
	clear(p.Below[:words])
	for j := range p.Panels * Panel {
		a, b, c := p.Maps[j], p.Maps[p.Stride+j], p.Maps[2*p.Stride+j]
		above, below := uint64(1), uint64(1)
		for i := range p.Vertices {
			z := math.FMA(a, p.Points[i*p.Step], math.FMA(b, p.Points[i*p.Step+1], c))
			if !(z > p.Tolerance) {
				above = 0
			}
			if !(z < -p.Tolerance) {
				below = 0
			}
		}
		p.Above[j/64] |= above << (j % 64)
		p.Below[j/64] |= below << (j % 64)
	}
}
