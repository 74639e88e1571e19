package model

import (
	"fmt"
	"math"
	"strings"

	"github.com/crease/crease/engine/internal/format/state"
)

// Options supplies what a file of weights alone (safetensors, npz, torch.save)
// does not say. The zero value suits most files. Load refuses an option for a
// file that says the same thing itself.
type Options struct {
	// Slope is the negative-side slope of every activation that has no tensor of
	// its own. Nil means ReLU, or the slopes that Save stored.
	Slope *float64
	// Order names the layers from input to output, as in "fc1" for the tensor
	// "fc1.weight". Others are left out. Nil infers it from names and shapes.
	Order []string
	// Layout is "out-in" for a row per neuron, as PyTorch saves, or "in-out" for a
	// column per neuron, as Keras does. Empty infers it.
	Layout string
	// Prefix keeps only the tensors whose names start with it, and removes it
	// from their names. A checkpoint's nested keys are joined by dots.
	Prefix string
	// Norm is "before" or "after": where batch normalisations stand, relative to
	// the activation. Empty infers it.
	Norm string
	// NormEpsilon is their epsilon. Nil means 1e-5, or 1e-3 for Keras's weights.
	NormEpsilon *float64
}

func (o Options) check() error {
	s := o.forState()
	switch {
	case s.Slope != nil && (math.IsNaN(*s.Slope) || math.IsInf(*s.Slope, 0)):
		return fmt.Errorf("--slope %v is not finite; use a number such as 0.01", *s.Slope)
	case s.Epsilon != nil && (math.IsNaN(*s.Epsilon) || *s.Epsilon < 0 || *s.Epsilon > 1):
		return fmt.Errorf("--norm-epsilon %v is out of range; use a number from 0 to 1, such as 1e-5", *s.Epsilon)
	case s.Layout != "" && s.Layout != state.OutIn && s.Layout != state.InOut:
		return fmt.Errorf("--layout %q is not known; use %s or %s", o.Layout, state.OutIn, state.InOut)
	case s.Norm != "" && s.Norm != state.Before && s.Norm != state.After:
		return fmt.Errorf("--norm %q is not known; use %s or %s", o.Norm, state.Before, state.After)
	}
	return nil
}

func (o Options) forState() state.Options {
	s := state.Options{Slope: o.Slope, Epsilon: o.NormEpsilon, Layout: state.Layout(strings.ToLower(o.Layout)), Norm: strings.ToLower(o.Norm)}
	if len(o.Order) > 0 {
		s.Order = o.Order
	}
	return s
}

// refuse reports the first option that is set, for a file that has no use for any.
func (o Options) refuse() error {
	for _, option := range []struct {
		flag string
		set  bool
	}{
		{"slope", o.Slope != nil}, {"order", len(o.Order) > 0}, {"layout", o.Layout != ""},
		{"prefix", o.Prefix != ""}, {"norm", o.Norm != ""}, {"norm-epsilon", o.NormEpsilon != nil},
	} {
		if option.set {
			return fmt.Errorf("--%s is for files of weights alone, and this one describes its own layers and activations; leave it out", option.flag)
		}
	}
	return nil
}
