package model

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// Two square layers: at (1, −1), F then G gives (0, 2), and G then F gives (3, 1).
func layerF(name string) array { return matrix(name, 2, 1, 2, 1, 0) }
func layerG(name string) array { return matrix(name, 2, 1, 0, 3, 2) }

// norm is the batch normalisation x − 2 when its epsilon is 1.
func norm(name string) []array {
	return []array{vector(name+".weight", 2, 2), vector(name+".bias", 0, 0), vector(name+".running_mean", 2, 2), vector(name+".running_var", 3, 3)}
}

func withNorm(first, name, last string) []array {
	return append(norm(name), layerF(first+".weight"), layerG(last+".weight"))
}

func TestWeightsAlone(t *testing.T) {
	one, half := 1.0, 0.5
	wide := []array{matrix("W1", 2, 1, 2, 3, 0, 0, 0), vector("b1", 0, 0, 1), matrix("W2", 3, 1, 1, 1), vector("b2", 5)}
	kerasList := []array{layerF("arr_0"), vector("arr_1", 0, 0), vector("arr_2", 2, 2), vector("arr_3", 0, 0), vector("arr_4", 2, 2), vector("arr_5", 3, 3), matrix("arr_6", 2, 1, 1)}
	for _, c := range []struct {
		name    string
		arrays  []array
		o       Options
		want    []float64
		message string // of the refusal if want is nil, else of the assumption
	}{
		{"numbers sort naturally", []array{layerG("fc10.weight"), layerF("fc9.weight")}, Options{}, []float64{0, 2}, ""},
		{"a slope", []array{layerF("0.weight"), layerG("2.weight")}, Options{Slope: &half}, []float64{-0.5, 0.5}, ""},
		{"two orders fit", []array{layerF("encoder.weight"), layerG("decoder.weight")}, Options{}, nil, "--order"},
		{"--order settles it", []array{layerF("encoder.weight"), layerG("decoder.weight")}, Options{Order: []string{"encoder", "decoder.weight"}}, []float64{0, 2}, ""},
		{"--order reverses it", []array{layerF("a.weight"), layerG("b.weight")}, Options{Order: []string{"b", "a"}}, []float64{3, 1}, ""},
		{"--order misspelt", []array{layerF("a.weight"), layerG("b.weight")}, Options{Order: []string{"a", "c"}}, nil, `"c"`},
		{"out is last", []array{layerF("fc1.weight"), layerG("out.weight")}, Options{}, []float64{0, 2}, ""},
		{"head is last, against the alphabet", []array{layerF("stem.weight"), layerG("head.weight")}, Options{}, []float64{0, 2}, "--order"},
		{"fc follows fc1 by shape", []array{layerF("fc1.weight"), matrix("fc.weight", 1, 1, 7)}, Options{}, []float64{7}, ""},
		{"shapes show the layout", wide, Options{}, []float64{12}, ""},
		{"two layouts fit", []array{layerF("W0"), layerG("W1")}, Options{}, nil, "--layout"},
		{"--layout out-in", []array{layerF("W0"), layerG("W1")}, Options{Layout: "out-in"}, []float64{0, 2}, ""},
		{"--layout in-out", []array{layerF("W0"), layerG("W1")}, Options{Layout: "IN-OUT"}, []float64{6, 4}, ""},
		{"Keras's names", []array{layerF("dense/kernel:0"), layerG("dense_1/kernel:0")}, Options{}, []float64{6, 4}, ""},
		{"a stray buffer", []array{layerF("0.weight"), vector("std", 1, 1)}, Options{}, nil, `"std"`},
		{"--prefix", []array{layerF("actor.0.weight"), layerG("actor_target.0.weight")}, Options{Prefix: "actor"}, []float64{-1, 1}, ""},
		{"no chain", []array{layerF("0.weight"), matrix("2.weight", 1, 1, 2, 3), vector("2.bias", 0)}, Options{}, nil, `"0" gives 2 values, but "2" takes 3`},
		{"adjacent in a Sequential", []array{layerF("0.weight"), layerG("1.weight")}, Options{}, []float64{0, 2}, "no room"},
		{"PReLU", []array{layerF("0.weight"), vector("1.weight", 2, 9), layerG("2.weight")}, Options{}, []float64{-2, -4}, ""},
		{"a final PReLU", []array{layerF("0.weight"), vector("1.weight", 2, 9)}, Options{}, []float64{-2, 1}, "final PReLU"},
		{"a head saved as a vector", []array{layerF("W0"), vector("W1", 2, 9)}, Options{}, nil, "save it as a matrix"},
		{"matrices, then biases", []array{layerF("arr_0"), layerG("arr_1"), vector("arr_2", 0, 0), vector("arr_3", 0, 0)}, Options{}, nil, "followed by its bias"},
		{"a shared PReLU", []array{layerF("fc1.weight"), vector("act.weight", 2), layerG("fc2.weight"), layerG("fc3.weight")}, Options{}, nil, "--order"},
		{"a norm before the activation", withNorm("0", "1", "3"), Options{NormEpsilon: &one}, []float64{0, 0}, ""},
		{"a norm after it", withNorm("0", "2", "3"), Options{NormEpsilon: &one}, []float64{-2, -8}, ""},
		{"a norm at either place", withNorm("0", "2", "4"), Options{}, nil, "--norm"},
		{"a named norm", withNorm("fc1", "bn1", "fc2"), Options{NormEpsilon: &one}, []float64{0, 0}, "--norm"},
		{"--norm after", withNorm("fc1", "bn1", "fc2"), Options{NormEpsilon: &one, Norm: "after"}, []float64{-2, -8}, ""},
		{"a norm in a Keras list", kerasList, Options{}, nil, "--norm"},
		{"--norm for that list", kerasList, Options{NormEpsilon: &one, Norm: "after"}, []float64{-2}, ""},
		{"a layer norm", []array{layerF("0.weight"), vector("1.weight", 1, 1), vector("1.bias", 0, 0), layerG("3.weight")}, Options{}, nil, "layer normalisation"},
		{"a convolution", []array{filled("conv.weight", 1, 1, 1, 3, 3)}, Options{}, nil, "ONNX"},
		{"NaN", []array{matrix("0.weight", 1, 1, math.NaN())}, Options{}, nil, `"0.weight" holds NaN`},
	} {
		for name, file := range map[string][]byte{"m.safetensors": safetensorsFile(c.arrays...), "m.npz": npzFile(c.arrays...)} {
			t.Run(c.name+"/"+name, func(t *testing.T) {
				m, err := readBytes(name, file, c.o)
				if c.want == nil {
					wantRefusal(t, err, c.message)
					return
				} else if err != nil {
					t.Fatal(err)
				}
				if got, err := m.Network.Eval([]float64{1, -1}); err != nil || !slices.Equal(got, c.want) {
					t.Errorf("got %v, want %v", got, c.want)
				}
				if said := strings.Join(m.Assumptions, "\n"); !strings.Contains(said, c.message) || (said == "") != (c.message == "") {
					t.Errorf("it assumed %q, want %q", said, c.message)
				}
			})
		}
	}
}
