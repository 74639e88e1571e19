package train

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func numbered(sizes ...int) (d Data) {
	for class, size := range sizes {
		for range size {
			d.Rows, d.Labels = append(d.Rows, []float64{float64(len(d.Rows))}), append(d.Labels, class)
		}
	}
	return d
}

func TestSplitPartitionsEachClass(t *testing.T) {
	d := numbered(212, 357)
	heldOfClass0 := func(stratified bool, index uint64) (int, []float64) {
		training, test, err := d.Split(0.3, stratified, 1, index)
		if err != nil || len(test.Rows) != 171 {
			t.Fatalf("%d rows are held out, want 171; error %v", len(test.Rows), err)
		}
		all := slices.Concat(slices.Concat(training.Rows, test.Rows)...)
		if slices.Sort(all); !slices.Equal(all, slices.Concat(d.Rows...)) {
			t.Fatal("the parts do not make up the table")
		}
		return slices.Index(test.Labels, 1), slices.Concat(test.Rows...)
	}
	var previous []float64
	varied := false
	for index := range uint64(5) {
		n, held := heldOfClass0(true, index)
		if n != 64 || slices.Equal(held, previous) {
			t.Errorf("split %d holds out %d rows of class 0, want 64 new ones", index, n)
		}
		previous = held
		n, _ = heldOfClass0(false, index)
		varied = varied || n != 64
	}
	if !varied {
		t.Error("unstratified splits keep the classes' shares")
	}
}

func TestScaleStandardisesAnyMagnitude(t *testing.T) {
	d := Data{Labels: []int{0, 1, 0}}
	for _, v := range []float64{1, 2, 6} {
		d.Rows = append(d.Rows, []float64{v, v * 1e300, v * 1e-300, 0.1})
	}
	deviation := math.Sqrt(14.0 / 3)
	for i, row := range must(must(NewScale(d)).Apply(d)).Rows {
		want := (d.Rows[i][0] - 3) / deviation
		if !floats.EqualApprox(row, []float64{want, want, want, 0}, 1e-14) {
			t.Errorf("row %d is %v, want %v three times and 0", i, row, want)
		}
	}
}

func TestFoldedNetworkReadsRawRows(t *testing.T) {
	net, d := problem(20, 0, 3, 8, 2)
	for _, row := range d.Rows {
		row[0], row[1], row[2] = 1000+50*row[0], row[1]/1000, 4
	}
	scale := must(NewScale(d))
	folded := must(scale.Fold(net))
	for i, row := range must(scale.Apply(d)).Rows {
		if got, want := folded.Eval(d.Rows[i]), net.Eval(row); !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("row %d gives %v, want %v", i, got, want)
		}
	}
}
