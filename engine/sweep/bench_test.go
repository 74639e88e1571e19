package sweep

import (
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"
)

// ratio times pairs of runs, and returns the geometric mean of the first's time
// over the second's, with its standard error. They take turns to lead, so that
// a drifting machine favours neither.
func ratio(b *testing.B, plan Plan, first, second func() Options) (mean, stderr float64) {
	options := [2]func() Options{first, second}
	var logs []float64
	for b.Loop() {
		var took [2]float64
		for turn := range 2 {
			i := (len(logs) + turn) % 2
			o, start := options[i](), time.Now()
			run(b, plan, o)
			took[i] = time.Since(start).Seconds()
		}
		logs = append(logs, math.Log(took[0]/took[1]))
	}
	meanLog, deviation := stat.MeanStdDev(logs, nil)
	mean = math.Exp(meanLog)
	return mean, mean * stat.StdErr(deviation, float64(len(logs)))
}

// BenchmarkSaving reports how much longer a run takes with a run folder.
func BenchmarkSaving(b *testing.B) {
	saved := func() Options { return Options{Dir: b.TempDir()} }
	mean, stderr := ratio(b, planOf(1e6, 64, 64), saved, func() Options { return Options{} })
	b.ReportMetric(100*(mean-1), "%-longer")
	b.ReportMetric(100*stderr, "%-stderr")
}

// BenchmarkThreads reports the throughput of two threads over that of one.
func BenchmarkThreads(b *testing.B) {
	for name, plan := range map[string]Plan{"16": planOf(2e6, 16), "64x2": planOf(2e5, 64, 64), "256x4": planOf(2e3, 256, 256, 256, 256)} {
		b.Run("widths="+name, func(b *testing.B) {
			mean, stderr := ratio(b, plan, func() Options { return Options{Threads: 1} }, func() Options { return Options{Threads: 2} })
			b.ReportMetric(mean, "speedup")
			b.ReportMetric(stderr, "stderr")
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
