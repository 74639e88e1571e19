package study

import (
	"cmp"
	"fmt"
	"slices"
)

// DefaultEpochs is the length of training when a Design has no checkpoints.
const DefaultEpochs = 300

// Limits on a Design. Anything larger is refused.
const (
	maxCheckpoints = 1_000_000 // of all networks together
	maxEpochs      = 1_000_000_000
	maxSegments    = 10_000_000 // of a family
	maxSlices      = 10_000     // of a checkpoint
)

// Design lays out a study. The zero value is the replicated design: 10
// stratified 70/30 splits of 5 networks each, with 200 segments per family,
// measured before and after 300 epochs of full-batch Adam.
type Design struct {
	// Exploratory splits without regard to class, and standardises over all
	// rows. It changes the defaults to 1 split, 20 seeds and 250 segments.
	Exploratory bool
	// Splits counts the divisions of the rows, Seeds the networks trained on
	// each, and Segments the segments in each family. 0 means the default.
	Splits, Seeds, Segments int
	// Holdout is the share of rows held out; 0 means 0.3.
	Holdout float64
	// Checkpoints lists the epochs of one unbroken run at which each network is
	// measured, beside epoch 0. Nil means DefaultEpochs.
	Checkpoints []int
	// Rate and Batch are those of train.Options.
	Rate  float64
	Batch int
	// Slices, if not 0, adds the exact transition graph to each checkpoint, on
	// this many planes through three training rows. Data with one or two features
	// have a single slice: the box around all rows.
	Slices int
	// Seed fixes the splits, the segments, the slices and the networks. More
	// splits, seeds, segments or checkpoints leave the earlier ones as they were.
	Seed uint64
}

// Resolve checks the design and spells out its defaults. Checkpoints then start
// at 0 and rise.
func (d Design) Resolve() (Design, error) {
	splits, seeds, segments := 10, 5, 200
	if d.Exploratory {
		splits, seeds, segments = 1, 20, 250
	}
	d.Splits, d.Seeds, d.Segments = cmp.Or(d.Splits, splits), cmp.Or(d.Seeds, seeds), cmp.Or(d.Segments, segments)
	d.Holdout = cmp.Or(d.Holdout, 0.3)
	if len(d.Checkpoints) == 0 {
		d.Checkpoints = []int{DefaultEpochs}
	}
	d.Checkpoints = slices.Concat([]int{0}, d.Checkpoints)
	slices.Sort(d.Checkpoints)
	d.Checkpoints = slices.Compact(d.Checkpoints)
	for _, c := range []struct {
		name        string
		value, most int
	}{
		{"splits", d.Splits, maxCheckpoints},
		{"seeds", d.Seeds, maxCheckpoints},
		{"segments", d.Segments, maxSegments},
		{"slices", d.Slices, maxSlices},
		{"epochs", d.Checkpoints[0], maxEpochs},
		{"epochs", d.epochs(), maxEpochs},
	} {
		if c.value < 0 || c.value > c.most {
			return Design{}, fmt.Errorf("%d %s are out of range; use from 1 to %d", c.value, c.name, c.most)
		}
	}
	if d.Splits*d.Seeds > maxCheckpoints/len(d.Checkpoints) {
		return Design{}, fmt.Errorf("%d splits × %d seeds × %d checkpoints are more than the limit of %d; use fewer", d.Splits, d.Seeds, len(d.Checkpoints), maxCheckpoints)
	}
	if !(d.Holdout > 0 && d.Holdout < 1) {
		return Design{}, fmt.Errorf("a share of %v cannot be held out; use a fraction between 0 and 1, such as 0.3", d.Holdout)
	}
	return d, nil
}

func (d Design) epochs() int { return d.Checkpoints[len(d.Checkpoints)-1] }
