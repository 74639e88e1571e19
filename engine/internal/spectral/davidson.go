package spectral

import (
	"context"
	"math"
	"math/rand/v2"
)

const (
	// The search space grows to maxBasis vectors, then restarts from the best
	// keptBasis and the previous iterate. Keeping several copes with λ3 close
	// to λ2, which is the rule on a square.
	maxBasis  = 10
	keptBasis = 3

	maxIterations = 3000
	// The search ends at a residual of relativeTolerance·λ2, or at the level
	// of rounding errors. The error in λ2 is about the square of that.
	relativeTolerance = 1e-7
	roundingLevel     = 1e-14
)

// Pair is the second least eigenvalue of N = I − D^(−1/2)·A·D^(−1/2), with its
// eigenvector.
type Pair struct {
	Value float64
	// Vector is x with L·x = Value·D·x; u = D^(1/2)·x is N's unit eigenvector.
	Vector []float64
	// Residual is ‖N·u − Value·u‖. An eigenvalue lies within it of Value, and
	// Value is never below λ2.
	Residual   float64
	Iterations int
	Converged  bool
}

// search is a space of D-orthonormal vectors, all D-orthogonal to constants.
type search struct {
	*Laplacian
	basis, spare [][]float64
	projected    [maxBasis][maxBasis]float64 // basisᵀ·L·basis
	scratch      []float64
}

// Second finds the pair by Davidson's method: take the best vector in a small
// space, then enlarge the space by that vector's residual, preconditioned by
// multigrid. On planar graphs the iterations hardly grow with the size, where
// Lanczos needs about the square root of the node count.
func (l *Laplacian) Second(ctx context.Context) (Pair, error) {
	n := l.size()
	grid := newLevel(l)
	s := &search{Laplacian: l, scratch: make([]float64, n)}
	pair, residual := Pair{Vector: make([]float64, n)}, make([]float64, n)

	source := rand.NewPCG(1, 2) // any start does, if it favours no symmetry of the graph
	for i := range residual {
		residual[i] = float64(int32(source.Uint64()))
	}
	centre(residual)
	var previous []float64
	for !pair.Converged && pair.Iterations < maxIterations {
		if err := ctx.Err(); err != nil {
			return Pair{}, err
		}
		direction := s.vacant()
		grid.cycle(direction, residual)
		if !s.extend(direction) {
			// The preconditioner led back into the space; the residual cannot.
			for i, r := range residual {
				direction[i] = r / l.degree[i]
			}
			if !s.extend(direction) {
				break
			}
		}
		ritz := s.ritz()
		clear(pair.Vector)
		for k, v := range s.basis {
			addScaled(pair.Vector, ritz[0][k], v)
		}
		pair.Iterations++
		pair.Value, pair.Residual = l.rayleigh(residual, pair.Vector)
		pair.Converged = pair.Residual <= max(relativeTolerance*pair.Value, roundingLevel)
		if len(s.basis) == maxBasis {
			s.restart(append(ritz[:keptBasis], append(previous, 0)))
		}
		previous = ritz[0]
	}
	return pair, nil
}

// rayleigh returns λ = xᵀ·L·x for a D-unit x, sets r = L·x − λ·D·x, and
// returns the norm of D^(−1/2)·r.
func (l *Laplacian) rayleigh(r, x []float64) (value, norm float64) {
	l.apply(r, x)
	value = dot(x, r)
	for i, d := range l.degree {
		r[i] -= float64(value * d * x[i])
		norm += r[i] * r[i] / d
	}
	return value, math.Sqrt(norm)
}

func (s *search) vacant() []float64 {
	if len(s.spare) == 0 {
		return make([]float64, s.size())
	}
	v := s.spare[0]
	s.spare = s.spare[1:]
	return v
}

// extend adds the part of v that is new to the space, if there is any.
func (s *search) extend(v []float64) bool {
	// A pass that cancels most of v leaves rounding errors to be removed by
	// another. If that goes on, nothing but rounding errors was left.
	for range 3 {
		before := s.weigh(v)
		mean, volume := 0.0, 0.0
		for i, d := range s.degree {
			mean += s.scratch[i]
			volume += d
		}
		mean /= volume
		for i := range v {
			v[i] -= mean
		}
		for _, u := range s.basis {
			addScaled(v, -dot(u, s.scratch), u)
		}
		if after := s.weigh(v); after > before/8 {
			scale(v, 1/after)
			s.basis = append(s.basis, v)
			s.project(len(s.basis) - 1)
			return true
		}
	}
	return false
}

// weigh sets scratch = D·v, and returns v's D-norm.
func (s *search) weigh(v []float64) float64 {
	for i, d := range s.degree {
		s.scratch[i] = d * v[i]
	}
	return math.Sqrt(dot(v, s.scratch))
}

// project fills in row and column k of the projected matrix.
func (s *search) project(k int) {
	s.apply(s.scratch, s.basis[k])
	for j, u := range s.basis[:k+1] {
		entry := dot(u, s.scratch)
		s.projected[j][k], s.projected[k][j] = entry, entry
	}
}

// ritz returns the coordinates of the space's best guesses at eigenvectors,
// lowest eigenvalue first.
func (s *search) ritz() [][]float64 {
	m := len(s.basis)
	a := make([]float64, 0, m*m)
	for k := range m {
		a = append(a, s.projected[k][:m]...)
	}
	_, vectors := Symmetric(a, m)
	return vectors
}

// restart shrinks the space, in place, to the vectors with these coordinates.
func (s *search) restart(coordinates [][]float64) {
	var old [maxBasis]float64
	for i := range s.size() {
		for k, v := range s.basis {
			old[k] = v[i]
		}
		for k, c := range coordinates {
			s.basis[k][i] = dot(c, old[:])
		}
	}
	vectors := s.basis
	s.basis = nil
	for k, v := range vectors {
		if k >= len(coordinates) || !s.extend(v) {
			s.spare = append(s.spare, v)
		}
	}
}
