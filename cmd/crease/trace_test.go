package main

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const (
	moonsPath  = "../../engine/model/testdata/moons.onnx"
	moonsInput = "../../engine/model/testdata/moons.x.csv"
)

func TestAttributionsSumToTheChangeThatEvalGives(t *testing.T) {
	var evaluated struct{ Outputs [][]float64 }
	invokeJSON(t, &evaluated, "eval", moonsPath, moonsInput)
	var traced struct {
		Segments []struct{ Attribution []struct{ Inputs []float64 } }
	}
	invokeJSON(t, &traced, "trace", moonsPath, "--path", moonsInput, "--attribute")
	if len(traced.Segments) != 15 {
		t.Fatalf("16 points give %d segments", len(traced.Segments))
	}
	for i, segment := range traced.Segments {
		for k, start := range evaluated.Outputs[i] {
			shares, change := segment.Attribution[k].Inputs, evaluated.Outputs[i+1][k]-start
			if math.Abs(shares[0]+shares[1]-change) > 1e-11 {
				t.Errorf("segment %d, output %d: %v do not sum to %v", i, k, shares, change)
			}
		}
	}
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

func TestTraceCutShortLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	args := []string{"trace", moonsPath, "--random", "1e12", "--json", "--ends", "--threads", "1", "--out", filepath.Join(folder, "rows.csv")}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var stdout, stderr strings.Builder
	status := run(ctx, args, writerFunc(func(p []byte) (int, error) { interrupt(); return stdout.Write(p) }), &stderr)
	var document struct {
		Segments []struct{}
		Summary  struct {
			Segments int
			Partial  bool
		}
	}
	err := json.Unmarshal([]byte(stdout.String()), &document)
	if err != nil || status != exitInterrupted || !document.Summary.Partial || document.Summary.Segments != len(document.Segments) {
		t.Errorf("interrupted: status %d, %d segments, summary %+v, %v", status, len(document.Segments), document.Summary, err)
	}

	closed := writerFunc(func([]byte) (int, error) { return 0, syscall.EPIPE })
	if status := run(t.Context(), args, closed, &stderr); status != 1 || strings.Count(stderr.String(), "no file was written") != 2 {
		t.Errorf("closed pipe: status %d, and the two runs said:\n%s", status, &stderr)
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("the folder holds %v, %v", left, err)
	}
	stderr.Reset()
	if status := run(t.Context(), args[:len(args)-2], closed, &stderr); status != exitPipeClosed || stderr.Len() > 0 {
		t.Errorf("closed pipe with nothing to save: status %d, %q", status, &stderr)
	}
}
