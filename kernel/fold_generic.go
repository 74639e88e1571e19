package kernel

import (
	"math"
	"math/bits"
)

func foldGeneric(f *Fold, to, from, in []float64, live uint64) {
	for p := range f.Panels {
		for r := range 3 {
			sum := (*[Panel]float64)(to[r*f.Stride+p*Panel:])
			*sum = [Panel]float64(from[r*f.Stride+p*Panel:])
			for todo := live; todo != 0; todo &= todo - 1 {
				k := bits.TrailingZeros64(todo)
				value, weights := in[r*f.InStride+k], (*[Panel]float64)(f.Weights[k*f.RowStep+p*f.PanelStep:])
				for j := range sum {
					sum[j] = math.FMA(value, weights[j], sum[j])
				}
			}
		}
	}
}
