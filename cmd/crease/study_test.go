package main

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/crease/crease/cmd/internal/table"
	"github.com/crease/crease/cmd/internal/wisconsin"
	"github.com/crease/crease/engine/model"
)

const wdbcPath = "../internal/wisconsin/wdbc.csv"

// studyFields are the fields that scripts depend on, read as a script would.
type studyFields struct {
	Partial bool
	Results []struct {
		Widths           []int
		BiasVar          []float64 `json:"bias_var"`
		Epochs, Networks int
		Accuracy         float64
		Traced           int `json:"segments_traced"`
		Agreeing         int `json:"kinks_equal_switches"`
		Families         map[string]struct {
			Limit, Initial, Trained float64
			Change                  float64   `json:"change_percent"`
			SD                      float64   `json:"change_sd"`
			Layers                  []float64 `json:"layer_change_percent"`
			SameSign                int       `json:"same_sign"`
		}
	}
}

func TestStudyReproducesThePublishedTable(t *testing.T) {
	if testing.Short() {
		t.Skip("trains 40 networks")
	}
	type published struct {
		limit, change, spread float64
		layers                []float64
	}
	want := []map[string]published{{
		"within:malignant": {47.1, -24.1, 5, []float64{-10, -38}},
		"within:benign":    {47.0, -22.5, 5, []float64{-10, -36}},
		"between":          {71.0, 18.6, 5, []float64{11, 27}},
		"control":          {60.9, -4.3, 1.5, []float64{0, -9}},
	}, {
		"within:malignant": {69.7, -27.3, 5, []float64{-8, -27, -48}},
		"within:benign":    {69.0, -25.9, 5, []float64{-8, -26, -45}},
		"between":          {104.2, 15.5, 5, []float64{8, 10, 31}},
		"control":          {90.1, -9.2, 1.5, []float64{0, -10, -18}},
	}}
	var got studyFields
	invokeJSON(t, &got, "study", wdbcPath, "--label", "diagnosis", "--seeds", "2")
	if len(got.Results) != len(want) {
		t.Fatalf("got %d architectures, want %d", len(got.Results), len(want))
	}
	for i, r := range got.Results {
		if math.Abs(r.Accuracy-0.970) > 0.013 || r.Traced != 20*2*4*200 || r.Agreeing != r.Traced {
			t.Errorf("%v: accuracy %v, with kinks equal to switches on %d of %d segments", r.Widths, r.Accuracy, r.Agreeing, r.Traced)
		}
		for name, w := range want[i] {
			f := r.Families[name]
			if math.Abs(f.Limit/w.limit-1) > 0.03 || math.Abs(f.Initial/f.Limit-1) > 0.04 || math.Abs(f.Change-w.change) > w.spread || f.SameSign < 19 {
				t.Errorf("%v, %s: got %+v, want about %+v", r.Widths, name, f, w)
			}
			for l, change := range w.layers {
				// A layer has fewer switches than the network, and so more noise.
				if math.Abs(f.Layers[l]-change) > 2*w.spread {
					t.Errorf("%v, %s: layer %d changes by %v, want about %v", r.Widths, name, l+1, f.Layers[l], change)
				}
			}
		}
	}
}

func TestStudyOfTenClassesWithConstantColumns(t *testing.T) {
	if testing.Short() {
		t.Skip("trains on 1,258 rows")
	}
	var got studyFields
	invokeJSON(t, &got, "study", "testdata/digits.csv", "--label", "digit", "--widths", "64,64", "--splits", "1", "--seeds", "2", "--segments", "50", "--epochs", "60")
	r := got.Results[0]
	if len(r.Families) != 12 || r.Accuracy < 0.93 {
		t.Fatalf("got %d families and the accuracy %v, want 12 and over 0.93", len(r.Families), r.Accuracy)
	}
	for digit := range 10 {
		if within, between := r.Families["within:"+strconv.Itoa(digit)], r.Families["between"]; math.Abs(within.Initial/within.Limit-1) > 0.15 || !(within.Trained < between.Trained) {
			t.Errorf("within %d is %+v, against %+v between classes", digit, within, between)
		}
	}
}

var tinyStudy = []string{"study", wdbcPath, "--label", "diagnosis", "--widths", "4,3", "--splits", "1", "--seeds", "2", "--segments", "5"}

func TestTidyTableHoldsTheGridThatIsSummarised(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tidy.csv")
	var got studyFields
	invokeJSON(t, &got, append(tinyStudy, "--bias-var", "0.01", "--bias-var", "1", "--epochs", "1,2", "--out", path)...)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	means := map[[4]string]float64{} // by bias_var, epoch, family and measure, over the two seeds
	for _, record := range records[1:] {
		value, err := strconv.ParseFloat(record[9], 64)
		if err != nil {
			t.Fatal(err)
		}
		means[[4]string{record[1], record[4], record[5], record[8]}] += value / 2
	}
	if len(got.Results) != 4 {
		t.Fatalf("got %d results, want 4", len(got.Results))
	}
	for i, r := range got.Results {
		bias, epoch, f := []string{"0.01", "1"}[i/2], strconv.Itoa(1+i%2), r.Families["between"]
		for key, want := range map[[4]string]float64{
			{bias, epoch, "", "accuracy"}:              r.Accuracy,
			{bias, "0", "between", "layer_limit"}:      f.Limit,
			{bias, "0", "between", "switches"}:         f.Initial,
			{bias, epoch, "between", "layer_switches"}: f.Trained,
		} {
			if want == 0 || math.Abs(means[key]-want) > 1e-12 {
				t.Errorf("%v: the table gives %v, and the summary %v", key, means[key], want)
			}
		}
	}
}

func TestStoppedStudyKeepsWhatFinished(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tidy.csv")
	stdout, stderr, status := invoke(t, append(tinyStudy, "--widths", "40", "--max-breakpoints", "15", "--epochs", "1", "--out", path, "--json")...)
	var got studyFields
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || !got.Partial || len(got.Results) != 1 {
		t.Errorf("got %+v and %v, want the first architecture alone", got, err)
	}
	if status != 1 || !strings.Contains(stderr, "--max-breakpoints") || !strings.Contains(stderr, "2 networks that had finished, of 4") {
		t.Errorf("status %d: %s", status, stderr)
	}
	if text, err := os.ReadFile(path); err != nil || !strings.Contains(string(text), `"4,3",0.1,0,1,1,control`) {
		t.Errorf("the table lacks the last network that finished; error %v", err)
	}
}

func TestEmbeddedTableIsWhatTheCommandReads(t *testing.T) {
	want, err := table.ReadLabelled(t.Context(), wdbcPath, table.Options{Label: "diagnosis"})
	if err != nil {
		t.Fatal(err)
	}
	got, err := wisconsin.Data()
	if err != nil || !reflect.DeepEqual([]any{got.Rows, got.Labels, got.Classes}, []any{want.Rows, want.Labels, want.Classes}) {
		t.Errorf("the embedded table differs from the file; error %v", err)
	}
}

func TestStudySavesModelsThatReadTheRawColumns(t *testing.T) {
	var got struct {
		Results []struct {
			Accuracy float64
			Train    float64 `json:"train_accuracy"`
		}
	}
	dir := filepath.Join(t.TempDir(), "models")
	invokeJSON(t, &got, "study", wdbcPath, "--label", "diagnosis", "--widths", "4,3", "--splits", "1", "--seeds", "1",
		"--segments", "1", "--epochs", "5", "--rate", "0.1", "--save-models", dir)
	if saved, err := os.ReadDir(dir); len(saved) != 2 {
		t.Fatalf("saved %v (%v), want epochs 0 and 5", saved, err)
	}
	m, err := model.Load(filepath.Join(dir, "4,3_bias0.1_split0_seed0_epoch5.safetensors"), model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	data, err := wisconsin.Data()
	if err != nil {
		t.Fatal(err)
	}
	right := 0.0
	for i, row := range data.Rows {
		if y, err := m.Network.Eval(row); err != nil {
			t.Fatal(err)
		} else if y[0] > 0 == (data.Labels[i] == 1) {
			right++
		}
	}
	if want := 398*got.Results[0].Train + 171*got.Results[0].Accuracy; math.Abs(right-want) > 1e-9 {
		t.Errorf("the saved model gets %v rows right, but the study reported %v", right, want)
	}
}
