package carve

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/crease/crease/engine/internal/portable"
)

var errNotConvex = Inconsistent("a line crosses a cell more than once")

// Inconsistent is the error of a slice that fails one of its own checks.
func Inconsistent(format string, args ...any) error {
	return fmt.Errorf("the slice failed its own check, as %s; decide every sign in integers, as slice, graph and sweep do with --exact, and please report this model", fmt.Sprintf(format, args...))
}

const (
	// areaUnit is the fixed point of areas, which are at most 4.
	areaUnit = 0x1p-59
	// areaTolerance is the share of the box by which the areas may miss it.
	areaTolerance = 0x1p-26
)

// tally holds only integers, so the order of the cells cannot change it.
type tally struct {
	cells int
	// sides counts each cell's, onBox those of them that lie on the box, and
	// outward those of these through which the fixed direction leaves it.
	sides, onBox, outward int
	// owned counts the corners from which the fixed direction enters the cell.
	// That is once for each vertex, but for those on the box's outward sides.
	owned   int
	area    int64
	entropy sum
	lengths []sum
}

// sum adds up to 2^40 in fixed point, to a precision of 2^−88.
type sum struct{ high, low uint64 }

func (s *sum) add(x float64) {
	high := uint64(int64(x * 0x1p24))
	low := uint64(int64((float64(x*0x1p24)-float64(high))*0x1p63)) << 1
	s.merge(sum{high, low})
}

func (s *sum) merge(t sum) {
	var carry uint64
	s.low, carry = bits.Add64(s.low, t.low, 0)
	s.high += t.high + carry
}

func (s sum) value() float64 {
	return float64(float64(s.high)*0x1p-24) + float64(float64(s.low)*0x1p-88)
}

// count takes in a cell, and returns its area.
func (t *tally) count(polygon []corner) float64 {
	x0, y0 := polygon[0].X, polygon[0].Y
	var x, y, twice float64
	var owned, rim, outward side
	arriving := polygon[len(polygon)-1].Side
	for i := range polygon {
		c := &polygon[i]
		dx, dy := c.X-x0, c.Y-y0
		twice += float64(x*dy) - float64(y*dx)
		box := (c.Side - boxSides<<sideFlags) >> 63
		owned, rim, outward = owned+arriving&c.Side&inward, rim+box, outward+box&^c.Side
		x, y, arriving = dx, dy, c.Side
	}
	t.cells++
	t.sides += len(polygon)
	t.owned += int(owned)
	t.onBox += int(rim)
	t.outward += int(outward)
	t.area += int64(twice * (0.5 / areaUnit))
	return 0.5 * twice
}

// countHalves takes in the two cells that the neuron with this mask cuts a polygon
// into, without making them. Each of the two sides that it crosses gains a piece,
// and a vertex that one half owns if the side is inward. It reports false, and does
// nothing, unless the line misses every corner and crosses just two sides.
func (t *tally) countHalves(polygon []corner, by uint64) bool {
	bit, from := uint(bits.TrailingZeros64(by))&63, &polygon[len(polygon)-1]
	var crossings, owned, rim, outward side
	for i := range polygon {
		to := &polygon[i]
		crossed, box := (from.Positive^to.Positive)>>bit&1, (from.Side-boxSides<<sideFlags)>>63
		crossings, owned, rim, outward = crossings+crossed, owned+crossed&from.Side, rim+crossed&box, outward+crossed&box&^from.Side
		by, from = by&(to.Positive|to.Negative), to
	}
	if by == 0 || crossings != 2 {
		return false
	}
	t.count(polygon)
	t.cells++
	t.sides += 4
	t.owned += int(owned)
	t.onBox += int(rim)
	t.outward += int(outward)
	return true
}

// weigh adds a cell's share of the box to the entropy.
func (t *tally) weigh(share float64) {
	if share > 0 && share < 1 {
		t.entropy.add(-share * portable.Log(share))
	}
}

func (t *tally) merge(u *tally) {
	t.cells += u.cells
	t.sides += u.sides
	t.onBox += u.onBox
	t.outward += u.outward
	t.owned += u.owned
	t.area += u.area
	t.entropy.merge(u.entropy)
	for l := range t.lengths {
		t.lengths[l].merge(u.lengths[l])
	}
}

// Totals is what a walk found. Entropy and SwitchLength need [Options.Measure].
type Totals struct {
	Cells, Vertices, SharedSides int
	Entropy                      float64
	SwitchLength                 []float64
}

// totals checks Euler's formula and the sum of the areas. Vertices and sides are
// counted in ways that agree only if neighbours meet side to side.
func (t *tally) totals(f *frame) (Totals, error) {
	totals := Totals{Cells: t.cells, Vertices: t.owned + t.outward + 1, SharedSides: (t.sides - t.onBox) / 2, Entropy: t.entropy.value()}
	if twiceSides := t.sides + t.onBox; 2*totals.Vertices-twiceSides+2*t.cells != 2 {
		return Totals{}, Inconsistent("%d vertices, %v sides and %d cells break Euler's formula", totals.Vertices, float64(twiceSides)/2, t.cells)
	}
	if share := float64(t.area) * areaUnit / f.area(); !(math.Abs(share-1) <= areaTolerance) {
		return Totals{}, Inconsistent("the cells' areas add up to %v of the box", share)
	}
	totals.SwitchLength = make([]float64, len(t.lengths))
	for l, length := range t.lengths {
		totals.SwitchLength[l] = length.value() * max(f.x.unit, f.y.unit)
	}
	return totals, nil
}

// measureSwitches adds up where some neurons of the word in hand cross the polygon
// that their layer enters on. Doing so before any split counts coinciding neurons
// each once.
func (w *walker) measureSwitches(s *state, polygon []corner, crossing uint64, depth int) {
	w.reserve(depth, len(polygon))
	unit := max(w.x.unit, w.y.unit)
	for ; crossing != 0; crossing &= crossing - 1 {
		s.lineOf(64*s.word+bits.TrailingZeros64(crossing), &w.lines[depth])
		dx, dy := w.chord(polygon, crossing&-crossing, depth)
		dx, dy = dx*(w.x.unit/unit), dy*(w.y.unit/unit)
		w.lengths[s.index].add(math.Sqrt(float64(dx*dx) + float64(dy*dy)))
	}
}

// chord returns the vector between the two points where w.lines[depth], whose
// signs are the corners' bit `by`, meets a polygon's outline.
func (w *walker) chord(polygon []corner, by uint64, depth int) (dx, dy float64) {
	from := &polygon[len(polygon)-1]
	for i := range polygon {
		to := &polygon[i]
		switch {
		case (to.Positive|to.Negative)&by == 0:
			dx, dy = to.X-dx, to.Y-dy
		case (from.Positive&to.Negative|from.Negative&to.Positive)&by != 0:
			var end corner
			w.cross(from, depth, &end)
			dx, dy = end.X-dx, end.Y-dy
		}
		from = to
	}
	return dx, dy
}
