package bench

import "golang.org/x/perf/benchmath"

// Verdict is what a comparison shows.
type Verdict string

// The verdicts. With fewer than four runs a side, no difference is significant.
const (
	Same   Verdict = "same"
	Faster Verdict = "faster"
	Slower Verdict = "slower"
	TooFew Verdict = "too few runs"
)

// Change compares one result with its saved counterpart.
type Change struct {
	Workload string `json:"workload"`
	Kernel   string `json:"kernel"`
	// Before and After are microseconds per item, and Percent the change in that.
	Before  float64 `json:"before"`
	After   float64 `json:"after"`
	Percent float64 `json:"change_percent"`
	// P is that of the Mann–Whitney test.
	P       float64 `json:"p"`
	Verdict Verdict `json:"verdict"`
}

// Compare lists the changes since a saved run. One counts if it is significant
// at 5% and larger than threshold percent. The probes and gonum are left out, as
// they measure the machine and not crease.
func (r *Run) Compare(saved *Run, threshold float64) []Change {
	var changes []Change
	for _, after := range r.Results {
		before := saved.find(after.Workload, after.Kernel)
		if before == nil || after.Kernel == Reference || after.Group() == GroupPeak {
			continue
		}
		test := benchmath.AssumeNothing.Compare(before.sample(), after.sample())
		c := Change{after.Workload, after.Kernel, before.Micros, after.Micros, 100 * (after.Micros/before.Micros - 1), test.P, Same}
		switch significant := test.P < test.Alpha; {
		case significant && c.Percent > threshold:
			c.Verdict = Slower
		case significant && c.Percent < -threshold:
			c.Verdict = Faster
		case !significant && min(test.N1, test.N2) < 4:
			c.Verdict = TooFew
		}
		changes = append(changes, c)
	}
	return changes
}
