package study

import (
	"fmt"
	"iter"
	"sort"

	"github.com/crease/crease/engine/internal/random"
	"github.com/crease/crease/engine/internal/standard"
	"github.com/crease/crease/engine/train"
)

// split is one division of the rows, standardised, with its families of segments.
type split struct {
	training, test train.Data
	scale          standard.Scale
	// held lists the held-out rows class by class; class c's start at first[c].
	held  [][]float64
	first []int
	// segments counts those of a family, and stream has a Sub for each family.
	segments int
	stream   random.Stream
}

// divide makes a split's two parts, and reports a class that is too small for them.
func divide(data train.Data, d Design, index int) (training, test train.Data, err error) {
	if training, test, err = data.Split(d.Holdout, !d.Exploratory, d.Seed, uint64(index)); err != nil {
		return training, test, err
	}
	kept := training.Sizes()
	for class, held := range test.Sizes() {
		if held < 2 || kept[class] < 1 {
			return training, test, fmt.Errorf(
				"the class %q is too small to split: it has %d held-out and %d training rows, but needs 2 and 1; add rows, remove the class, or hold out another share than %v",
				test.Classes[class], held, kept[class], d.Holdout)
		}
	}
	return training, test, nil
}

func newSplit(data train.Data, d Design, index int) (*split, error) {
	training, test, err := divide(data, d, index)
	if err != nil {
		return nil, err
	}
	if !d.Exploratory {
		data = training
	}
	scale := standard.Measure(data.Rows)
	s := &split{training: training, test: test, scale: scale, segments: d.Segments, stream: random.New(d.Seed, random.Segments, uint64(index))}
	if s.training.Rows, err = scale.Apply(training.Rows); err != nil {
		return nil, err
	}
	if s.test.Rows, err = scale.Apply(test.Rows); err != nil {
		return nil, err
	}
	byClass := make([][][]float64, len(test.Classes))
	for i, class := range test.Labels {
		byClass[class] = append(byClass[class], s.test.Rows[i])
	}
	for _, rows := range byClass {
		s.first, s.held = append(s.first, len(s.held)), append(s.held, rows...)
	}
	s.first = append(s.first, len(s.held))
	return s, nil
}

func (s *split) classes() int  { return len(s.test.Classes) }
func (s *split) families() int { return s.classes() + 2 }

// family yields the ends of a family's segments, each valid until the next. They
// are drawn again at every use, from the same stream, and so take no memory.
func (s *split) family(index int) iter.Seq2[[]float64, []float64] {
	return func(yield func(p, q []float64) bool) {
		stream := s.stream.Sub(uint64(index))
		var draw func() (p, q []float64)
		switch {
		case index < s.classes():
			draw = s.within(index, &stream)
		case index == s.classes():
			draw = s.between(&stream)
		default:
			draw = s.control(&stream)
		}
		for range s.segments {
			if !yield(draw()) {
				return
			}
		}
	}
}

func (s *split) within(class int, stream *random.Stream) func() (p, q []float64) {
	rows := s.held[s.first[class]:s.first[class+1]]
	return func() (p, q []float64) {
		i := stream.IntN(len(rows))
		return rows[i], rows[(i+1+stream.IntN(len(rows)-1))%len(rows)]
	}
}

// between numbers the ordered pairs of rows of different classes, and draws one uniformly.
func (s *split) between(stream *random.Stream) func() (p, q []float64) {
	n, before := len(s.held), []int{0} // before[c] pairs start in a class below c
	for class := range s.classes() {
		size := s.first[class+1] - s.first[class]
		before = append(before, before[class]+size*(n-size))
	}
	return func() (p, q []float64) {
		pair := stream.IntN(before[s.classes()])
		class := sort.SearchInts(before, pair+1) - 1
		pair -= before[class]
		start, end := s.first[class], s.first[class+1]
		others := n - (end - start)
		return s.held[start+pair/others], s.held[(end+pair%others)%n]
	}
}

func (s *split) control(stream *random.Stream) func() (p, q []float64) {
	dim := len(s.held[0])
	ends := make([]float64, 2*dim)
	return func() (p, q []float64) {
		stream.Normals(ends)
		return ends[:dim], ends[dim:]
	}
}
