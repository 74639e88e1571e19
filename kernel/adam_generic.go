package kernel

import "math"

func adamGeneric(a *Adam) {
	for i, g := range a.Gradient {
		a.Mean[i] = math.FMA(a.MeanGain, g-a.Mean[i], a.Mean[i])
		a.Square[i] = math.FMA(a.SquareGain, float64(g*g)-a.Square[i], a.Square[i])
		a.Value[i] = math.FMA(-a.Rate, a.Mean[i]/(math.Sqrt(a.Square[i])+a.Epsilon), a.Value[i])
	}
}
