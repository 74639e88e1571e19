// Package carve cuts a box into the cells of a network, depth first.
//
// On a polygon that the earlier layers have cut out, each neuron of the next is
// an affine map. It gets its exact sign at every corner, as a bit, from the
// classify kernel where that is clear. The polygon is split by each neuron that
// crosses it; only the two new corners of a split need new signs. The following
// layer's maps are one product over the neurons that are on throughout, plus a
// row for each that turns on in the part being visited. A wide network is first
// reduced, piece by piece, to the few neurons that can switch on each piece.
// Memory is the recursion's alone.
package carve

import (
	"context"
	"errors"
	"sync"

	"github.com/crease/crease/kernel"
)

// Plane is the box a0, a1, b0, b1 in the plane Origin + a·U + b·V, or in the
// input plane if those are nil. The caller has checked it.
type Plane struct {
	Box          [4]float64
	Origin, U, V []float64
}

// Options says what a walk must find, beyond the counts.
type Options struct {
	Threads, MaxCells int
	Exact             bool
	Progress          func(cells int, share float64)
	// Measure finds the entropy and the switch lengths. Batches need it.
	Measure bool
	// Keys, Outputs and Classes fill in those parts of a [Cell]. Classes needs Keys.
	Keys, Outputs, Classes bool
	// TiesOnly skips the cells in which no region has a side with a key.
	TiesOnly bool
}

// ErrLimit says that there are more cells than [Options.MaxCells].
var ErrLimit = errors.New("carve: past the cell limit")

// walker is one goroutine's recursion.
type walker struct {
	*layout
	Options
	tally
	set    kernel.Set
	own    *arena
	states []state
	head   *state // on the present cell
	// reduceAt is how few of layer 1's lines must cross a polygon for the network
	// to be reduced on it, or 0 if it never is.
	reduceAt  int
	reduction *reduction
	stack
	exact oracle
	err   error

	// credit is the work, in cells, that may be done before the next report.
	credit   int
	reported struct {
		cells int
		area  int64
	}
	progress *progress
	share

	cell               Cell
	patternKey         uint64
	classes, shortlist []class
	outlines           []Vertex
}

// stack holds the splits in hand. The one at depth d is along lines[d], and its parts lie in room[d].
type stack struct {
	lines []line
	room  [][]corner
}

// Stacks are kept from run to run, as arenas are.
var spareStacks = sync.Pool{New: func() any { return &stack{make([]line, boxSides), make([][]corner, boxSides)} }}

// Work is counted in cells: this much between reports, and for an exact answer.
const (
	reportEvery = 1024
	exactCost   = 16
)

func newWalker(l *layout, o Options, p *progress) *walker {
	w := &walker{layout: l, Options: o, set: kernel.Active(), progress: p, credit: reportEvery, own: newArena()}
	w.states = newStates(w.own, l.layers)
	w.lengths = make([]sum, l.hidden)
	w.exact = oracle{layout: l, states: w.states, epochs: make([]int, len(l.layers))}
	neurons := 0
	for _, y := range l.layers[:l.hidden] {
		neurons += y.width
	}
	w.cell.Pattern = make([]uint64, (neurons+63)/64)
	w.reduceAt = l.linesToReduceAt()
	if o.Classes {
		w.classes = distinctClasses(l.net.Head())
	}
	return w
}

// walk visits the cells that fall to this walker.
func (w *walker) walk(ctx context.Context) error {
	w.ctx = ctx
	spare := spareStacks.Get().(*stack)
	box, sides := w.box()
	w.stack = *spare
	copy(w.lines, sides)
	if len(w.states) == 0 {
		w.finish(box, boxSides)
	} else {
		w.states[0].scale = w.firstScale
		w.enter(&w.states[0], box, w.first, boxSides)
	}
	w.report()
	*spare = w.stack
	spareStacks.Put(spare)
	return w.err
}

// fail ends the walk with the first error that is not nil.
func (w *walker) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *walker) spend(work int) {
	if w.credit -= work; w.credit < 0 {
		w.report()
	}
}

func (w *walker) report() {
	w.credit = reportEvery
	w.fail(context.Cause(w.ctx))
	w.fail(w.progress.add(w.cells-w.reported.cells, w.area-w.reported.area))
	w.reported.cells, w.reported.area = w.cells, w.area
}
