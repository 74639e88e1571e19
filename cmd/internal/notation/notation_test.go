package notation

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestParseCount(t *testing.T) {
	for text, want := range map[string]uint64{"1e6": 1e6, "1_000_000": 1e6, "2.5E3": 2500, "010": 10, " 7 ": 7, "18446744073709551615": math.MaxUint64} {
		if got, err := ParseCount(text, 1, math.MaxUint64); got != want || err != nil {
			t.Errorf("%q gives %d, %v; want %d", text, got, err, want)
		}
	}
	for text, want := range map[string]string{"": "whole", "1.5": "whole", "NaN": "whole", "4/2": "whole", "1e999999999": "whole", "0": "small", "-3": "small", "101": "large", "1e30": "large"} {
		if _, err := ParseCount(text, 1, 100); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v; want an error with %q", text, err, want)
		}
	}
}

func TestWidths(t *testing.T) {
	for text, want := range map[string]string{"64,64,64": "64x3", "64X2": "64,64", "[32, 8x4]": "32,8x4", "1e6": "1000000"} {
		if widths, err := ParseWidths(text); err != nil || Widths(widths) != want {
			t.Errorf("%q gives %v, %v; want %s", text, widths, err, want)
		}
	}
	for _, text := range []string{"", "0", "64,,64", "64x0", "8x1e9", "8x9000,8x9000", "-4", "wide"} {
		if widths, err := ParseWidths(text); err == nil {
			t.Errorf("%q gives %v; want an error", text, widths)
		}
	}
}

func TestNumbers(t *testing.T) {
	want := []float64{-1, 0.1, 1e-300}
	if got, err := ParseNumbers(Numbers(want)); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	for _, text := range []string{"", "1,nan", "inf", "1e999", "1;2"} {
		if got, err := ParseNumbers(text); err == nil {
			t.Errorf("%q gives %v; want an error", text, got)
		}
	}
}
