package picture

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// Ticks marks a linear axis at multiples of 1, 2 or 5 times a power of ten.
type Ticks struct {
	// Whole keeps the marks on integers.
	Whole bool
}

// Ticks implements plot.Ticker.
func (t Ticks) Ticks(low, high float64) []plot.Tick {
	const mostSteps = 7
	least := (high - low) / mostSteps
	if t.Whole {
		least = max(least, 1)
	}
	exponent := math.Floor(math.Log10(least))
	step := math.Pow(10, exponent)
	for _, multiple := range []float64{1, 2, 5, 10} {
		if step*multiple >= least {
			step *= multiple
			break
		}
	}
	format, digits := byte('f'), max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	if size := max(-low, high); size >= 1e6 || size < 1e-4 {
		format, digits = 'g', int(math.Log10(size)-exponent)+1
	}
	var ticks []plot.Tick
	first := math.Ceil(low/step - 1e-9)
	for i := range mostSteps + 1 {
		if value := (first + float64(i)) * step; value <= high+1e-9*step {
			ticks = append(ticks, tick(value, low, high, strconv.FormatFloat(value, format, digits, 64)))
		}
	}
	return ticks
}

// Logarithmic gives an axis a logarithmic scale, marked at powers of base, 2
// or 10. The axis' range must be positive.
func Logarithmic(axis *plot.Axis, base float64) {
	axis.Scale = plot.LogScale{}
	axis.Tick.Marker = plot.TickerFunc(func(low, high float64) []plot.Tick {
		const mostTicks = 9
		first := math.Ceil(math.Log(low)/math.Log(base) - 1e-9)
		last := math.Floor(math.Log(high)/math.Log(base) + 1e-9)
		if last <= first {
			return Ticks{}.Ticks(low, high)
		}
		var ticks []plot.Tick
		for power := first; power <= last; power += math.Ceil((last - first + 1) / mostTicks) {
			value := math.Pow(base, power)
			label := strconv.FormatFloat(value, 'g', 6, 64)
			if base == 2 && power >= 0 {
				label = strconv.FormatFloat(value, 'f', 0, 64)
			}
			ticks = append(ticks, tick(value, low, high, label))
		}
		return ticks
	})
}

var typeset = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−")

// tick clamps a mark that rounding has put just off the axis.
func tick(value, low, high float64, label string) plot.Tick {
	return plot.Tick{Value: min(max(value, low), high), Label: typeset.Replace(label)}
}

// Margin widens a linear axis at both ends by a share of its range. Call it
// after the data are added.
func Margin(axis *plot.Axis, share float64) {
	margin := share * (axis.Max - axis.Min)
	axis.Min, axis.Max = axis.Min-margin, axis.Max+margin
}
