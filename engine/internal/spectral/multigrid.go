package spectral

// level is one grid of an aggregation multigrid, which solves L·x = b roughly
// in time linear in the edges. Each level has at most a quarter of the nodes of
// the one above and is visited twice as often, so the work sums geometrically.
type level struct {
	*Laplacian
	group  []int32 // each node's place in coarse
	coarse *level  // nil when the next level would be a single node

	// A coarse level's right-hand side, and its two search directions with
	// their images under L.
	b, first, second, firstImage, secondImage []float64
}

func newLevel(l *Laplacian) *level {
	group, coarse := l.coarsen()
	v := &level{Laplacian: l, group: group}
	if n := coarse.size(); n > 1 {
		c := newLevel(coarse)
		for _, vector := range []*[]float64{&c.b, &c.first, &c.second, &c.firstImage, &c.secondImage} {
			*vector = make([]float64, n)
		}
		v.coarse = c
	}
	return v
}

// cycle sets x ≈ L⁺·b, up to a constant: Gauss–Seidel sweeps up and down remove
// the rough part of the error, and the coarse level the smooth part.
func (v *level) cycle(x, b []float64) {
	clear(x)
	for i := range x {
		v.relax(i, x, b)
	}
	if c := v.coarse; c != nil {
		clear(c.b)
		for i, g := range v.group {
			c.b[g] += b[i] - v.row(i, x)
		}
		correction := c.solve()
		for i, g := range v.group {
			x[i] += correction[g]
		}
	}
	for i := len(x) - 1; i >= 0; i-- {
		v.relax(i, x, b)
	}
}

func (v *level) relax(i int, x, b []float64) {
	x[i] += (b[i] - v.row(i, x)) / v.degree[i]
}

// solve takes two conjugate-gradient steps on L·x = b, each preconditioned by a
// cycle. Constant groups overstate a smooth vector's energy, so a lone cycle
// would fall further short with every level; these steps restore its scale.
func (v *level) solve() []float64 {
	centre(v.b)
	v.cycle(v.first, v.b)
	v.apply(v.firstImage, v.first)
	firstEnergy := dot(v.first, v.firstImage)
	if firstEnergy <= 0 {
		return v.first
	}
	firstStep := dot(v.first, v.b) / firstEnergy
	addScaled(v.b, -firstStep, v.firstImage)

	v.cycle(v.second, v.b)
	addScaled(v.second, -dot(v.second, v.firstImage)/firstEnergy, v.first)
	centre(v.second)
	v.apply(v.secondImage, v.second)
	scale(v.first, firstStep)
	if energy := dot(v.second, v.secondImage); energy > 0 {
		addScaled(v.first, dot(v.second, v.b)/energy, v.second)
	}
	return v.first
}

// centre removes the constant part of x, which L neither sees nor produces.
func centre(x []float64) {
	mean := 0.0
	for _, v := range x {
		mean += v
	}
	mean /= float64(len(x))
	for i := range x {
		x[i] -= mean
	}
}
