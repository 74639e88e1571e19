package kernel

import "math"

func peakGeneric(sums *[Chains]float64, a, b float64, steps int) {
	for i := 0; i < Chains; i += 8 {
		s := (*[8]float64)(sums[i:])
		s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		for range steps {
			s0, s1, s2, s3 = math.FMA(a, b, s0), math.FMA(a, b, s1), math.FMA(a, b, s2), math.FMA(a, b, s3)
			s4, s5, s6, s7 = math.FMA(a, b, s4), math.FMA(a, b, s5), math.FMA(a, b, s6), math.FMA(a, b, s7)
		}
		*s = [8]float64{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

func streamGeneric(words []uint64, passes int) uint64 {
	var s0, s1, s2, s3 uint64
	for range passes {
		for w := words; len(w) >= 8; w = w[8:] {
			s0, s1, s2, s3 = s0+w[0]+w[4], s1+w[1]+w[5], s2+w[2]+w[6], s3+w[3]+w[7]
		}
	}
	return s0 + s1 + s2 + s3
}
