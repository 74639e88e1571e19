package sweep

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/crease/crease/engine/internal/parallel"
	"github.com/crease/crease/engine/internal/tally"
)

// A network costs anything from a microsecond to minutes, so work goes out in
// waves, and each wave's batches are sized by the speed of the last. Timing
// decides only how the networks are grouped, which no tally can see.
const (
	batchTime = 4 * time.Millisecond
	// waveBatches, per thread, makes the wait at a wave's end negligible.
	waveBatches = 256
	// recordedValues bounds the counts that a batch keeps for Options.Each.
	recordedValues = 1 << 14
)

// crew measures one row's networks on all threads.
type crew struct {
	plan      Plan
	row       int
	o         Options
	workers   []*worker
	batchSize uint64
	blocks    []tally.Span
	batches   sync.Pool
}

func newCrew(plan Plan, row int, o Options) *crew {
	return &crew{
		plan: plan, row: row, o: o, workers: make([]*worker, o.Threads), batchSize: 1,
		batches: sync.Pool{New: func() any { return new(batch) }},
	}
}

// measure passes the spans' networks to emit, a batch at a time and in order.
// It uses the spans up.
func (c *crew) measure(ctx context.Context, spans []tally.Span, emit func(*batch) error) error {
	for len(spans) > 0 {
		for c.blocks = c.blocks[:0]; len(spans) > 0 && len(c.blocks) < waveBatches*c.o.Threads; {
			block := spans[0].Block(c.batchSize)
			c.blocks = append(c.blocks, block)
			if spans[0].First = block.End; spans[0].Len() == 0 {
				spans = spans[1:]
			}
		}
		var busy time.Duration
		err := parallel.Map(ctx, c.o.Threads, len(c.blocks), c.work, func(_ int, b *batch) error {
			defer c.batches.Put(b)
			busy += b.took
			return emit(b)
		})
		if err != nil {
			return err
		}
		c.batchSize = max(1, tally.Len(c.blocks)*uint64(batchTime)/uint64(max(busy, batchTime/16)))
		if c.o.Each != nil {
			c.batchSize = min(c.batchSize, uint64(1+recordedValues/len(c.plan.Rows[c.row].Law.Widths)))
		}
	}
	return nil
}

func (c *crew) work(ctx context.Context, thread, job int) (*batch, error) {
	if c.workers[thread] == nil {
		var err error
		if c.workers[thread], err = newWorker(c.plan, c.row, c.o); err != nil {
			return nil, c.plan.inRow(c.row, err)
		}
	}
	w, b, start := c.workers[thread], c.batches.Get().(*batch), time.Now()
	b.block, b.counts = c.blocks[job], b.counts[:0]
	w.begin(&b.tally)
	for index := b.block.First; index < b.block.End; index++ {
		if err := w.measure(ctx, index); err != nil {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			return nil, c.plan.inRow(c.row, fmt.Errorf("network %d: %w", index, err))
		}
		if c.o.Each != nil {
			b.record(&w.counts)
		}
	}
	w.end()
	b.took = time.Since(start)
	return b, nil
}

// batch is a block of networks that one worker has measured.
type batch struct {
	block  tally.Span
	tally  tally.Tally
	took   time.Duration
	counts []Counts
}

// record copies a network's counts, into the memory of an earlier batch if there is any.
func (b *batch) record(counts *Counts) {
	b.counts = slices.Grow(b.counts, 1)[:len(b.counts)+1]
	kept := &b.counts[len(b.counts)-1]
	switches, conditional := kept.Switches[:0], kept.Conditional[:0]
	*kept = *counts
	kept.Switches, kept.Conditional = append(switches, counts.Switches...), append(conditional, counts.Conditional...)
}

func (b *batch) replay(each func(*Counts) error) error {
	for i := range b.counts {
		if err := each(&b.counts[i]); err != nil {
			return err
		}
	}
	return nil
}
