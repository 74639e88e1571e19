// Package train fits a network to labelled rows with Adam. One output is a logit
// under the logistic loss, and several are logits under the softmax loss.
//
// The weights depend only on the starting network, the data and the options'
// Rate, Batch and Seed: not on the processor, the kernel or the threads.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crease/crease/engine/internal/check"
	"github.com/crease/crease/engine/internal/parallel"
	"github.com/crease/crease/engine/internal/random"
	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/kernel"
)

// DefaultRate is Adam's learning rate unless Options gives another.
const DefaultRate = 0.003

// ErrDiverged is wrapped in the error of a run whose loss overflows, or grows
// to a million times its starting value (or to a million, if that is more).
var ErrDiverged = errors.New("the loss diverged")

const divergence = 1e6

// Options tune a Trainer. The zero value is full-batch Adam at DefaultRate.
type Options struct {
	// Rate is the learning rate; 0 means DefaultRate.
	Rate float64
	// Batch is the number of rows in a step; 0 means all. Smaller batches are
	// drawn without replacement, and the last of an epoch may be short.
	Batch int
	// Seed fixes the order of the rows in mini-batches.
	Seed uint64
	// Threads is the most threads to use; 0 means one per core.
	Threads int
	// Progress, if set, is told how many of a run's epochs are done, after each.
	Progress func(done, total uint64)
}

// Score says how well a network fits some rows.
type Score struct {
	// Loss is the mean cross-entropy, in nats.
	Loss float64
	// Accuracy is the share of rows whose own class is the likeliest.
	Accuracy float64
}

// Trainer holds a network's weights and the optimiser's state. It is not safe
// for concurrent use.
type Trainer struct {
	data    Data
	batch   int
	options Options
	crew    *crew
	adam    adam
	order   []int // of the rows, in this epoch
	done    int   // rows of this epoch
	epoch   int
	start   float64 // the loss before training
	failed  error
}

// New starts training a copy of net. It keeps d, which must not change meanwhile.
func New(net *network.Network, d Data, o Options) (*Trainer, error) {
	if err := net.Check(); err != nil {
		return nil, err
	}
	if o.Rate < 0 || !check.Finite(o.Rate) {
		return nil, fmt.Errorf("a learning rate of %v is out of range; use a positive number, such as %v", o.Rate, DefaultRate)
	}
	if o.Batch < 0 {
		return nil, fmt.Errorf("a batch of %d rows is too small; use 1 or more, or 0 for all rows", o.Batch)
	}
	t := &Trainer{data: d, batch: min(cmp.Or(o.Batch, len(d.Rows)), len(d.Rows)), options: o, adam: newAdam(kernel.Active(), cmp.Or(o.Rate, DefaultRate))}
	var err error
	if t.crew, err = newCrew(kernel.Active(), net, t.batch, parallel.Threads(o.Threads)); err != nil {
		return nil, err
	}
	score, err := t.Score(d)
	if err != nil {
		return nil, err
	}
	if !check.Finite(score.Loss) {
		return nil, fmt.Errorf("%w before any training, as the outputs overflow; use smaller weights or features", ErrDiverged)
	}
	t.start, t.order = score.Loss, ascending(len(d.Rows))
	return t, nil
}

// Run trains for that many more epochs, and scores the result on the training
// rows. Several runs give the same weights as one of their total length, also
// when the context ends one partway.
func (t *Trainer) Run(ctx context.Context, epochs int) (Score, error) {
	if epochs < 0 {
		return Score{}, fmt.Errorf("%d epochs are too few; use 0 or more", epochs)
	}
	for first := t.epoch; t.epoch-first < epochs && t.failed == nil; {
		if err := t.step(ctx); err != nil {
			return Score{}, err
		}
		if t.done == 0 && t.options.Progress != nil {
			t.options.Progress(uint64(t.epoch-first), uint64(epochs))
		}
	}
	score := t.crew.score(t.data)
	return score, t.watch(score.Loss)
}

// step takes one batch. If the context ends first, nothing has changed.
func (t *Trainer) step(ctx context.Context) error {
	if t.done == 0 && t.batch < len(t.order) {
		slices.Sort(t.order)
		stream := random.New(t.options.Seed, random.Batches, uint64(t.epoch))
		stream.Shuffle(len(t.order), func(i, j int) { t.order[i], t.order[j] = t.order[j], t.order[i] })
	}
	rows := t.order[t.done:min(t.done+t.batch, len(t.order))]
	loss, err := t.crew.gradient(ctx, t.data, rows)
	if err != nil {
		return err
	}
	if err := t.watch(loss); err != nil {
		return err
	}
	t.adam.advance()
	t.crew.update(&t.adam)
	if t.done += len(rows); t.done == len(t.order) {
		t.epoch, t.done = t.epoch+1, 0
	}
	return nil
}

// watch ends training for good if the loss has diverged.
func (t *Trainer) watch(loss float64) error {
	if t.failed == nil && !(loss <= divergence*max(1, t.start)) {
		t.failed = fmt.Errorf("%w, from %.3g to %.3g by step %d; use a learning rate below %g", ErrDiverged, t.start, loss, t.adam.steps, t.adam.rate)
	}
	return t.failed
}

// Epoch is the number of whole epochs so far.
func (t *Trainer) Epoch() int { return t.epoch }

// Network returns a copy of the present weights.
func (t *Trainer) Network() *network.Network {
	net := new(network.Network)
	for _, l := range t.crew.layers {
		net.Layers = append(net.Layers, l.export())
	}
	return net
}

// Score scores the present weights on any rows.
func (t *Trainer) Score(d Data) (Score, error) {
	if err := d.check(); err != nil {
		return Score{}, err
	}
	layers := t.crew.layers
	if dim := layers[0].inputs; len(d.Rows[0]) != dim {
		return Score{}, fmt.Errorf("the rows have %d features, but the network takes %d; make them the same", len(d.Rows[0]), dim)
	}
	if outputs, last := layers[len(layers)-1].width, slices.Max(d.Labels); last >= max(outputs, 2) {
		return Score{}, fmt.Errorf("the label %d needs %d outputs, but the network has %d; give it one per class", last, last+1, outputs)
	}
	return t.crew.score(d), nil
}

func ascending(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
