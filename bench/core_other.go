//go:build !linux

package bench

import "time"

func pin() (unpin func(), pinned bool) { return func() {}, false }

var started = time.Now()

// cpuTime falls back on the elapsed time.
func cpuTime() time.Duration { return time.Since(started) }
