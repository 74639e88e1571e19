package carve

import (
	"sync"

	"github.com/crease/crease/kernel"
)

// arena holds one goroutine's floats for one run, and is then kept for the next.
// A sweep cuts many small slices, which would spend a tenth of their time on
// collecting them.
type arena struct {
	block []float64
	// asked counts the floats of this run, also those that the block had no room for.
	asked int
}

// A run that asks for more floats than this is too long to feel their allocation.
const maxArena = 1 << 20

var spareArenas = sync.Pool{New: func() any { return new(arena) }}

// newArena returns one with room for what its last run asked.
func newArena() *arena {
	a := spareArenas.Get().(*arena)
	if a.asked > len(a.block) && a.asked <= maxArena {
		a.block = kernel.Aligned(a.asked + a.asked/4)
	}
	a.asked = 0
	return a
}

// release ends the life of everything that the arena has given.
func (a *arena) release() { spareArenas.Put(a) }

// zeros returns n aligned zeros.
func (a *arena) zeros(n int) []float64 {
	first := a.asked
	a.asked += kernel.Panels(n) * kernel.Panel // whole panels keep the next aligned
	if a.asked > len(a.block) {
		return kernel.Aligned(n)
	}
	floats := a.block[first : first+n : first+n]
	clear(floats)
	return floats
}

// maps returns zero maps for a layer.
func (a *arena) maps(y *layer) []float64 { return a.zeros(3 * y.stride) }
