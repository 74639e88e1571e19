package plane

import (
	"context"
	"errors"

	"github.com/crease/crease/engine/network"
)

// DefaultMaxCells is the cell limit when [Options.MaxCells] is 0.
const DefaultMaxCells = 50_000_000

// ErrTooManyCells is wrapped by the error of a slice that passes its cell limit.
var ErrTooManyCells = errors.New("too many cells")

// Options adjusts [Count] and [Slice]. The zero value is ready to use.
type Options struct {
	// Threads is the number of goroutines; 0 means every core. With 1, all the
	// work is done on the caller's.
	Threads int
	// MaxCells is the cell limit; 0 means DefaultMaxCells.
	MaxCells int
	// Exact decides every sign in integers, which is far slower.
	Exact bool
	// Progress, if set, is told now and then how many cells are done, and
	// their share of the box's area. Calls never overlap.
	Progress func(cells int, share float64)

	// Boundary makes Slice find the decision boundary.
	Boundary bool
	// Edges makes Slice list the sides that cells share, which takes memory
	// in proportion to the cells.
	Edges bool
	// Visit, if set, is given every cell by Slice, on the caller's goroutine
	// and in an order that depends only on the network and the plane. An
	// error from it ends the slice.
	Visit func(*Cell) error
}

// Counts is the size of a partition.
type Counts struct {
	// Vertices includes the box's corners, and FacetEdges counts the sides
	// that two cells share.
	Cells, Vertices, FacetEdges int
}

// Result describes a partition.
type Result struct {
	Counts
	// Entropy is −Σ P ln P over the cells' shares P of the area.
	Entropy float64
	// SwitchLength holds, for each hidden layer, the length along which its
	// neurons switch. Two that switch along one line count twice.
	SwitchLength []float64
	// Boundary is where the predicted class changes, under [Options.Boundary].
	Boundary       []Segment
	BoundaryLength float64
	// Edges lists the shared sides by rising Cells, under [Options.Edges].
	Edges []Edge
}

// Count counts the cells, keeping none. Like Slice, it checks Euler's formula
// and that the areas add up to the box's, and returns an error if either fails.
func Count(ctx context.Context, net *network.Network, p Plane, o Options) (Counts, error) {
	return Counts{}, errors.ErrUnsupported
}

// Slice finds the cells and measures them. It keeps none: they stream to
// [Options.Visit].
func Slice(ctx context.Context, net *network.Network, p Plane, o Options) (*Result, error) {
	return nil, errors.ErrUnsupported
}
