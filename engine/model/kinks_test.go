package model

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

const nnetWithMean = `// relu((x - 10) / 4), times 2, plus 5
2,1,1,1,
1,1,1,
0,
0,
12,
10,5,
4,2,
1,
0,
1,
0,
`

// Each of these has tripped a tool that reads the file wrongly or compares with a tolerance.
func TestKinksOfSmallModels(t *testing.T) {
	line := []int{1, 1}
	for _, c := range []struct {
		name     string
		file     []byte
		from, to float64
		widths   []int
		kinks    []float64 // as inputs
	}{
		{"mean.nnet", []byte(nnetWithMean), 0, 16, []int{1}, []float64{10}},
		{"branches.onnx", chain(line, stored(matrix("a", 1, 1), matrix("b", 1, 3), vector("c", -1)),
			op("ax = Gemm x a c"), op("bx = MatMul x b"), op("z = Add ax bx"), op("y = Relu z")), 0, 1, []int{1}, []float64{0.25}},
		{"close.onnx", chain(line, stored(vector("b", 0.5, 0.5+1e-9), matrix("w", 2, 1, 1)),
			op("z = Sub x b"), op("h = Relu z"), op("y = MatMul h w")), 0, 1, []int{2}, []float64{0.5, 0.5 + 1e-9}},
		{"relu6.onnx", chain(line, stored(vector("low", 0), vector("high", 6)), op("y = Clip x low high")), -8, 8, []int{2}, []float64{0, 6}},
		{"cancelling.onnx", chain(line, op("a = Relu x"), op("n = Neg x"), op("b = Relu n"), op("y = Sub a b")), -1, 1, []int{2}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			net := mustRead(t, c.name, c.file, Options{}).Network
			kinks := kinksOf(trace(t, net, []float64{c.from}, []float64{c.to}))
			floats.Scale(c.to-c.from, kinks)
			floats.AddConst(c.from, kinks)
			if !floats.EqualApprox(kinks, c.kinks, 1e-15) || !slices.Equal(net.Widths(), c.widths) {
				t.Errorf("got kinks at %v and widths %v, want %v and %v", kinks, net.Widths(), c.kinks, c.widths)
			}
		})
	}
}

func TestNNetIsInPhysicalUnits(t *testing.T) {
	net := mustRead(t, "m.nnet", []byte(nnetWithMean), Options{}).Network
	wantOutputs(t, net, [][]float64{{0}, {11}, {30}}, [][]float64{{5}, {5.5}, {15}})
}

func TestRescaledLayersKeepTheirCounts(t *testing.T) {
	const path = "testdata/wdbc-legacy.onnx"
	net, xs, want := mustLoad(t, path, Options{}).Network, rows(t, path, "x"), answers(t, "testdata")["wdbc-legacy.onnx"]
	floats.Scale(0x1p-30, net.Layers[0].Weight)
	floats.Scale(0x1p-30, net.Layers[0].Bias)
	floats.Scale(0x1p30, net.Layers[1].Weight)
	var parts []proto
	for l, layer := range net.Layers {
		n := string(rune('0' + l))
		parts = append(parts, stored(matrix("w"+n, layer.Width(), layer.Weight...), vector("b"+n, layer.Bias...)))
	}
	transposed := intAttribute("transB", 1)
	parts = append(parts, op("z0 = Gemm x w0 b0", transposed), op("h0 = Relu z0"),
		op("z1 = Gemm h0 w1 b1", transposed), op("h1 = Relu z1"), op("y = Gemm h1 w2 b2", transposed))
	scaled := mustRead(t, "m.onnx", chain([]int{1, net.Dim()}, parts...), Options{}).Network
	for i := range 3 {
		if got := trace(t, scaled, xs[i], xs[i+1]); !slices.Equal(got.Switches, want.Switches[i]) || got.Kinks != want.Kinks[i] {
			t.Errorf("segment %d: got %v switches and %d kinks, want %v and %d", i, got.Switches, got.Kinks, want.Switches[i], want.Kinks[i])
		}
	}
}
