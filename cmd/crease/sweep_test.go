package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// sweepJSON is what the tests read of sweep's and report's document.
type sweepJSON struct {
	Partial bool
	Damaged []string
	Results []sweepRowJSON
}

type sweepRowJSON struct {
	Networks              uint64
	Missing               [][2]uint64
	Switches, Conditional []sweepStatJSON
	Kinks, Surface, Cells sweepStatJSON
	KinkSurface           sweepStatJSON `json:"kink_surface"`
	Digest                string
}

type sweepStatJSON struct {
	Mean, Stderr, Finite, Limit float64
	FiniteStderr                float64 `json:"finite_stderr"`
}

// firstRow runs sweep or report in this process.
func firstRow(t *testing.T, args ...string) sweepRowJSON {
	t.Helper()
	var document sweepJSON
	invokeJSON(t, &document, args...)
	if document.Damaged != nil {
		t.Errorf("%v is damaged", document.Damaged)
	}
	return document.Results[0]
}

// agree allows 4 standard errors, and the rounding of values that have none.
func agree(t *testing.T, what string, a, aError, b, bError float64) {
	t.Helper()
	if !(math.Abs(a-b) <= 4*math.Hypot(aError, bError)+1e-8) || b <= 0 {
		t.Errorf("%s: %v ± %v against %v ± %v", what, a, aError, b, bError)
	}
}

func TestSweepAgreesWithTheConditionalMeanAndTheChain(t *testing.T) {
	laws := []string{
		"--widths 2,2,2",
		"--widths 1,3,1,4",
		"--widths 8x50 --weight-var 2 --bias-var 0.1",
		"--widths 12,5,9 --weight-var 3,0.5,2 --bias-var 0.2,2,0.01",
		"--widths 10x3 --bias-var 0 --dim 2 --from 1,-2 --to 1,3",
		"--widths 16,16 --from 2 --to 7",
		"--widths 8,8,8 --from -1e6 --to 1e6",
		"--widths 16,8 --dim 5 --from 1,0,-1,2,0 --to -2,1,0,0,3",
	}
	size := " --networks 4000"
	if testing.Short() {
		laws, size = laws[3:4], " --networks 100 --theory-samples 256"
	}
	for _, law := range laws {
		r := firstRow(t, strings.Fields("sweep --conditional "+law+size)...)
		for l, s := range r.Switches {
			c, where := r.Conditional[l], fmt.Sprintf("%s, layer %d: ", law, l+1)
			// A sample in which every neuron switches shows no spread; one network's worth stands in.
			s.Stderr = max(s.Stderr, 1/float64(r.Networks))
			agree(t, where+"measured and conditional", s.Mean, s.Stderr, c.Mean, c.Stderr)
			agree(t, where+"measured and chain", s.Mean, s.Stderr, s.Finite, s.FiniteStderr)
			agree(t, where+"conditional and chain", c.Mean, c.Stderr, s.Finite, s.FiniteStderr)
		}
		agree(t, law+": kinks", r.Kinks.Mean, r.Kinks.Stderr, r.Kinks.Finite, r.Kinks.FiniteStderr)
	}
}

func TestSweepMeasuresSurfaces(t *testing.T) {
	if testing.Short() {
		t.Skip("it traces 200,000 chords")
	}
	for law, finite := range map[string]float64{"--widths 32,32 --dim 2": 63.68, "--widths 24x3 --dim 3": 101.15, "--widths 64 --dim 5": 210.552} {
		s := firstRow(t, strings.Fields("sweep --radius 1 --chords 20 --networks 2500 "+law)...).Surface
		agree(t, law, s.Mean, s.Stderr, finite, 0.01)
	}
	r := firstRow(t, strings.Fields("sweep --widths 3,2,2 --dim 3 --center 1,0,2 --radius 3 --chords 5 --networks 1e4")...)
	for what, s := range map[string]sweepStatJSON{"switches": r.Surface, "kinks": r.KinkSurface} {
		agree(t, what+" in a ball off the origin", s.Mean, s.Stderr, s.Finite, s.FiniteStderr)
	}
}

// A square so large that it holds every crossing of 5 lines has 1 + 5 + 10 cells.
func TestSweepCountsCells(t *testing.T) {
	cells := firstRow(t, strings.Fields("sweep --widths 5 --dim 2 --box -1e6,1e6,-1e6,1e6 --networks 20")...).Cells
	if cells.Mean != 16 || cells.Stderr != 0 {
		t.Errorf("got %+v, want 16 in every network", cells)
	}
}

func TestSweepRowsCanBeRedrawn(t *testing.T) {
	rows, model := filepath.Join(t.TempDir(), "rows.csv"), filepath.Join(t.TempDir(), "net.json")
	law, segment := strings.Fields("--widths 7,2,3 --dim 2 --init he --seed 9"), strings.Fields("--from -3,1 --to 2,0")
	swept := firstRow(t, slices.Concat([]string{"sweep", "--networks", "12", "--theory-samples", "2", "--rows", rows}, law, segment)...)
	text, err := os.ReadFile(rows)
	if err != nil {
		t.Fatal(err)
	}
	lines, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil || len(lines) != 13 {
		t.Fatalf("%v in:\n%s", err, text)
	}
	kinks := 0
	for index, line := range lines[1:] {
		var traced struct {
			Segments []struct {
				Switches           [3]int
				Breakpoints, Kinks int
			}
		}
		invokeJSON(t, new(any), append([]string{"draw", "--index", fmt.Sprint(index), "--out", model}, law...)...)
		invokeJSON(t, &traced, append([]string{"trace", model}, segment...)...)
		s := traced.Segments[0]
		if want := fmt.Sprint(0, " 7,2,3 ", index, s.Switches[0], s.Switches[1], s.Switches[2], s.Breakpoints, s.Kinks, s.Kinks+1); strings.Join(line, " ") != want {
			t.Errorf("the sweep wrote %v, and trace finds %s", line, want)
		}
		kinks += s.Kinks
	}
	if swept.Kinks.Mean != float64(kinks)/12 {
		t.Errorf("the sweep tallied %v kinks a network, and trace finds %d in 12", swept.Kinks.Mean, kinks)
	}
}
