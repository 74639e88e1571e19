package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/crease/crease/engine/network"
)

type array struct {
	name   string
	shape  []int
	values []float64
}

// Encode writes the state dict of nn.Sequential(Linear, activation, ..., Linear).
// A layer's one slope goes in the metadata, as ReLU and LeakyReLU have no
// tensors; slopes that differ by neuron are the weight of a PReLU. Values are F32
// if that changes none of them, and F64 otherwise.
func Encode(net *network.Network, inputNames []string) ([]byte, error) {
	arrays, slopes := stateDict(net)
	kind := "F32"
	for _, a := range arrays {
		if slices.ContainsFunc(a.values, func(v float64) bool { return float64(float32(v)) != v }) {
			kind = "F64"
		}
	}
	slopeList, err := json.Marshal(slopes)
	if err != nil {
		return nil, err
	}
	m := metadata{Format: "pt", Version: strconv.Itoa(version), Slopes: string(slopeList)}
	if len(inputNames) > 0 {
		names, err := json.Marshal(inputNames)
		if err != nil {
			return nil, err
		}
		m.InputNames = string(names)
	}
	header := map[string]any{metadataKey: m}
	var end int64
	for _, a := range arrays {
		start := end
		end += int64(len(a.values) * types[kind].Size)
		header[a.name] = entry{Type: kind, Shape: a.shape, Offsets: [2]int64{start, end}}
	}
	text, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	if len(text) > maxHeader {
		return nil, fmt.Errorf("its header would take %d bytes, and the limit is %d; save it as .json", len(text), maxHeader)
	}
	for len(text)%8 != 0 { // aligns the tensors, for readers that map the file
		text = append(text, ' ')
	}
	file := make([]byte, 0, 8+len(text)+int(end))
	file = append(binary.LittleEndian.AppendUint64(file, uint64(len(text))), text...)
	for _, a := range arrays {
		for _, v := range a.values {
			if kind == "F32" {
				file = binary.LittleEndian.AppendUint32(file, math.Float32bits(float32(v)))
			} else {
				file = binary.LittleEndian.AppendUint64(file, math.Float64bits(v))
			}
		}
	}
	return file, nil
}

func stateDict(net *network.Network) (arrays []array, slopes []float64) {
	slopes = make([]float64, len(net.Hidden()))
	for l, layer := range net.Layers {
		width := []int{layer.Width()}
		arrays = append(arrays,
			array{fmt.Sprintf("%d.weight", 2*l), []int{layer.Width(), layer.Inputs()}, layer.Weight},
			array{fmt.Sprintf("%d.bias", 2*l), width, layer.Bias})
		switch {
		case l == len(slopes) || layer.Slope == nil:
		case slices.Min(layer.Slope) == slices.Max(layer.Slope):
			slopes[l] = layer.Slope[0]
		default:
			arrays = append(arrays, array{fmt.Sprintf("%d.weight", 2*l+1), width, layer.Slope})
		}
	}
	return arrays, slopes
}
