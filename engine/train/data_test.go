package train

import (
	"slices"
	"testing"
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

func TestSizesLeavesOutLabelsThatAreNoClass(t *testing.T) {
	if got := (Data{Labels: []int{-1, 1, 2}, Classes: []string{"a", "b"}}).Sizes(); !slices.Equal(got, []int{0, 1}) {
		t.Errorf("got %v", got)
	}
}
