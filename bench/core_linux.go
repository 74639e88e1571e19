package bench

import (
	"os"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// pin moves every thread to the last core that the process may use, as the
// first tends to take the interrupts. New threads inherit that.
func pin() (unpin func(), pinned bool) {
	var allowed, one unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return func() {}, false
	}
	for core := range 8 * int(unsafe.Sizeof(allowed)) {
		if allowed.IsSet(core) {
			one.Zero()
			one.Set(core)
		}
	}
	return func() { setAffinity(&allowed) }, setAffinity(&one)
}

func setAffinity(cores *unix.CPUSet) (moved bool) {
	threads, _ := os.ReadDir("/proc/self/task") // without /proc, nothing moves
	for _, thread := range threads {
		if id, err := strconv.Atoi(thread.Name()); err == nil && unix.SchedSetaffinity(id, cores) == nil {
			moved = true
		}
	}
	return moved
}

// cpuTime is what all the threads of the process have used.
func cpuTime() time.Duration {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now); err != nil {
		panic(err)
	}
	return time.Duration(now.Nano())
}
