package table

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func written(t *testing.T, name string, columns []Column, rows int, fill func(w *Writer, row int)) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	w, err := Create(path, columns)
	if err != nil {
		t.Fatal(err)
	}
	for row := range rows {
		if fill(w, row); w.EndRow() != nil {
			t.Fatal("cannot write row", row)
		}
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("the table is there before Commit")
	}
	if err := w.Commit(); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWrittenTablesReadBack(t *testing.T) {
	const rows = 2500 // more than one batch of Parquet rows
	value := func(row int) float64 { return math.Ldexp(1.0/3, row%200-100) }
	columns := []Column{{"z", Float}, {"kind", Text}, {"a", Int}, {"even", Bool}}
	for _, name := range []string{"t.csv", "t.TSV", "t.parquet"} {
		got, err := ReadLabelled(t.Context(), written(t, name, columns, rows, func(w *Writer, row int) {
			w.Float(value(row))
			w.Text([]string{`a, "b"`, "é; f"}[row%2])
			w.Int(-row)
			w.Bool(row%2 == 0)
		}), Options{Label: "kind"})
		if err != nil {
			t.Fatal(err)
		}
		if text := fmt.Sprint(got.Features, got.Classes, len(got.Rows)); text != `[z a even] [a, "b" é; f] 2500` {
			t.Errorf("%s: got %s", name, text)
		}
		for i, row := range got.Rows {
			if !slices.Equal(row, []float64{value(i), float64(-i), float64(1 - i%2)}) || got.Labels[i] != i%2 {
				t.Fatalf("%s: row %d is %v", name, i, row)
			}
		}
	}
}

func TestTextStaysText(t *testing.T) {
	texts := []string{"=1+1", " @SUM(A1)", "-2+3", "-1", "x;=1"}
	got, err := os.ReadFile(written(t, "t.csv", []Column{{"+name", Text}, {"v", Float}}, len(texts), func(w *Writer, row int) {
		w.Text(texts[row])
		w.Float(math.NaN())
	}))
	if want := "'+name,v\n'=1+1,\n' @SUM(A1),\n'-2+3,\n-1,\n\"x;=1\",\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOutputsThatAreRefused(t *testing.T) {
	input := saved(t, "1\n")
	wantError(t, Check(input, input), "is an input")
	wantError(t, Check("t.xlsx"), "end it in .csv, .tsv or .parquet")
	_, err := Create(input, Columns(Int, "a", "a"))
	wantError(t, err, `two columns called "a"`)
}
