// Package portable holds elementary functions that return the same bits on
// every machine, which those of package math do not. Each is within a few
// units in the last place, and treats infinities and NaN as math does.
//
// Every product that feeds a sum is rounded by a float64 conversion, or fused
// by math.FMA, so that the compiler has no choice to make.
package portable

// horner evaluates c[0] + c[1]·x + c[2]·x² + ….
func horner(x float64, c []float64) float64 {
	sum := c[len(c)-1]
	for i := len(c) - 2; i >= 0; i-- {
		sum = float64(sum*x) + c[i]
	}
	return sum
}
