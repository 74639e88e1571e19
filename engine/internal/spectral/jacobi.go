package spectral

import (
	"cmp"
	"math"
	"slices"
)

// Symmetric returns the rising eigenvalues of the symmetric n×n matrix a, with
// their unit eigenvectors. It overwrites a.
//
// Jacobi rotations suit the small matrices met here: unlike LAPACK's methods
// they find tiny eigenvalues to full relative accuracy.
func Symmetric(a []float64, n int) (values []float64, vectors [][]float64) {
	const maxSweeps = 60 // convergence is quadratic; ten is usual
	rotated := make([][]float64, n)
	order := make([]int, n)
	for i := range n {
		rotated[i] = make([]float64, n)
		rotated[i][i], order[i] = 1, i
	}
	for sweep, changed := 0, true; changed && sweep < maxSweeps; sweep++ {
		changed = false
		for p := range n {
			for q := p + 1; q < n; q++ {
				if math.Abs(a[p*n+q]) > 0x1p-53*math.Sqrt(math.Abs(a[p*n+p]))*math.Sqrt(math.Abs(a[q*n+q])) {
					annul(a, rotated, p, q)
					changed = true
				}
			}
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(a[i*n+i], a[j*n+j]) })
	for _, i := range order {
		values, vectors = append(values, a[i*n+i]), append(vectors, rotated[i])
	}
	return values, vectors
}

// annul rotates axes p and q so that a[p][q] becomes 0.
func annul(a []float64, vectors [][]float64, p, q int) {
	n := len(vectors)
	pp, qq, pq := a[p*n+p], a[q*n+q], a[p*n+q]
	cotTwice := (qq - pp) / (2 * pq)
	tan := math.Copysign(1, cotTwice) / (math.Abs(cotTwice) + math.Sqrt(1+float64(cotTwice*cotTwice)))
	cos := 1 / math.Sqrt(1+float64(tan*tan))
	rotate := func(x, y []float64) {
		sin := tan * cos
		for k := range x {
			x[k], y[k] = float64(cos*x[k])-float64(sin*y[k]), float64(sin*x[k])+float64(cos*y[k])
		}
	}
	rotate(vectors[p], vectors[q])
	rotate(a[p*n:][:n], a[q*n:][:n])
	for k := range n {
		a[k*n+p], a[k*n+q] = a[p*n+k], a[q*n+k]
	}
	a[p*n+p], a[q*n+q] = pp-float64(tan*pq), qq+float64(tan*pq)
	a[p*n+q], a[q*n+p] = 0, 0
}
