package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAssumptionsReachStandardError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.safetensors")
	var drawn, inspected struct {
		Digest      string
		Assumptions []string
	}
	invokeJSON(t, &drawn, "draw", "--widths", "3", "--out", path)
	// Layers 0 and 1 of an nn.Sequential leave no room for an activation.
	file, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, bytes.ReplaceAll(file, []byte(`"2.`), []byte(`"1.`)), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	invokeJSON(t, &inspected, "inspect", path)
	if inspected.Digest != drawn.Digest || len(inspected.Assumptions) != 1 {
		t.Fatalf("got %+v; want the digest %s and one assumption", inspected, drawn.Digest)
	}
	_, stderr, status := invoke(t, "trace", path, "--from", "-1", "--to", "1")
	if status != 0 || !strings.Contains(stderr, inspected.Assumptions[0]) {
		t.Errorf("got status %d and %q; want 0 and %q", status, stderr, inspected.Assumptions[0])
	}
}
