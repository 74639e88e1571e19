package onnx

import (
	"math"

	"github.com/crease/crease/engine/internal/format/lower"
)

// rectify is x where x > 0, and slope·x elsewhere.
func (c *call) rectify(x, slope *value) (*value, error) {
	slope, err := c.broadcast(slope, x.shape, len(x.data))
	if err != nil {
		return nil, err
	}
	return c.elementwise(x, slope,
		func(x, slope float64) float64 { return max(x, 0) + c.b.Mul(slope, min(x, 0)) },
		func(x, slope *value) []*lower.Form {
			return c.b.Rectify(x.forms, func(i int) float64 { return slope.data[i] })
		})
}

func relu(c *call) (*value, error) { return c.rectify(c.operands[0], scalar(0)) }

func leakyRelu(c *call) (*value, error) {
	return c.rectify(c.operands[0], scalar(c.float("alpha", 0.01)))
}

func pRelu(c *call) (*value, error) {
	x, slope := c.operands[0], c.operands[1]
	if c.graph.opset < 7 && len(slope.shape) == 1 { // then a vector was per channel
		slope = alongAxis(slope, x, 1)
	}
	return c.rectify(x, slope)
}

// clip is low + relu(x − low) − relu(x − high): two neurons of one layer. With
// one bound it is low + relu(x − low), or high − relu(high − x).
func clip(c *call) (*value, error) {
	bounds := [2]float64{c.float("min", -math.MaxFloat32), c.float("max", math.MaxFloat32)}
	for k := range bounds {
		if v := c.operand(k + 1); v != nil && len(v.data) != 1 {
			return nil, invalid("a bound has the shape %v, and must be one number", v.shape)
		} else if v != nil {
			bounds[k] = v.data[0]
		}
	}
	x, low, high := c.operands[0], bounds[0], bounds[1]
	// Exporters write a missing bound as the largest float32.
	hasLow, hasHigh := low > -math.MaxFloat32, high < math.MaxFloat32
	if !hasLow && !hasHigh {
		return x, nil
	}
	b := c.b
	hinge := func(forms []*lower.Form, at, sign float64) []*lower.Form {
		z := make([]*lower.Form, len(forms))
		for i, f := range forms {
			z[i] = b.Scale(b.Shift(f, -at), sign)
		}
		return b.Rectify(z, func(int) float64 { return 0 })
	}
	return c.elementwise(x, scalar(0), func(x, _ float64) float64 { return min(max(x, low), high) }, func(x, _ *value) []*lower.Form {
		var rising, falling []*lower.Form
		base := high
		switch {
		case low >= high:
		case !hasLow:
			falling = hinge(x.forms, high, -1)
		case !hasHigh:
			base, rising = low, hinge(x.forms, low, 1)
		default:
			base, rising, falling = low, hinge(x.forms, low, 1), hinge(x.forms, high, 1)
		}
		out := make([]*lower.Form, len(x.forms))
		for i := range out {
			if rising != nil {
				b.Accumulate(1, rising[i])
			}
			if falling != nil {
				b.Accumulate(-1, falling[i])
			}
			out[i] = b.Shift(b.Total(), base)
		}
		return out
	})
}
