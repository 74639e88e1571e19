package model

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/crease/crease/engine/network"
)

// answer is an entry of expected.json.
type answer struct {
	Refused  bool
	Slope    *float64
	Switches [][]int
	Kinks    []int
}

func answers(t testing.TB, folder string) (byFile map[string]answer) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(folder, "expected.json"))
	if err == nil {
		err = json.Unmarshal(text, &byFile)
	}
	if err != nil {
		t.Fatal(err)
	}
	return byFile
}

// rows reads the inputs (x) or outputs (y) that lie beside a model.
func rows(t *testing.T, path, kind string) (values [][]float64) {
	t.Helper()
	text, err := os.ReadFile(strings.TrimSuffix(path, filepath.Ext(path)) + "." + kind + ".csv")
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		row := make([]float64, len(record))
		for i, cell := range record {
			if row[i], err = strconv.ParseFloat(cell, 64); err != nil {
				t.Fatal(err)
			}
		}
		values = append(values, row)
	}
	return values
}

func mustLoad(t *testing.T, path string, o Options) *Model {
	t.Helper()
	m, err := Load(path, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// wantOutputs compares within 1e-12 of the largest value, or of 1.
func wantOutputs(t *testing.T, net *network.Network, xs, ys [][]float64) {
	t.Helper()
	scale := 1.0
	for _, v := range slices.Concat(ys...) {
		scale = max(scale, math.Abs(v))
	}
	for i, x := range xs {
		if len(x) != net.Dim() {
			t.Fatalf("the network has %d inputs, want %d", net.Dim(), len(x))
		}
		if got := net.Eval(x); !slices.EqualFunc(got, ys[i], func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*scale }) {
			t.Fatalf("at %v: got %v, want %v", x, got, ys[i])
		}
	}
}

// wantRefusal expects one line that holds all the words.
func wantRefusal(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("the model loaded; want an error with %q", words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %q; want one line with %q", err, word)
		}
	}
}

var refusals = map[string][]string{
	"cnn-maxpool.onnx":   {`"MaxPool"`, `"/2/MaxPool"`},
	"gelu-expanded.onnx": {`"Erf"`, `"/1/Erf"`},
	"gelu-op.onnx":       {`"Gelu"`, `"node_gelu"`},
	"tanh.onnx":          {`"Tanh"`, `"/1/Tanh"`},
}

func checkKnown(t *testing.T, path string, want answer) {
	if want.Refused {
		_, err := Load(path, Options{})
		wantRefusal(t, err, append(refusals[filepath.Base(path)], path)...)
		return
	}
	m, xs := mustLoad(t, path, Options{Slope: want.Slope}), rows(t, path, "x")
	wantOutputs(t, m.Network, xs, rows(t, path, "y"))
	if len(m.Assumptions) > 0 {
		t.Errorf("nothing is ambiguous, but it assumed %q", m.Assumptions)
	}
	//COUNTS
}

func TestKnownModels(t *testing.T) {
	for name, want := range answers(t, "testdata") {
		t.Run(name, func(t *testing.T) { checkKnown(t, filepath.Join("testdata", name), want) })
	}
}

// The ACAS Xu networks are others' files, which this project does not carry.
func TestACASXu(t *testing.T) {
	folder := filepath.Join("..", "..", "..", "shared", "models")
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the ACAS Xu files are not beside the repository")
	}
	for _, name := range []string{"acasxu-1-1-graph.onnx", "acasxu-1-1-text.nnet"} {
		t.Run(name, func(t *testing.T) { checkKnown(t, filepath.Join(folder, name), answers(t, folder)[name]) })
	}
}
