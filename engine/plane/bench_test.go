package plane_test

import (
	"slices"
	"testing"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/plane"
)

func deep(width, depth int) *network.Network {
	return gaussian(1, slices.Concat([]int{2}, slices.Repeat([]int{width}, depth), []int{1})...)
}

func BenchmarkCount(b *testing.B) {
	for _, c := range []struct {
		name string
		net  *network.Network
	}{
		{"32x2", deep(32, 2)},
		{"64x4", deep(64, 4)},
		{"128x4", deep(128, 4)},
		{"256x4", deep(256, 4)},
		{"8x2", deep(8, 2)},
		{"1024", deep(1024, 1)},
		{"512x2", deep(512, 2)},
		{"128x8", deep(128, 8)},
		{"64x12", deep(64, 12)},
		{"32x24", deep(32, 24)},
		{"zero-bias-256x4", rewrite(deep(256, 4), same, zero)},
		{"8-bit-128x4", rewrite(deep(128, 4), roundTo(1.0/64), roundTo(1.0/64))},
		{"ternary-64x4", rewrite(deep(64, 4), roundTo(0.5), roundTo(0.5))},
		{"mirrored-128x4", mirrored(deep(128, 4))},
	} {
		b.Run(c.name, func(b *testing.B) {
			perCell(b, func() (plane.Counts, error) {
				return plane.Count(b.Context(), c.net, square, plane.Options{Threads: 1})
			})
		})
	}
}

func BenchmarkSlice(b *testing.B) {
	net := deep(128, 4)
	for _, c := range []struct {
		name    string
		options plane.Options
	}{
		{"measures", plane.Options{Threads: 1}},
		{"boundary", plane.Options{Threads: 1, Boundary: true}},
		{"everything", plane.Options{Threads: 1, Boundary: true, Edges: true, Visit: func(*plane.Cell) error { return nil }}},
	} {
		b.Run(c.name, func(b *testing.B) {
			perCell(b, func() (plane.Counts, error) {
				result, err := plane.Slice(b.Context(), net, square, c.options)
				if err != nil {
					return plane.Counts{}, err
				}
				return result.Counts, nil
			})
		})
	}
}

func perCell(b *testing.B, run func() (plane.Counts, error)) {
	b.ReportAllocs()
	cells := 0
	for b.Loop() {
		counts, err := run()
		if err != nil {
			b.Fatal(err)
		}
		cells += counts.Cells
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(cells), "ns/cell")
	b.ReportMetric(float64(cells/b.N), "cells")
}
