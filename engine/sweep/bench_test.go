package sweep

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

// ratio times two runs in turn, so that a drifting machine slows both, and
// returns the first's time over the second's.
func ratio(b *testing.B, plan Plan, first, second func() Options) float64 {
	var took [2]time.Duration
	for b.Loop() {
		for i, options := range []func() Options{first, second} {
			o, start := options(), time.Now()
			run(b, plan, o)
			took[i] += time.Since(start)
		}
	}
	return took[0].Seconds() / took[1].Seconds()
}

// BenchmarkSaving reports how much longer a run takes with a run folder.
func BenchmarkSaving(b *testing.B) {
	saved := func() Options { return Options{Dir: b.TempDir()} }
	b.ReportMetric(100*(ratio(b, planOf(1e6, 64, 64), saved, func() Options { return Options{} })-1), "%-longer")
}

// BenchmarkThreads reports the throughput of two threads over that of one.
func BenchmarkThreads(b *testing.B) {
	for name, plan := range map[string]Plan{"16": planOf(2e6, 16), "64x2": planOf(2e5, 64, 64), "256x4": planOf(2e3, 256, 256, 256, 256)} {
		b.Run("widths="+name, func(b *testing.B) {
			b.ReportMetric(ratio(b, plan, func() Options { return Options{Threads: 1} }, func() Options { return Options{Threads: 2} }), "speedup")
		})
	}
}

// BenchmarkMemory reports the most memory that the runtime held during a saved run.
func BenchmarkMemory(b *testing.B) {
	for _, networks := range []float64{1e6, 1e7, 1e8} {
		b.Run(fmt.Sprintf("networks=%g", networks), func(b *testing.B) {
			debug.FreeOSMemory()
			sample, peak := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}, uint64(0)
			watch := func(_, _ uint64) {
				metrics.Read(sample)
				peak = max(peak, sample[0].Value.Uint64()-sample[1].Value.Uint64())
			}
			for b.Loop() {
				run(b, planOf(uint64(networks), 16), Options{Dir: b.TempDir(), Progress: watch})
			}
			b.ReportMetric(float64(peak)/1e6, "peak-MB")
		})
	}
}
