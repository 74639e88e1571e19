// Package layerjson reads and writes crease's own .json models.
package layerjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/crease/crease/engine/network"
)

const (
	version = 1
	form    = `{"layers": [{"weight": [[1, 2], [3, 4]], "bias": [0, 0], "slope": 0}, ...]}`
)

// number refuses null, which encoding/json would read as 0.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	v, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return fmt.Errorf("%.24q is not a finite number; write numbers plainly, as in -0.25", text)
	}
	*n = number(v)
	return nil
}

// numbers is a list, or one number alone.
type numbers []number

func (n *numbers) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		*n = make(numbers, 1)
		return (*n)[0].UnmarshalJSON(text)
	}
	return json.Unmarshal(text, (*[]number)(n))
}

type layer struct {
	Weight [][]number
	Bias   *numbers
	Slope  *numbers
}

// Read decodes a model, and its inputs' names if it has them. A layer that gives
// no slope has a nil Slope.
func Read(text []byte) (*network.Network, []string, error) {
	var file struct {
		Version    float64
		Layers     []json.RawMessage
		InputNames []string `json:"input_names"`
	}
	if err := json.Unmarshal(text, &file); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
			return nil, nil, fmt.Errorf("line %d: %w; a model is JSON of the form %s", line, err, form)
		}
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field == "input_names" {
			return nil, nil, errors.New(`input_names is not a list of names; write it as ["x", "y"]`)
		}
		return nil, nil, errors.New("it is not a model, which has the form " + form)
	}
	if file.Version > version {
		return nil, nil, fmt.Errorf("it has format version %v, and this crease reads up to %d; use a newer crease", file.Version, version)
	}
	if len(file.Layers) == 0 {
		return nil, nil, errors.New("it lists no layers; a model has the form " + form)
	}
	net := &network.Network{}
	for l, raw := range file.Layers {
		decoded, err := readLayer(raw)
		if err != nil {
			return nil, nil, fmt.Errorf("layer %d: %w", l+1, err)
		}
		net.Layers = append(net.Layers, decoded)
	}
	return net, file.InputNames, nil
}

func readLayer(text []byte) (network.Layer, error) {
	var in layer
	var out network.Layer
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields() // "biases" or "activation" must not pass unread
	if err := decoder.Decode(&in); err != nil {
		if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return out, errors.New("it does not have a layer's form, as in " + form)
		}
		return out, fmt.Errorf("%w (a layer has weight, bias and slope)", err)
	}
	width := len(in.Weight)
	if width == 0 {
		return out, errors.New(`it has no weights; give "weight" one row per neuron`)
	}
	for j, row := range in.Weight {
		if len(row) != len(in.Weight[0]) {
			return out, fmt.Errorf("neuron %d has %d weights, but neuron 0 has %d; give each the same number", j, len(row), len(in.Weight[0]))
		}
		out.Weight = appendFloats(out.Weight, row)
	}
	out.Bias = make([]float64, width)
	if in.Bias != nil {
		if len(*in.Bias) != width {
			return out, fmt.Errorf("it has %d rows of weights but %d biases; give one row and one bias per neuron", width, len(*in.Bias))
		}
		out.Bias = appendFloats(out.Bias[:0], *in.Bias)
	}
	if in.Slope != nil {
		if out.Slope = appendFloats([]float64{}, *in.Slope); len(out.Slope) == 1 {
			out.Slope = slices.Repeat(out.Slope, width)
		}
	}
	return out, nil
}

func appendFloats(dst []float64, src []number) []float64 {
	for _, v := range src {
		dst = append(dst, float64(v))
	}
	return dst
}

// Encode writes a neuron to a line, with every digit that reading it back needs.
func Encode(net *network.Network, inputNames []string) ([]byte, error) {
	text := fmt.Appendf(nil, `{"version": %d, `, version)
	if len(inputNames) > 0 {
		names, err := json.Marshal(inputNames)
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\"input_names\": %s,\n ", names)
	}
	text = append(text, `"layers": [`...)
	for l, layer := range net.Layers {
		if l > 0 {
			text = append(text, ',')
		}
		text = append(text, "\n {\"weight\": ["...)
		for j := range layer.Width() {
			if j > 0 {
				text = append(text, ',')
			}
			text = appendList(append(text, "\n   "...), layer.Row(j))
		}
		text = appendList(append(text, "],\n  \"bias\": "...), layer.Bias)
		if l < len(net.Layers)-1 {
			text = append(text, ",\n  \"slope\": "...)
			if layer.Slope == nil || slices.Min(layer.Slope) == slices.Max(layer.Slope) {
				text = strconv.AppendFloat(text, layer.SlopeOf(0), 'g', -1, 64)
			} else {
				text = appendList(text, layer.Slope)
			}
		}
		text = append(text, '}')
	}
	return append(text, "\n]}\n"...), nil
}

func appendList(text []byte, values []float64) []byte {
	text = append(text, '[')
	for i, v := range values {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = strconv.AppendFloat(text, v, 'g', -1, 64)
	}
	return append(text, ']')
}
