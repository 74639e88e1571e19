package table

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
)

func TestReadingStopsWithItsContext(t *testing.T) {
	rows := strings.Repeat("1.5,2\n", 2*sampleLines)
	idle, feed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	stdin := os.Stdin
	os.Stdin = idle
	defer func() { os.Stdin, _ = stdin, feed.Close() }()
	if _, err := feed.WriteString(rows); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{saved(t, rows), "-"} {
		ctx, cancel := context.WithCancel(t.Context())
		r, err := Open(ctx, path, Options{})
		for i := 0; i < 2*sampleLines && err == nil; i++ {
			_, err = r.Next()
		}
		if err != nil {
			t.Fatal(err)
		}
		cancel()
		if _, err := r.Next(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: reading ended with %v", path, err)
		}
		r.Close()
	}
}
