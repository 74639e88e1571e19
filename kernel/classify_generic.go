package kernel

import (
	"math"
	"math/bits"
)

func classifyGeneric(corners []Corner, maps []float64, stride int, wanted uint64, margin float64) (positive, negative, sure uint64) {
	sure = wanted
	for i := range corners {
		c := &corners[i]
		var above, below uint64
		for todo := wanted; todo != 0; todo &= todo - 1 {
			j := bits.TrailingZeros64(todo)
			z := math.FMA(maps[j], c.X, math.FMA(maps[stride+j], c.Y, maps[2*stride+j]))
			if z > margin {
				above |= todo & -todo
			}
			if z < -margin {
				below |= todo & -todo
			}
		}
		c.Positive, c.Negative = above, below
		positive, negative, sure = positive|above, negative|below, sure&(above|below)
	}
	return positive, negative, sure
}
