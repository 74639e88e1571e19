package exercise

import (
	"math"
	"math/rand/v2"
	"reflect"
	"unsafe"

	"github.com/crease/crease/kernel"
)

// Operands hands out the random choices and the memory of one call.
type Operands struct {
	*rand.Rand
	// Special says that Float also draws signed zeros, subnormals, huge values,
	// infinities and NaN.
	Special bool

	offset    int
	pages     *pages // nil puts operands on the heap
	slices    []operand
	kept      []any
	footprint int
}

// operand is a slice, and the guard bands on either side of it.
type operand struct {
	values        reflect.Value
	bytes         []byte
	before, after []byte
	scratch       bool
}

func newOperands(t Trial, p *pages) *Operands {
	stream := uint64(t.Size)<<8 | uint64(t.Offset)
	return &Operands{Rand: rand.New(rand.NewPCG(t.Seed, stream)), Special: t.Special, offset: t.Offset, pages: p}
}

var (
	finiteSpecials = []float64{0, math.Copysign(0, -1), 1, -1, 5e-324, -3e-310, 0x1p-1022, 1e300, -math.MaxFloat64}
	otherSpecials  = []float64{math.Inf(1), math.Inf(-1), math.NaN()}
)

// Finite draws a value in (−2, 2) or, if o.Special, sometimes an extreme one.
func (o *Operands) Finite() float64 {
	if o.Special && o.IntN(8) == 0 {
		return finiteSpecials[o.IntN(len(finiteSpecials))]
	}
	return float64(o.Int64()-1<<62) * 0x1p-61
}

// Float is Finite with, if o.Special, a few infinities and NaNs: few, so that
// they do not swallow every long sum.
func (o *Operands) Float() float64 {
	if o.Special && o.IntN(64) == 0 {
		return otherSpecials[o.IntN(len(otherSpecials))]
	}
	return o.Finite()
}

// Floats places n values of Float.
func (o *Operands) Floats(n int) []float64 { return Fill(o, n, o.Float) }

// Keep records results that are not in slices, such as a returned count.
func (o *Operands) Keep(results ...any) {
	if o.pages != nil {
		o.kept = append(o.kept, results...)
	}
}

// Fill places n values of draw.
func Fill[T any](o *Operands, n int, draw func() T) []T {
	values := Zeros[T](o, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}

// Zeros places n zeros. T is a number, or an array or struct of numbers.
func Zeros[T any](o *Operands, n int) []T {
	var zero T
	size, align := int(unsafe.Sizeof(zero)), int(unsafe.Alignof(zero))
	o.footprint += n * size
	if o.pages == nil {
		return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(kernel.Aligned(n*size/8+1)))), n)
	}
	// An odd multiplier takes each slice through every offset, out of step with the others.
	lead := o.offset * (2*len(o.slices) + 1) % AtEnd * align
	region := o.pages.take(lead + n*size + 1)
	if o.offset == AtEnd {
		lead = len(region) - n*size
	}
	end := lead + n*size
	placed := operand{bytes: region[lead:end], before: region[max(0, lead-len(band)):lead], after: region[end:min(len(region), end+len(band))]}
	copy(placed.before, band)
	copy(placed.after, band)
	clear(placed.bytes)
	values := unsafe.Slice((*T)(unsafe.Pointer(&region[min(lead, len(region)-align)])), n)
	placed.values = reflect.ValueOf(values)
	o.slices = append(o.slices, placed)
	return values
}

// Scratch is Zeros for a slice that the contract leaves partly or wholly
// unspecified. It is guarded but not compared: Keep the part that is promised.
func Scratch[T any](o *Operands, n int) []T {
	values := Zeros[T](o, n)
	if o.pages != nil {
		o.slices[len(o.slices)-1].scratch = true
	}
	return values
}
