package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// format is the version of a saved run.
const format = 1

// maxSaved bounds the bytes of a saved run; a full one takes a thousandth of it.
const maxSaved = 64 << 20

// Save writes the run as JSON.
func (r *Run) Save(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// Load reads what Save wrote.
func Load(saved io.Reader) (*Run, error) {
	const remedy = "make one with crease bench --save"
	var run Run
	err := json.NewDecoder(io.LimitReader(saved, maxSaved)).Decode(&run)
	switch {
	case run.Format > format:
		return nil, fmt.Errorf("it has format %d, and this crease reads up to %d; use a newer one", run.Format, format)
	case err != nil:
		return nil, fmt.Errorf("it is not a saved run (%w); %s", err, remedy)
	case run.Format < 1:
		return nil, errors.New("it is not a saved run, as it has no format version; " + remedy)
	}
	for i, result := range run.Results {
		if len(result.Samples) == 0 || slices.Min(result.Samples) <= 0 {
			return nil, fmt.Errorf("its result for %q has no usable samples; %s", result.Workload, remedy)
		}
		run.Results[i].summarise()
	}
	return &run, nil
}

// WriteBenchstat writes every sample in the Go benchmark format.
func (r *Run) WriteBenchstat(w io.Writer) error {
	var line benchfmt.Result
	for _, pair := range [][2]string{{"goos", r.OS}, {"goarch", r.Arch}, {"cpu", r.CPU}, {"commit", r.Commit}} {
		line.Config = append(line.Config, benchfmt.Config{Key: pair[0], Value: []byte(pair[1]), File: true})
	}
	writer := benchfmt.NewWriter(w)
	for _, result := range r.Results {
		line.Name = fmt.Appendf(nil, "%s%s/kernel=%s", strings.ToUpper(result.Workload[:1]), result.Workload[1:], result.Kernel)
		line.Iters = result.Items
		for _, micros := range result.Samples {
			line.Values = []benchfmt.Value{{Value: micros * 1e3, Unit: "ns/op"}}
			if err := writer.Write(&line); err != nil {
				return err
			}
		}
	}
	return nil
}
