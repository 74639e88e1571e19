package kernel_test

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/crease/crease/kernel"
)

// packedProduct is a product as segments make them, with about half of the
// terms live if masked. It also returns the number of live terms.
func packedProduct(rows, depth int, masked bool) (p kernel.Product, terms int) {
	p = kernel.Product{
		C: kernel.Aligned(rows * kernel.Panel), A: kernel.Aligned(rows * depth), B: kernel.Aligned(depth * kernel.Panel),
		CStride: kernel.Panel, AStride: depth, AStep: 1, BStride: kernel.Panel, Rows: rows, Depth: depth,
	}
	if !masked {
		return p, rows * depth
	}
	rng := rand.New(rand.NewPCG(1, 2))
	p.LiveStride = (depth + 63) / 64
	for first := 0; first < rows; first += kernel.Tile {
		for k := 0; k < depth; k += 64 {
			word := rng.Uint64() >> max(0, k+64-depth)
			p.Live = append(p.Live, word)
			terms += min(kernel.Tile, rows-first) * bits.OnesCount64(word)
		}
	}
	return p, terms
}

func TestProductRefusesWhatWouldLeaveItsOperands(t *testing.T) {
	for name, spoil := range map[string]func(*kernel.Product){
		"short A":           func(p *kernel.Product) { p.A = p.A[1:] },
		"short B":           func(p *kernel.Product) { p.B = p.B[1:] },
		"short C":           func(p *kernel.Product) { p.C = p.C[1:] },
		"short Live":        func(p *kernel.Product) { p.Live = p.Live[:3] },
		"bit at Depth":      func(p *kernel.Product) { p.Live[3] |= 1 << 6 },
		"overlapping rows":  func(p *kernel.Product) { p.CStride-- },
		"negative step":     func(p *kernel.Product) { p.AStep = -1 },
		"overflowing steps": func(p *kernel.Product) { p.BStride = 1 << 62 },
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := packedProduct(7, 70, true)
			kernel.Active().Product(&p)
			spoil(&p)
			defer func() {
				if message, _ := recover().(string); !strings.HasPrefix(message, "kernel: ") {
					t.Errorf("got %q, want the kernel's own panic", message)
				}
			}()
			kernel.Active().Product(&p)
		})
	}
}

// A deep product is cut into blocks, but not if it has a single row.
func TestBlockingADeepProductChangesNoBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, depth := range []int{193, 256, 450} {
		for _, masked := range []bool{false, true} {
			whole, _ := packedProduct(kernel.Tile+1, depth, masked)
			for _, values := range [][]float64{whole.A, whole.B, whole.C} {
				for i := range values {
					values[i] = rng.Float64()
				}
			}
			kernel.Active().Product(&whole)
			for i := range whole.Rows {
				row := whole
				row.Rows, row.A, row.C = 1, whole.A[i*depth:], kernel.Aligned(kernel.Panel)
				if masked {
					row.Live = whole.Live[i/kernel.Tile*whole.LiveStride:]
				}
				kernel.Active().Product(&row)
				if !slices.Equal(row.C, whole.C[i*kernel.Panel:][:kernel.Panel]) {
					t.Fatalf("depth %d, masked %t: row %d differs", depth, masked, i)
				}
			}
		}
	}
}

func BenchmarkProduct(b *testing.B) {
	for _, set := range kernel.Available() {
		for _, masked := range []bool{false, true} {
			for _, rows := range []int{1, 3, 96} {
				for _, depth := range []int{64, 256, 1024} {
					b.Run(fmt.Sprintf("kernel=%s/masked=%t/rows=%d/depth=%d", set, masked, rows, depth), func(b *testing.B) {
						p, terms := packedProduct(rows, depth, masked)
						for b.Loop() {
							set.Product(&p)
						}
						b.ReportMetric(float64(2*kernel.Panel*terms*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
					})
				}
			}
		}
	}
}
