package parallel

import (
	"context"
	"errors"
	"fmt"
	"testing"
)

func TestMapEmitsInOrderUpToTheFirstError(t *testing.T) {
	for _, threads := range []int{1, 2, 7} {
		emitted, scratch := 0, make([]int, threads)
		err := Map(t.Context(), threads, 1000, func(_ context.Context, worker, job int) (int, error) {
			scratch[worker]++ // a race, if one worker's jobs overlapped
			if job >= 900 {
				return 0, fmt.Errorf("job %d", job)
			}
			return job * job, nil
		}, func(job, square int) error {
			if job != emitted || square != job*job {
				t.Errorf("result %d is %d, of job %d", emitted, square, job)
			}
			emitted++
			return nil
		})
		if emitted != 900 || err == nil || err.Error() != "job 900" {
			t.Errorf("%d threads: %d results, then %v", threads, emitted, err)
		}
	}
}

func TestForStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := For(ctx, 3, 1<<40, func(context.Context, int, int) error { cancel(); return nil })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
