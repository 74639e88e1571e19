// Package spectral finds the second eigenpair of a graph's normalised
// Laplacian in linear memory.
//
// Every product is rounded before it is added, as in float64(x*y)+z, and the
// small dense problems are solved here too, so that all machines agree.
package spectral

// Laplacian is L = D − A for a connected graph with positive edge weights.
type Laplacian struct {
	// Node i's edges are start[i]..start[i+1] of neighbour and weight.
	start, neighbour []int32
	// Weights count edges, so float32 holds them exactly up to 2^24. Larger
	// ones arise only in the preconditioner, where rounding does no harm.
	weight []float32
	degree []float64
}

// New returns the Laplacian of the graph in which node i is joined to
// neighbour[start[i]:start[i+1]]. The graph must be connected, have two or more
// nodes, and list each edge from both ends. The slices are kept.
func New(start, neighbour []int32) *Laplacian {
	l := &Laplacian{
		start:     start,
		neighbour: neighbour,
		weight:    make([]float32, len(neighbour)),
		degree:    make([]float64, len(start)-1),
	}
	for k := range l.weight {
		l.weight[k] = 1
	}
	for i := range l.degree {
		l.degree[i] = float64(start[i+1] - start[i])
	}
	return l
}

func (l *Laplacian) size() int { return len(l.degree) }

func (l *Laplacian) edges(i int) (neighbour []int32, weight []float32) {
	from, to := l.start[i], l.start[i+1]
	return l.neighbour[from:to], l.weight[from:to]
}

// row returns (L·x)[i]. Taking differences first keeps it accurate for the
// smooth x that matter, whose neighbouring values nearly cancel.
func (l *Laplacian) row(i int, x []float64) (sum float64) {
	for k := l.start[i]; k < l.start[i+1]; k++ {
		sum += float64(float64(l.weight[k]) * (x[i] - x[l.neighbour[k]]))
	}
	return sum
}

// apply sets y = L·x.
func (l *Laplacian) apply(y, x []float64) {
	for i := range y {
		y[i] = l.row(i, x)
	}
}

func dot(x, y []float64) float64 {
	var s0, s1, s2, s3 float64 // four chains hide the latency of addition
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += float64(x[0] * y[0])
		s1 += float64(x[1] * y[1])
		s2 += float64(x[2] * y[2])
		s3 += float64(x[3] * y[3])
	}
	for i, v := range x {
		s0 += float64(v * y[i])
	}
	return (s0 + s1) + (s2 + s3)
}

// addScaled adds a·x to y.
func addScaled(y []float64, a float64, x []float64) {
	for i, v := range x[:len(y)] {
		y[i] += float64(a * v)
	}
}

func scale(x []float64, a float64) {
	for i := range x {
		x[i] *= a
	}
}
