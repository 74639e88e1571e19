package reference

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/crease/crease/engine/network"
)

// slopeTolerance is the change of slope that the published method calls a kink.
const slopeTolerance = 1e-9

// floatKnots are the ends and the breakpoints so far, in order.
type floatKnots struct {
	t []float64
	// switches has a zero Event at either end.
	switches []Event
	// values has a row per knot.
	values blas64.General
}

// FloatSegment is the published method in floating point, on gonum. It is right
// only where no decision is close, and it misses faint kinks.
func FloatSegment(net *network.Network, p, q []float64) Segment {
	knots := floatKnots{[]float64{0, 1}, make([]Event, 2), matrix(len(p), slices.Concat(p, q))}
	for l, layer := range net.Hidden() {
		knots.values = affine(layer, knots.values)
		knots = knots.refine(layer, l+1)
		for k := range knots.t {
			for j, z := range knots.row(k) {
				if z <= 0 {
					knots.row(k)[j] *= layer.SlopeOf(j)
				}
			}
		}
	}
	knots.values = affine(net.Head(), knots.values)
	result := Segment{Switches: make([]int, len(net.Hidden()))}
	for k := 1; k < len(knots.t)-1; k++ {
		result.add(knots.switches[k:k+1], knots.bends(k))
	}
	return result
}

func matrix(columns int, data []float64) blas64.General {
	return blas64.General{Rows: len(data) / columns, Cols: columns, Stride: columns, Data: data}
}

func affine(layer network.Layer, h blas64.General) blas64.General {
	z := matrix(layer.Width(), slices.Repeat(layer.Bias, h.Rows))
	blas64.Gemm(blas.NoTrans, blas.Trans, 1, h, matrix(layer.Inputs(), layer.Weight), 1, z)
	return z
}

func (f floatKnots) row(k int) []float64 { return f.values.Data[k*f.values.Cols:][:f.values.Cols] }

// refine puts an interpolated knot wherever a neuron changes sign between two.
func (f floatKnots) refine(layer network.Layer, number int) floatKnots {
	t, switches, data := []float64{0}, []Event{{}}, slices.Clone(f.row(0))
	var crossings []Event // T is the share of the cell
	between := make([]float64, layer.Width())
	for k := 1; k < len(f.t); k++ {
		left, right := f.row(k-1), f.row(k)
		crossings = crossings[:0]
		for j, a := range left {
			if b := right[j]; (a < 0 && b > 0 || a > 0 && b < 0) && layer.SlopeOf(j) != 1 {
				crossings = append(crossings, Event{T: a / (a - b), Layer: number, Neuron: j})
			}
		}
		slices.SortStableFunc(crossings, func(a, b Event) int { return cmp.Compare(a.T, b.T) })
		for _, e := range crossings {
			floats.AddScaledTo(between, left, e.T, floats.SubTo(between, right, left))
			between[e.Neuron] = 0
			e.T = f.t[k-1] + e.T*(f.t[k]-f.t[k-1])
			t, switches, data = append(t, e.T), append(switches, e), append(data, between...)
		}
		t, switches, data = append(t, f.t[k]), append(switches, f.switches[k]), append(data, right...)
	}
	return floatKnots{t, switches, matrix(layer.Width(), data)}
}

func (f floatKnots) bends(k int) bool {
	for j, y := range f.row(k) {
		before := (y - f.row(k - 1)[j]) / (f.t[k] - f.t[k-1])
		after := (f.row(k + 1)[j] - y) / (f.t[k+1] - f.t[k])
		if !scalar.EqualWithinAbs(before, after, slopeTolerance) {
			return true
		}
	}
	return false
}
