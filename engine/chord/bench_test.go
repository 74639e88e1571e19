package chord_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/crease/crease/engine/chord"
	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/validate/specimen"
)

func BenchmarkSampler(b *testing.B) {
	p, q := []float64{-1}, []float64{1}
	for _, size := range [][2]int{{2, 3}, {256, 1}, {64, 2}, {256, 2}, {64, 3}, {128, 3}, {256, 4}, {512, 3}, {1024, 3}, {2048, 3}, {2048, 2}} {
		b.Run(fmt.Sprintf("widths=%dx%d", size[0], size[1]), func(b *testing.B) {
			sampler, _ := chord.NewSampler(network.Law{Widths: slices.Repeat(size[:1], size[1])}, 1, chord.Options{})
			ctx := b.Context()
			for index := uint64(0); b.Loop(); index++ {
				if _, err := sampler.Trace(ctx, index, p, q); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkTracer(b *testing.B) {
	for _, size := range [][3]int{{30, 64, 2}, {30, 64, 3}, {30, 128, 8}, {784, 256, 4}} {
		net, _ := network.Law{Dim: size[0], Widths: slices.Repeat(size[1:2], size[2]), Init: network.He}.Draw(1, 0)
		var points [64][]float64
		for i := range points {
			points[i] = specimen.New(1, uint64(i)).Point(size[0])
		}
		for _, exact := range []bool{false, true} {
			b.Run(fmt.Sprintf("exact=%t/net=%d-%dx%d", exact, size[0], size[1], size[2]), func(b *testing.B) {
				tracer, ctx, kinks := newTracer(b, net, chord.Options{Exact: exact}), b.Context(), 0
				for i := 0; b.Loop(); i++ {
					r, _ := tracer.Trace(ctx, points[i%64], points[(i+1+i/64%63)%64])
					kinks += r.Kinks
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(kinks), "ns/kink")
			})
		}
	}
}
