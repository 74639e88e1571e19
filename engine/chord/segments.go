package chord

import (
	"errors"
	"fmt"
	"io"

	"github.com/crease/crease/engine/internal/check"
	"github.com/crease/crease/engine/internal/random"
)

// Segments is a stream of segments for TraceAll, which uses it up. The zero
// value is empty. A function that gives rows is called on TraceAll's goroutines,
// one call at a time.
type Segments struct {
	// take fills in the ends of the next segment, or returns io.EOF. Calls
	// are in order, and never overlap.
	take func(index uint64, p, q []float64) error
	// draw, if set, fills them in later, on any goroutine.
	draw func(index uint64, p, q []float64)
}

// OneSegment gives the segment from p to q.
func OneSegment(p, q []float64) Segments {
	return Segments{take: func(index uint64, from, to []float64) error {
		if index > 0 {
			return io.EOF
		}
		if err := check.Segment(p, q, len(from)); err != nil {
			return err
		}
		copy(from, p)
		copy(to, q)
		return nil
	}}
}

// RandomSegments gives n segments with both ends from N(0, I). Segment i
// depends only on the seed, the dimension and i.
func RandomSegments(seed, n uint64) Segments {
	return Segments{
		take: func(index uint64, _, _ []float64) error {
			if index >= n {
				return io.EOF
			}
			return nil
		},
		draw: func(index uint64, p, q []float64) {
			stream := random.New(seed, random.Segments, index)
			stream.Normals(p)
			stream.Normals(q)
		},
	}
}

// RowSegments gives a segment for each row that next returns before io.EOF: the
// start's coordinates, then the end's. A row is copied before the next call.
func RowSegments(next func() ([]float64, error)) Segments {
	return Segments{take: func(index uint64, p, q []float64) error {
		row, err := nextRow(next, index, len(p)+len(q))
		if err == nil {
			copy(q, row[copy(p, row):])
		}
		return err
	}}
}

// PathSegments gives the sides of the polyline through the points that next
// returns before io.EOF. A point is copied before the next call.
func PathSegments(next func() ([]float64, error)) Segments {
	var corner []float64
	return Segments{take: func(index uint64, p, q []float64) error {
		if index == 0 {
			first, err := nextRow(next, 0, len(p))
			if err != nil {
				return err
			}
			corner = append(corner[:0], first...)
		}
		point, err := nextRow(next, index+1, len(p))
		if index == 0 && errors.Is(err, io.EOF) {
			return errors.New("the path has only one point; give two or more, one in each row")
		}
		if err == nil {
			copy(p, corner)
			copy(q, point)
			copy(corner, point)
		}
		return err
	}}
}

func nextRow(next func() ([]float64, error), index uint64, length int) ([]float64, error) {
	if next == nil {
		return nil, errors.New("the function that gives the rows is nil")
	}
	row, err := next()
	if err == nil && len(row) != length {
		err = fmt.Errorf("row %d has %d coordinates; the network needs %d", index, len(row), length)
	}
	return row, err
}
