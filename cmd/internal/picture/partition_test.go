package picture

import (
	"bytes"
	"image/color"
	"image/png"
	"math"
	"testing"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/plane"
)

// corner has the outputs relu(a) + relu(b) and 0.5, so class 0 wins at the top right.
var corner = &network.Network{Layers: []network.Layer{
	{Weight: []float64{1, 0, 0, 1}, Bias: []float64{0, 0}},
	{Weight: []float64{1, 1, 0, 0}, Bias: []float64{0, 0.5}},
}}

func drawCorner(t *testing.T, p plane.Plane, fill string) (*Partition, *plane.Result) {
	t.Helper()
	d := NewPartition(p, 1, fill)
	result, err := plane.Slice(t.Context(), corner, p, plane.Options{Boundary: true, Visit: func(c *plane.Cell) error {
		d.Add(c)
		return nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	return d, result
}

func TestPartitionKeys(t *testing.T) {
	p, err := plane.Through([]float64{-1, -1}, []float64{2, 0}, []float64{0, 1})
	if err != nil {
		t.Fatal(err)
	}
	d, result := drawCorner(t, p, fillClass)
	expectWords(t, d.Figure("", result), []string{"layer 1", "class 0", "class 1", "decision boundary", "anchors, in order"}, []string{"input 0"})
	d, result = drawCorner(t, plane.Plane{Box: plane.Square()}, fillJacobian)
	expectWords(t, d.Figure("", result), []string{"Jacobian norm 0", "1.41", "input 0"}, []string{"layer 1", "anchors, in order"})
	d, result = drawCorner(t, plane.Plane{Box: plane.Box{A0: -1e-90, A1: 0, B0: -1e90, B1: 0}}, fillArea)
	expectWords(t, d.Figure("", result), []string{"area 1"}, []string{"decision boundary"})
	if math.Abs(d.inked) > 0 {
		t.Errorf("one cell has %v points of lines", d.inked)
	}
}

func TestShapesAndPixelsAgree(t *testing.T) {
	if testing.Short() {
		t.Skip("a PNG is slow under emulation")
	}
	for _, pixels := range []bool{false, true} {
		d, result := drawCorner(t, plane.Plane{Box: plane.Box{A0: -1, A1: 1, B0: -0.25, B1: 1}}, fillClass)
		if want := float64(d.size.X + d.size.Y); math.Abs(d.inked-want) > 1e-9 {
			t.Errorf("the lines are %v points long, want %v", d.inked, want)
		}
		if pixels {
			d.rasterise()
		}
		if svg := savedBytes(t, d.Figure("", result), "cells.svg"); bytes.Contains(svg, []byte("data:image/png;")) != pixels {
			t.Errorf("pixels %v: the SVG wrongly has or lacks an image", pixels)
		}
		picture, err := png.Decode(bytes.NewReader(savedBytes(t, d.Figure("", result), "cells.png")))
		if err != nil {
			t.Fatal(err)
		}
		size := picture.Bounds().Size()
		for _, probe := range []struct{ across, down, class int }{{25, 20, 0}, {25, 60, 1}, {90, 60, 0}} {
			got := color.NRGBAModel.Convert(picture.At(size.X*probe.across/100, size.Y*probe.down/100))
			if want := d.shading.color(float64(probe.class)); got != want {
				t.Errorf("pixels %v: %+v is %v, want %v", pixels, probe, got, want)
			}
		}
	}
}
