package carve

import (
	"context"
	"math/bits"
	"sync"

	"github.com/crease/crease/engine/internal/parallel"
	"github.com/crease/crease/engine/network"
)

// Batch holds copies of some cells, on their way to the caller's goroutine.
type Batch interface {
	// Add keeps what it needs of a cell, and reports whether the batch is full.
	Add(*Cell) (full bool)
	// Emit hands the cells on, and empties the batch for another use.
	Emit() error
}

// Run walks the box. If newBatch is not nil, every cell is added to a batch, and
// the batches are emitted on the calling goroutine, in the order that one thread
// would find the cells.
func Run(ctx context.Context, net *network.Network, p Plane, o Options, newBatch func() Batch) (Totals, error) {
	if err := context.Cause(ctx); err != nil {
		return Totals{}, err
	}
	l := newLayout(net, p, o.Outputs || o.Classes)
	progress := &progress{limit: o.MaxCells, boxArea: l.area(), notify: o.Progress}
	walkers := make([]*walker, parallel.Threads(o.Threads))
	for i := range walkers {
		walkers[i] = newWalker(l, o, progress)
	}
	run := runTogether
	if len(walkers) == 1 {
		run = runAlone
	}
	if err := run(ctx, walkers, newBatch); err != nil {
		return Totals{}, err
	}
	for _, w := range walkers[1:] {
		walkers[0].merge(&w.tally)
	}
	for _, w := range walkers {
		w.own.release()
	}
	l.shared.release()
	return walkers[0].totals(&l.frame)
}

func runAlone(ctx context.Context, walkers []*walker, newBatch func() Batch) error {
	w := walkers[0]
	if newBatch != nil {
		w.batch = newBatch()
		w.collects = true
	}
	if err := w.walk(ctx); err != nil || newBatch == nil {
		return err
	}
	return w.batch.Emit()
}

// Every walker goes through the same top of the tree of splits, and numbers the
// same tasks: the polygons at the frontier's depth, and the cells short of it.
// It goes into those for which it holds the ticket. So nothing is handed from
// one walker to another, and the tasks' numbers give the order of the cells.

// queue deals the tickets, and lines up the tasks' batches.
type queue struct {
	mutex sync.Mutex
	next  int
	// tasks carries a channel for each ticket, in order. It is nil if no cells
	// are collected.
	tasks chan chan Batch
	spare sync.Pool
}

// share is a walker's part in a run.
type share struct {
	ctx   context.Context
	queue *queue
	// frontier is 0 for a walker that is alone.
	frontier int
	// leads marks the one walker that measures the top of the tree.
	leads        bool
	task, ticket int
	collects     bool
	batch        Batch
	out          chan Batch
}

// These bound the batches in flight, and so the memory.
const (
	tasksAheadPerThread = 32
	batchesPerTask      = 8
)

func runTogether(ctx context.Context, walkers []*walker, newBatch func() Batch) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	q := &queue{}
	// The tree is lopsided, so it takes far more tasks than threads to keep them busy.
	frontier := boxSides + 8 + 3*bits.Len(uint(len(walkers)-1))/2
	if newBatch != nil {
		q.tasks = make(chan chan Batch, tasksAheadPerThread*len(walkers))
		q.spare.New = func() any { return newBatch() }
		frontier += 3
	}
	var group sync.WaitGroup
	for i, w := range walkers {
		w.share = share{queue: q, frontier: frontier, leads: i == 0, ticket: -1, collects: newBatch != nil}
		group.Go(func() {
			if err := w.walk(ctx); err != nil {
				cancel(err)
			}
			if w.out != nil {
				close(w.out)
			}
		})
	}
	if newBatch != nil {
		go func() {
			group.Wait()
			close(q.tasks)
		}()
		q.emit(ctx, cancel)
	}
	group.Wait()
	return context.Cause(ctx)
}

// emit passes on the batches. After an error it goes on draining them, so that
// no walker is left waiting.
func (q *queue) emit(ctx context.Context, cancel context.CancelCauseFunc) {
	for task := range q.tasks {
		for batch := range task {
			if ctx.Err() != nil {
				continue
			}
			if err := batch.Emit(); err != nil {
				cancel(err)
				continue
			}
			q.spare.Put(batch)
		}
	}
}

// claim says whether the next task is this walker's.
func (w *walker) claim() bool {
	if w.ticket < w.task {
		q := w.queue
		q.mutex.Lock()
		w.ticket, q.next = q.next, q.next+1
		if w.collects {
			w.out = make(chan Batch, batchesPerTask)
			q.tasks <- w.out
		}
		q.mutex.Unlock()
	}
	w.task++
	return w.ticket == w.task-1
}

// release ends a task.
func (w *walker) release() {
	if w.collects {
		w.send()
		close(w.out)
		w.out = nil
	}
}

func (w *walker) collect(c *Cell) {
	if w.batch == nil {
		w.batch = w.queue.spare.Get().(Batch)
	}
	switch full := w.batch.Add(c); {
	case full && w.queue == nil:
		w.fail(w.batch.Emit())
	case full:
		w.send()
	}
}

func (w *walker) send() {
	if w.batch != nil {
		w.out <- w.batch
		w.batch = nil
	}
}

// progress adds up the walkers' reports, and applies the cell limit.
type progress struct {
	mutex        sync.Mutex
	cells, limit int
	area         int64
	boxArea      float64
	notify       func(cells int, share float64)
}

func (p *progress) add(cells int, area int64) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.cells, p.area = p.cells+cells, p.area+area
	if p.cells > p.limit {
		return ErrLimit
	}
	if p.notify != nil {
		p.notify(p.cells, min(1, float64(p.area)*areaUnit/p.boxArea))
	}
	return nil
}
