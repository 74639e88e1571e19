package network

import (
	"errors"
	"fmt"
	"slices"

	"github.com/crease/crease/engine/internal/check"
)

// Init names a family of laws.
type Init string

// The families, with weight variance γ, bias variance β, and n inputs to a layer.
const (
	// Unit draws weights N(0, γ) in layer 1 and N(0, γ/n) later, and biases
	// N(0, β). By default γ = β = 1.
	Unit Init = "unit"
	// He draws weights N(0, γ/n) and biases N(0, β). By default γ = 2, β = 0.1.
	He Init = "he"
	// Torch draws weights and biases uniformly on ±1/√n, the head's too.
	Torch Init = "torch"
)

// Variances stay in this range so that every drawn value is a normal float32.
const (
	minVariance = 1e-30
	maxVariance = 1e30
)

// Law is a distribution over networks. Only Widths must be set. Under Unit and
// He, the head has weights N(0, 1/n) and no bias.
type Law struct {
	// Widths lists the hidden layers' widths.
	Widths []int
	// Dim is the input dimension; 0 means 1.
	Dim int
	// Outputs is the number of outputs; 0 means 1.
	Outputs int
	// Init is the family; empty means Unit.
	Init Init
	// WeightVar (γ) and BiasVar (β) hold one value for all hidden layers, or
	// one for each. Nil means the family's default.
	WeightVar, BiasVar []float64
	// Slope is the negative-side slope of every hidden neuron.
	Slope float64
}

// Resolve checks the law and spells out its defaults: Dim, Outputs and Init are
// set, and the variances have one value per layer (none under Torch). It does
// not apply the limits on size, which bind only when networks are drawn.
func (l Law) Resolve() (Law, error) {
	l.Widths = slices.Clone(l.Widths)
	if len(l.Widths) == 0 {
		return Law{}, errors.New("no widths are given; list at least one hidden layer, as in 64,64")
	}
	if least := slices.Min(l.Widths); least < 1 {
		return Law{}, fmt.Errorf("a width of %d is too small; use 1 or more", least)
	}
	if l.Dim < 0 || l.Outputs < 0 {
		return Law{}, fmt.Errorf("%d inputs and %d outputs are too few; use 1 or more", l.Dim, l.Outputs)
	}
	if !check.Finite(l.Slope) {
		return Law{}, fmt.Errorf("the slope %v is not finite; use a number such as 0.01", l.Slope)
	}
	l.Dim, l.Outputs = max(l.Dim, 1), max(l.Outputs, 1)
	gamma, beta := 1.0, 1.0
	switch l.Init {
	case "", Unit:
		l.Init = Unit
	case He:
		gamma, beta = 2, 0.1
	case Torch:
		if len(l.WeightVar)+len(l.BiasVar) > 0 {
			return Law{}, errors.New("the torch law has no variances to set; leave them out, or use unit or he")
		}
		return l, nil
	default:
		return Law{}, fmt.Errorf("%q is not a law; use unit, he or torch", string(l.Init))
	}
	var err error
	if l.WeightVar, err = perLayer("weight", l.WeightVar, gamma, len(l.Widths)); err != nil {
		return Law{}, err
	}
	if slices.Contains(l.WeightVar, 0) {
		return Law{}, errors.New("a weight variance of 0 makes a constant network; use a positive one")
	}
	if l.BiasVar, err = perLayer("bias", l.BiasVar, beta, len(l.Widths)); err != nil {
		return Law{}, err
	}
	return l, nil
}

// Check reports why networks cannot be drawn from the law: what Resolve
// reports, or a size past the limits.
func (l Law) Check() error {
	l, err := l.Resolve()
	if err != nil {
		return err
	}
	return checkSize(l.sizes())
}

func (l Law) sizes() []int { return slices.Concat([]int{l.Dim}, l.Widths, []int{l.Outputs}) }

func perLayer(kind string, given []float64, standard float64, depth int) ([]float64, error) {
	for _, v := range given {
		if usable := v == 0 || v >= minVariance && v <= maxVariance; !usable {
			return nil, fmt.Errorf("a %s variance of %v is out of range; use a positive number from %g to %g", kind, v, minVariance, maxVariance)
		}
	}
	switch len(given) {
	case 0:
		return slices.Repeat([]float64{standard}, depth), nil
	case 1:
		return slices.Repeat(given, depth), nil
	case depth:
		return slices.Clone(given), nil
	}
	return nil, fmt.Errorf("%d %s variances do not fit %d hidden layers; give one, or one per layer", len(given), kind, depth)
}
