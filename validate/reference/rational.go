package reference

import (
	"math/big"

	"github.com/crease/crease/engine/network"
)

// Rationals are never changed once made, so that they can be shared.
var zero, one = new(big.Rat), big.NewRat(1, 1)

func add(a, b *big.Rat) *big.Rat { return new(big.Rat).Add(a, b) }
func sub(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
func mul(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func quo(a, b *big.Rat) *big.Rat { return new(big.Rat).Quo(a, b) }

// nearest rounds correctly.
func nearest(a *big.Rat) float64 {
	f, _ := a.Float64()
	return f
}

// mix is the point that lies a share of the way from a to b.
func mix(a, b, share *big.Rat) *big.Rat { return add(a, mul(share, sub(b, a))) }

// root is the share of the way from a to b at which 0 lies.
func root(a, b *big.Rat) *big.Rat { return quo(a, sub(a, b)) }

func opposite(a, b *big.Rat) bool { return a.Sign()*b.Sign() < 0 }

func rationals(values []float64) []*big.Rat {
	exact := make([]*big.Rat, len(values))
	for i, v := range values {
		exact[i] = new(big.Rat).SetFloat64(v)
	}
	return exact
}

// overCommon writes values as integers over their least common denominator.
func overCommon(values []*big.Rat) (numerators []big.Int, denominator *big.Int) {
	denominator = big.NewInt(1)
	var factor big.Int
	for _, v := range values {
		factor.GCD(nil, nil, denominator, v.Denom())
		denominator.Mul(denominator, factor.Quo(v.Denom(), &factor))
	}
	numerators = make([]big.Int, len(values))
	for i, v := range values {
		numerators[i].Mul(v.Num(), factor.Quo(denominator, v.Denom()))
	}
	return numerators, denominator
}

// exactLayer is a layer in rationals. Its weights share a denominator, so that
// a sum is reduced once and not after every term.
type exactLayer struct {
	weight      []big.Int
	denominator *big.Int
	bias, slope []*big.Rat
}

func newExactLayer(layer network.Layer) exactLayer {
	slopes := make([]float64, layer.Width())
	copy(slopes, layer.Slope)
	exact := exactLayer{bias: rationals(layer.Bias), slope: rationals(slopes)}
	exact.weight, exact.denominator = overCommon(rationals(layer.Weight))
	return exact
}

// switches is false for a pass-through unit.
func (l exactLayer) switches(j int) bool { return l.slope[j].Cmp(one) != 0 }

// linear is W·h.
func (l exactLayer) linear(h []*big.Rat) []*big.Rat {
	inputs, denominator := overCommon(h)
	denominator.Mul(denominator, l.denominator)
	z := make([]*big.Rat, len(l.bias))
	var sum, term big.Int
	for j := range z {
		sum.SetInt64(0)
		for i := range inputs {
			sum.Add(&sum, term.Mul(&l.weight[j*len(h)+i], &inputs[i]))
		}
		z[j] = new(big.Rat).SetFrac(&sum, denominator)
	}
	return z
}

// affine is W·h + b.
func (l exactLayer) affine(h []*big.Rat) []*big.Rat {
	z := l.linear(h)
	for j := range z {
		z[j] = add(z[j], l.bias[j])
	}
	return z
}
