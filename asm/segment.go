package asm

import "math"

// The operands of the segment kernels. Package kernel documents each under the
// same name. Sizes are multiples of a cache line, so arrays of them stay aligned.

// Gates is kernel.Gates.
type Gates struct {
	Slope            [32]float64
	Switching, Leaky uint32
	_                [14]uint32
}

// Signals is kernel.Signals.
type Signals struct {
	Value, Rate, Size [32]float64
	Live              uint32
	_                 [15]uint32
}

// Neurons is kernel.Neurons.
type Neurons struct {
	Z, S, Size, Least, Energy [32]float64
	On, EverOn, Doubtful      uint32
	_                         [13]uint32
}

// Step is kernel.Step.
type Step struct {
	T, Scale, Slack float64
	Origin          int64
}

// Place is kernel.Place.
type Place struct{ Cell, Neuron int32 }

// Start has the fields of kernel.Start, which converts to it.
type Start struct {
	Neurons *Neurons
	Gates   *Gates
	Out     *Signals
	In      []Signals
	Weights []float64
	Bias    *[32]float64
}

// Scan has the fields of kernel.Scan, which converts to it.
type Scan struct {
	Neurons                *Neurons
	Gates                  *Gates
	Out                    *Signals
	Steps                  []Step
	Weights, Carried       []float64
	FirstOrigin            int64
	Jumps                  []float64
	JumpStride             int
	Probe                  *[32]float64
	Signs                  []uint32
	Spread, Gain           float64
	Crossings              *Crossings
	FirstCell, FirstNeuron int32
	Values                 []float64
	Queue                  []uint64
}

// Sag has the fields of kernel.Sag, which converts to it.
type Sag struct {
	Values, Rates, Sags []float64
	Width               int
	Jumps               []float64
	JumpStride          int
	Gaps                []float64
	Pace                float64
}

// Dot has the fields of kernel.Dot, which converts to it.
type Dot struct {
	Out, Weights []float64
	In           []Signals
	X            *[32]float64
}

// Crossings is kernel.Crossings.
type Crossings struct {
	Columns       []float64
	Places        []Place
	Keys          []int32
	Stride, Count int
}

// The columns of Crossings.
const (
	Before = iota
	After
	Size
	From
	To
	Root
	Speed
	Slack
	Columns
)

// GuardConstants is the layout of Guard.
type GuardConstants struct {
	// Margin is c², where c = 2^-43 is the share of a value's size below which
	// its sign is doubted.
	Margin float64
	// Sizes are raised to Floor, and doubted from Ceiling up, so that no square
	// leaves the range of float64.
	Floor, Ceiling float64
	// LeastSlack covers the rounding of t itself.
	LeastSlack float64

	One, Infinity float64
	Magnitude     uint64   // all bits but the sign
	Lanes         [8]int32 // 0 to 7
}

// Guard serves every instruction set and the twins.
var Guard = GuardConstants{
	Margin: 0x1p-86, Floor: 0x1p-400, Ceiling: 0x1p800, LeastSlack: 0x1p-100,
	One: 1, Infinity: math.Inf(1), Magnitude: 1<<63 - 1, Lanes: [8]int32{0, 1, 2, 3, 4, 5, 6, 7},
}
