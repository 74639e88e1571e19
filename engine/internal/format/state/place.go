package state

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// place puts each batch normalisation and PReLU among the ordered linear layers.
// all is every module, in natural order.
func (r *reader) place(layers, all []*module) ([]*module, error) {
	// A series such as an nn.Sequential keeps its own order.
	ahead, behind := map[*module][]*module{}, map[*module][]*module{}
	var loose []*module
	for _, series := range splitBy(all, (*module).family) {
		first := slices.IndexFunc(series, func(m *module) bool { return m.kind == linear })
		if first < 0 {
			loose = append(loose, series...)
			continue
		}
		host := series[first]
		ahead[host] = series[:first]
		for _, m := range series[first:] {
			if m.kind == linear {
				host = m
			} else {
				behind[host] = append(behind[host], m)
			}
		}
	}
	// Otherwise a normalisation precedes the PReLU of the same layer.
	slices.SortStableFunc(loose, func(a, b *module) int { return int(a.kind - b.kind) })
	hosts := r.indexHosts(layers)
	for _, m := range loose {
		host := hosts.find(m)
		if host == nil || slices.ContainsFunc(behind[host], func(other *module) bool { return other.kind == m.kind }) {
			return nil, fmt.Errorf("the place of %s among the layers is ambiguous; list them all from input to output with --order, choosing from %s", m, list(all))
		}
		behind[host] = append(behind[host], m)
		if m.kind == prelu {
			r.assume("%s is taken as a PReLU after %s; --order settles it", m, host)
		}
	}
	var sequence []*module
	for _, m := range layers {
		sequence = append(append(append(sequence, ahead[m]...), m), behind[m]...)
	}
	return sequence, nil
}

// hosts finds the hidden layers by the numbers in their names, and by width.
type hosts struct {
	all      []*module
	byNumber map[string][]*module
	byWidth  map[int][]*module
}

func (m *module) numbers() string { return strings.Join(digits.FindAllString(m.name, -1), ".") }

func (r *reader) indexHosts(layers []*module) hosts {
	h := hosts{layers[:len(layers)-1], map[string][]*module{}, map[int][]*module{}}
	for _, m := range h.all {
		_, width := m.sizes(r.Layout)
		h.byNumber[m.numbers()] = append(h.byNumber[m.numbers()], m)
		h.byWidth[width] = append(h.byWidth[width], m)
	}
	return h
}

// find returns the one layer that m can follow, as bn2 follows fc2, or nil.
func (h hosts) find(m *module) *module {
	vector := m.parts[weight]
	if m.kind == batchNorm {
		vector = m.parts[mean]
	}
	candidates := h.all
	if !isVector(vector.Shape, 1) {
		candidates = h.byWidth[slices.Max(vector.Shape)]
	}
	if len(candidates) == 1 {
		return candidates[0]
	}
	if same := h.byNumber[m.numbers()]; len(same) == 1 && slices.Contains(candidates, same[0]) {
		return same[0]
	}
	return nil
}

// gap is how far b comes after a in one nn.Sequential, or 0 if they are not in one.
func gap(a, b *module) int {
	i, j := strings.LastIndex(a.name, ".")+1, strings.LastIndex(b.name, ".")+1
	from, errFrom := strconv.Atoi(a.name[i:])
	to, errTo := strconv.Atoi(b.name[j:])
	if a.name[:i] != b.name[:j] || errFrom != nil || errTo != nil {
		return 0
	}
	return max(to-from, 0)
}

// normComesFirst decides whether a batch normalisation between two linear layers
// comes before the activation, which has no tensors to show its place.
func (r *reader) normComesFirst(before, norm, after *module) (bool, error) {
	switch {
	case r.Norm != "":
		return r.Norm == Before, nil
	case gap(before, norm) == 1:
		return true, nil
	case gap(norm, after) == 1:
		return false, nil
	case norm.keras || gap(before, norm) > 1:
		return false, fmt.Errorf("it is ambiguous whether the batch normalisation %s comes before or after the activation; give --norm %s or --norm %s", norm, Before, After)
	}
	r.assume("%s is taken to follow %s, before the activation; --order and --norm settle it", norm, before)
	return true, nil
}
