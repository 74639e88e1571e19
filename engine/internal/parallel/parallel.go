// Package parallel spreads numbered jobs over goroutines, with results that do
// not depend on how many there are.
package parallel

import (
	"context"
	"runtime"
	"sync"
)

// mostThreads is beyond any use, and keeps what is set aside per thread small.
const mostThreads = 4096

// Threads is n, up to mostThreads, or all the cores that the process may use
// if n is not positive.
func Threads(n int) int {
	if n > 0 {
		return min(n, mostThreads)
	}
	return runtime.GOMAXPROCS(0)
}

// lookAhead is how many jobs per thread may be started but not yet emitted.
const lookAhead = 8

// Map runs work for jobs 0 to n−1, and passes the results to emit in that
// order, on the calling goroutine. Jobs with the same worker number, which is
// below Threads(threads), never overlap, so it can index scratch space. Memory
// does not grow with n. The first error in job order ends the run and is
// returned, once every goroutine has ended.
func Map[T any](ctx context.Context, threads, n int, work func(ctx context.Context, worker, job int) (T, error), emit func(job int, result T) error) error {
	type outcome struct {
		result T
		err    error
	}
	threads = min(Threads(threads), max(n, 1))
	slots := make([]chan outcome, threads*lookAhead)
	for i := range slots {
		slots[i] = make(chan outcome, 1)
	}
	jobs := make(chan int, len(slots))
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer func() { cancel(); close(jobs); workers.Wait() }()
	for worker := range threads {
		workers.Go(func() {
			for job := range jobs {
				done := outcome{err: ctx.Err()}
				if done.err == nil {
					done.result, done.err = work(ctx, worker, job)
				}
				slots[job%len(slots)] <- done
			}
		})
	}
	for job, queued := 0, 0; job < n; job++ {
		for ; queued < n && queued-job < len(slots); queued++ {
			jobs <- queued
		}
		done := <-slots[job%len(slots)]
		if done.err != nil {
			return done.err
		}
		if err := emit(job, done.result); err != nil {
			return err
		}
	}
	return nil
}

// For is Map for jobs that have no result to pass on.
func For(ctx context.Context, threads, n int, work func(ctx context.Context, worker, job int) error) error {
	return Map(ctx, threads, n,
		func(ctx context.Context, worker, job int) (struct{}, error) {
			return struct{}{}, work(ctx, worker, job)
		},
		func(int, struct{}) error { return nil })
}
