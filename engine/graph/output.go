package graph

import (
	"math"
	"slices"

	"github.com/crease/crease/engine/internal/check"
	"github.com/crease/crease/engine/internal/portable"
	"github.com/crease/crease/engine/internal/spectral"
)

// appendLogSoftmax appends the log probability of each class. A lone logit
// stands for the sigmoid's two classes. Logarithms keep the divergence finite
// where a confident network's probabilities would round to 0.
func appendLogSoftmax(dst, logits []float64) []float64 {
	first := len(dst)
	if len(logits) == 1 {
		dst = append(dst, 0)
	}
	dst = append(dst, logits...)
	row := dst[first:]
	top := slices.Index(row, slices.Max(row))
	peak, rest := row[top], 0.0
	for k := range row {
		if row[k] -= peak; k != top {
			rest += portable.Exp(row[k])
		}
	}
	logTotal := portable.Log1p(rest)
	for k := range row {
		row[k] -= logTotal
	}
	return dst
}

// logAdd is log(e^a + e^b).
func logAdd(a, b float64) float64 {
	return max(a, b) + portable.Log1p(portable.Exp(-math.Abs(a-b)))
}

func (g *Graph) logProbability(i int) []float64 {
	return g.logProbabilities[i*g.classes : (i+1)*g.classes]
}

// divergence is (KL(p‖q) + KL(q‖p)) / 2 = Σ (p − q)(ln p − ln q) / 2.
func (g *Graph) divergence(i, j int) float64 {
	sum, logQ := 0.0, g.logProbability(j)
	for k, logP := range g.logProbability(i) {
		sum += math.Abs((portable.Exp(logP) - portable.Exp(logQ[k])) * (logP - logQ[k]))
	}
	return sum / 2
}

// largerNorm returns the larger of least and the spectral norm of a Jacobian,
// given by rows: the most that it stretches any direction.
func largerNorm(least float64, jacobian []float64, rows int) float64 {
	unit := 0.0 // measured in its largest entry, no square under- or overflows
	for _, v := range jacobian {
		unit = max(unit, math.Abs(v))
	}
	if unit == 0 || check.NotFinite(unit) {
		return max(least, unit)
	}
	squares := 0.0
	for _, v := range jacobian {
		squares += float64((v / unit) * (v / unit))
	}
	if unit*math.Sqrt(squares) <= least { // Frobenius' norm is never the smaller
		return least
	}
	// The norm's square is the top eigenvalue of the smaller Gram matrix.
	n, length := rows, len(jacobian)/rows
	across, along := length, 1
	if length < n {
		n, length, across, along = length, n, along, across
	}
	gram := make([]float64, n*n)
	for i := range n {
		for j := range n {
			for k := range length {
				gram[i*n+j] += float64((jacobian[i*across+k*along] / unit) * (jacobian[j*across+k*along] / unit))
			}
		}
	}
	values, _ := spectral.Symmetric(gram, n)
	return max(least, unit*math.Sqrt(values[n-1]))
}
