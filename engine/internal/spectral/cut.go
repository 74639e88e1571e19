package spectral

import (
	"cmp"
	"slices"
)

// SweepCut returns the least conductance, the edges cut over the smaller
// side's summed degrees, among the cuts that put the nodes of lowest x on one
// side. Along the second eigenvector it is at most √(2·λ2).
func (l *Laplacian) SweepCut(x []float64) float64 {
	order := make([]int32, l.size())
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(i, j int32) int { return cmp.Or(cmp.Compare(x[i], x[j]), cmp.Compare(i, j)) })
	inside := make([]bool, l.size())
	best, cut, volume := 1.0, 0, 0
	for _, i := range order[:len(order)-1] {
		neighbour, _ := l.edges(int(i))
		inside[i] = true
		volume += len(neighbour)
		for _, j := range neighbour {
			if inside[j] {
				cut--
			} else {
				cut++
			}
		}
		best = min(best, float64(cut)/float64(min(volume, len(l.neighbour)-volume)))
	}
	return best
}
