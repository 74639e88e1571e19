// Package nnet reads the .nnet text format of the verification benchmarks.
package nnet

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/crease/crease/engine/internal/format/lower"
	"github.com/crease/crease/engine/network"
)

// scanner reads rows of numbers. Its first error sticks.
type scanner struct {
	rest string
	line int
	err  error
}

// words returns the fields of the next line that has any and is not a comment.
func (s *scanner) words() []string {
	for s.rest != "" {
		var text string
		text, s.rest, _ = strings.Cut(s.rest, "\n")
		s.line++
		text, _, _ = strings.Cut(text, "//")
		if words := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }); len(words) > 0 {
			return words
		}
	}
	return nil
}

// row reads a line, which must hold one of the given counts of numbers.
func (s *scanner) row(what string, counts ...int) []float64 {
	if s.err != nil {
		return nil
	}
	words := s.words()
	if words == nil {
		s.err = fmt.Errorf("the file ends at line %d, before %s; copy or save it again", s.line, what)
		return nil
	}
	values := make([]float64, len(words))
	for i, word := range words {
		var err error
		if values[i], err = strconv.ParseFloat(word, 64); err != nil || math.IsNaN(values[i]) {
			s.err = fmt.Errorf("line %d: %.24q in %s is not a number; write numbers between commas, and start comments with //", s.line, word, what)
			return nil
		}
	}
	if !slices.Contains(counts, len(values)) {
		s.err = fmt.Errorf("line %d has %d numbers, but %s should have %d; check it against the sizes in the header", s.line, len(values), what, counts[0])
		return nil
	}
	return values
}

func (s *scanner) sizes(what string, count int) []int {
	var sizes []int
	for _, v := range s.row(what, count) {
		if v < 1 || v > network.MaxWidth || v != math.Trunc(v) {
			s.err = fmt.Errorf("line %d: %v in %s is out of range; use a whole number from 1 to %d", s.line, v, what, network.MaxWidth)
		}
		sizes = append(sizes, int(v))
	}
	return sizes
}

type header struct {
	sizes []int
	// One value per input, then one for all outputs or one for each.
	mean, scale []float64
}

func (s *scanner) header() (h header) {
	counts := s.sizes("the counts of layers, inputs, outputs and the widest layer", 4)
	if s.err != nil {
		return h
	}
	inputs, outputs := counts[1], counts[2]
	h.sizes = s.sizes("the layer sizes", counts[0]+1)
	if s.err == nil && (h.sizes[0] != inputs || h.sizes[counts[0]] != outputs) {
		s.err = fmt.Errorf("line %d: the layer sizes do not run from the header's %d inputs to its %d outputs; correct either line", s.line, inputs, outputs)
	}
	s.row("the unused flag", 1)
	s.row("the inputs' minima", inputs)
	s.row("the inputs' maxima", inputs)
	h.mean = s.row("the means", inputs+1, inputs+outputs)
	h.scale = s.row("the ranges", len(h.mean))
	if s.err == nil && slices.Contains(h.scale, 0) {
		s.err = fmt.Errorf("line %d: a range is 0; use 1 for a value that is not scaled", s.line)
	}
	return h
}

// Read returns the network in physical units: it takes x to
// net((x − mean) / range)·range + mean, with the header's means and ranges.
func Read(text []byte) (*lower.Result, error) {
	s := &scanner{rest: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))}
	h := s.header()
	if s.err != nil {
		return nil, s.err
	}
	b := lower.New()
	x := b.Inputs(h.sizes[0])
	for i := range x {
		x[i] = b.Divide(b.Shift(x[i], -h.mean[i]), h.scale[i])
	}
	for l, width := range h.sizes[1:] {
		if l > 0 {
			x = b.Rectify(x, func(int) float64 { return 0 })
		}
		if x = s.layer(b, x, l+1, width); s.err != nil {
			return nil, s.err
		}
	}
	if s.words() != nil {
		return nil, fmt.Errorf("line %d comes after the last layer; check the layer sizes in the header", s.line)
	}
	for j := range x {
		k := min(h.sizes[0]+j, len(h.mean)-1)
		x[j] = b.Shift(b.Scale(x[j], h.scale[k]), h.mean[k])
	}
	result, err := b.Finish(x)
	if err != nil {
		return nil, err
	}
	result.Notes = []string{"inputs and outputs are in physical units: the header's means and ranges are applied, and inputs are not clamped to its minima and maxima"}
	return result, nil
}

func (s *scanner) layer(b *lower.Builder, x []*lower.Form, number, width int) []*lower.Form {
	var weight, bias []float64
	weightRow, biasRow := fmt.Sprintf("a row of layer %d's weights", number), fmt.Sprintf("a row of layer %d's biases", number)
	for j := 0; j < width && s.err == nil; j++ {
		weight = append(weight, s.row(weightRow, len(x))...)
	}
	for j := 0; j < width && s.err == nil; j++ {
		bias = append(bias, s.row(biasRow, 1)...)
	}
	if s.err != nil {
		return nil
	}
	b.Stored(len(weight))
	z := b.Dense(x, width, weight, len(x), 1)
	for j := range z {
		z[j] = b.Shift(z[j], bias[j])
	}
	return z
}
