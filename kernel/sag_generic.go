package kernel

import "math"

func sagGeneric(p *Sag) {
	last := len(p.Gaps) - 1
	walk := func(i int, v, s float64) (end, rate, largest float64) {
		for k, gap := range p.Gaps[:last] {
			v = math.FMA(s, gap, v)
			if size := math.Abs(v); size > largest {
				largest = size
			}
			s += p.Jumps[k*p.JumpStride+i]
		}
		return math.FMA(s, p.Gaps[last], v), s, largest
	}
	for i := range p.Width {
		p.Values[p.Width+i], p.Rates[p.Width+i], _ = walk(i, p.Values[i], p.Rates[i])
		rise := p.Values[p.Width+i] - p.Values[i]
		_, _, p.Sags[i] = walk(i, 0, math.FMA(-rise, p.Pace, p.Rates[i]))
	}
}
