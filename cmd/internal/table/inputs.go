package table

import (
	"fmt"
	"slices"
	"strings"
)

// InputNames returns the features' names, for a model to find its columns by, or
// nil if they cannot serve: some are missing, repeated, or only number the columns.
func (t *Labelled) InputNames() []string {
	seen := map[string]bool{}
	for _, name := range t.Features {
		if name == "" || seen[name] || isNumber(name) {
			return nil
		}
		seen[name] = true
	}
	return t.Features
}

// header finds columns by name.
type header struct{ exact, folded map[string][]int }

func newHeader(names []string, columns []int) header {
	h := header{map[string][]int{}, map[string][]int{}}
	for _, column := range columns {
		name, key := names[column], inputKey(names[column])
		h.exact[name], h.folded[key] = append(h.exact[name], column), append(h.folded[key], column)
	}
	return h
}

var spaced = strings.NewReplacer("_", " ", ".", " ")

// inputKey also undoes what R and databases make of the spaces in a name.
func inputKey(name string) string { return fold(spaced.Replace(name)) }

func (h header) find(name string) []int {
	if columns := h.exact[name]; columns != nil {
		return columns
	}
	return h.folded[inputKey(name)]
}

// matchPoint returns the column of each input, or nil if none has an input's name.
func matchPoint(names []string, columns []int, inputs []string) ([]int, error) {
	h := newHeader(names, columns)
	if !slices.ContainsFunc(inputs, func(input string) bool { return h.find(input) != nil }) {
		return nil, nil
	}
	matched, taken := make([]int, len(inputs)), map[int]bool{}
	for i, input := range inputs {
		switch found := h.find(input); {
		case len(found) > 1:
			return nil, fmt.Errorf("columns %d and %d are both called %s, an input of the model; leave one out with --drop", found[0]+1, found[1]+1, quote(input))
		case len(found) == 0 || taken[found[0]]:
			return nil, fmt.Errorf("the model's input %s is not among the columns in use; add or rename that column, or delete the header to go by position", quote(input))
		default:
			matched[i], taken[found[0]] = found[0], true
		}
	}
	return matched, nil
}

// matchEnds orders each half of a row of segments, or returns nil unless both
// have the inputs' names.
func matchEnds(names []string, columns []int, inputs []string) []int {
	start, end := matchEnd(names, columns[:len(inputs)], inputs), matchEnd(names, columns[len(inputs):], inputs)
	if start == nil || end == nil {
		return nil
	}
	return append(start, end...)
}

// matchEnd allows one prefix and suffix on all names, as in from_x or x.1.
func matchEnd(names []string, columns []int, inputs []string) []int {
	h, first := newHeader(names, columns), inputKey(names[columns[0]])
	for _, candidate := range inputs {
		at := strings.LastIndex(first, inputKey(candidate))
		if at < 0 {
			continue
		}
		prefix, suffix := first[:at], first[at+len(inputKey(candidate)):]
		var matched []int
		for _, input := range inputs {
			found := h.find(prefix + input + suffix)
			if len(found) != 1 {
				break
			}
			matched = append(matched, found[0])
		}
		if slices.Equal(slices.Sorted(slices.Values(matched)), columns) {
			return matched
		}
	}
	return nil
}
