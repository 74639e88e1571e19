package onnx

import (
	"fmt"
	"slices"

	"github.com/crease/crease/engine/internal/format/lower"
)

// stepsPerTap is the work of placing one tap of a window, in multiply-adds.
const stepsPerTap = 16

// track is how a window slides along one axis.
type track struct {
	in, out, kernel, stride, dilation, before, after int
}

// window slides over the axes after the batch's and the channels'.
type window []track

// tap is an element of the kernel, and the element of the image under it.
type tap struct{ kernel, image int }

// newWindow reads the attributes that convolution and pooling share.
func (c *call) newWindow(image, kernel []int) (window, error) {
	rank := len(image)
	attribute := func(name string, count, standard int) []int {
		if list := c.ints(name, -1); list != nil {
			return list
		}
		return slices.Repeat([]int{standard}, count)
	}
	strides, dilations, pads := attribute("strides", rank, 1), attribute("dilations", rank, 1), attribute("pads", 2*rank, 0)
	if len(kernel) != rank || len(strides) != rank || len(dilations) != rank || len(pads) != 2*rank ||
		slices.Min(slices.Concat(kernel, strides, dilations)) < 1 || slices.Min(pads) < 0 {
		return nil, invalid("the kernel %v, strides %v, dilations %v and pads %v do not suit an image of %v", kernel, strides, dilations, pads, image)
	}
	w := make(window, rank)
	for axis := range w {
		w[axis] = track{in: image[axis], kernel: kernel[axis], stride: strides[axis], dilation: dilations[axis], before: pads[axis], after: pads[rank+axis]}
		if err := w[axis].fit(c.text("auto_pad"), c.int("ceil_mode", 0) != 0); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// fit settles the padding, and the number of places that the window takes.
func (t *track) fit(autoPad string, ceil bool) error {
	span := (t.kernel-1)*t.dilation + 1
	switch autoPad {
	case "", "NOTSET":
	case "VALID":
		t.before, t.after, ceil = 0, 0, false
	case "SAME_UPPER", "SAME_LOWER":
		total := max((t.in-1)/t.stride*t.stride+span-t.in, 0)
		t.before, t.after, ceil = total/2, total-total/2, false
		if autoPad == "SAME_LOWER" {
			t.before, t.after = t.after, t.before
		}
	default:
		return invalid("auto_pad %.20q is not known", autoPad)
	}
	room := t.in + t.before + t.after - span
	if ceil {
		room += t.stride - 1
	}
	if room < 0 {
		return invalid("a kernel that spans %d does not fit an axis of %d", span, t.in)
	}
	t.out = room/t.stride + 1
	if ceil && (t.out-1)*t.stride >= t.in+t.before { // no window starts in the padding after
		t.out--
	}
	return nil
}

func (w window) shape() (shape []int) {
	for _, t := range w {
		shape = append(shape, t.out)
	}
	return shape
}

// taps lists those inside the image at one place. padded counts those in the padding too.
func (w window) taps(place int) (taps []tap, padded int) {
	taps, padded = []tap{{}}, 1
	places := product(w.shape())
	for _, t := range w {
		places /= t.out
		first := place/places%t.out*t.stride - t.before
		padded *= min(t.kernel, (t.in+t.after-first-1)/t.dilation+1)
		var next []tap
		for _, outer := range taps {
			for k := max(0, (t.dilation-1-first)/t.dilation); k < t.kernel && first+k*t.dilation < t.in; k++ {
				next = append(next, tap{outer.kernel*t.kernel + k, outer.image*t.in + first + k*t.dilation})
			}
		}
		taps = next
	}
	return taps, padded
}

// slide makes a tensor of batch × channels × places, each element from the taps of
// its place on reads channels.
func (c *call) slide(x *value, kernel []int, channels, reads int, element func(in []*lower.Form, batch, channel int, taps []tap, padded int) *lower.Form) (*value, error) {
	in, err := c.forms(x)
	if err != nil {
		return nil, err
	}
	w, err := c.newWindow(x.shape[2:], kernel)
	if err != nil {
		return nil, err
	}
	shape := append([]int{x.shape[0], channels}, w.shape()...)
	n, err := c.reserve(shape, 0)
	if err != nil {
		return nil, err
	}
	places, tapsEach := product(shape[2:]), min(product(kernel), product(x.shape[2:]))
	if c.node.operator == "Conv" {
		c.b.Room(in, n)
	}
	c.b.Spend(stepsPerTap * places * tapsEach)
	c.b.Foresee(n * reads * tapsEach * (1 + lower.Terms(in)/len(in)))
	out := make([]*lower.Form, n)
	for place := 0; place < places && c.b.Err() == nil; place++ {
		taps, padded := w.taps(place)
		for k := range n / places {
			out[k*places+place] = element(in, k/channels, k%channels, taps, padded)
		}
	}
	return &value{shape: shape, forms: out}, c.b.Err()
}

func conv(c *call) (*value, error) {
	x, w, bias, groups := c.operands[0], c.operands[1], c.operand(2), c.int("group", 1)
	if len(x.shape) < 3 || len(w.shape) != len(x.shape) || w.len() == 0 || groups < 1 || w.shape[1]*groups != x.shape[1] || w.shape[0]%groups != 0 {
		return nil, invalid("weights of shape %v in %d groups do not suit an input of shape %v", w.shape, groups, x.shape)
	}
	filters, reads, kernel := w.shape[0], w.shape[1], w.shape[2:]
	if declared := c.ints("kernel_shape", -1); declared != nil && !slices.Equal(declared, kernel) || bias != nil && bias.len() != filters {
		return nil, invalid("its kernel_shape or bias does not suit weights of shape %v", w.shape)
	}
	pixels, kernelSize := product(x.shape[2:]), product(kernel)
	return c.slide(x, kernel, filters, reads, func(in []*lower.Form, batch, filter int, taps []tap, _ int) *lower.Form {
		firstChannel := batch*x.shape[1] + filter/(filters/groups)*reads
		for r := range reads {
			image, weights := in[(firstChannel+r)*pixels:], w.data[(filter*reads+r)*kernelSize:]
			for _, t := range taps {
				c.b.Accumulate(weights[t.kernel], image[t.image])
			}
		}
		if bias == nil {
			return c.b.Total()
		}
		return c.b.Shift(c.b.Total(), bias.data[filter])
	})
}

func averagePool(c *call) (*value, error) {
	x, kernel := c.operands[0], c.ints("kernel_shape", -1)
	if len(x.shape) < 3 {
		return nil, invalid("an input of shape %v is not an image with channels", x.shape)
	}
	if _, err := c.reserve(kernel, 0); err != nil {
		return nil, fmt.Errorf("its kernel: %w", err)
	}
	pixels, countPadding := product(x.shape[2:]), c.int("count_include_pad", 0) != 0
	return c.slide(x, kernel, x.shape[1], 1, func(in []*lower.Form, batch, channel int, taps []tap, count int) *lower.Form {
		for _, t := range taps {
			c.b.Accumulate(1, in[(batch*x.shape[1]+channel)*pixels+t.image])
		}
		if !countPadding {
			count = len(taps)
		}
		return c.b.Divide(c.b.Total(), float64(max(count, 1)))
	})
}
