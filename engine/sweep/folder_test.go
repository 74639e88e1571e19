package sweep

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/crease/crease/engine/internal/tally"
)

// runCounting also returns how many networks had to be measured.
func runCounting(t *testing.T, plan Plan, o Options) (results []Result, measured uint64) {
	t.Helper()
	o.Progress = func(done, _ uint64) { measured = done }
	results = run(t, plan, o)
	return results, measured
}

func load(t *testing.T, dirs ...string) *Report {
	t.Helper()
	report, err := Load(dirs...)
	must(t, err)
	return report
}

func TestShardsMergeFromAnyFolders(t *testing.T) {
	plan := mixedPlan(2, 15)
	plan.Conditional = true
	want := run(t, plan, Options{Threads: 1, Positions: true})
	shared, thirds := t.TempDir(), t.TempDir()
	var separate []string
	for shard := range 7 {
		separate = append(separate, t.TempDir())
		alone := run(t, plan, Options{Dir: separate[shard], Shard: shard, Shards: 7})
		sameResults(t, "a shard beside others", run(t, plan, Options{Dir: shared, Shard: shard, Shards: 7}), alone)
	}
	run(t, plan, Options{Dir: thirds, Shard: 1, Shards: 3})
	sameResults(t, "one folder", load(t, shared).Results, want)
	sameResults(t, "seven folders", load(t, separate...).Results, want)
	sameResults(t, "overlapping folders", load(t, append(separate, thirds, shared, shared)...).Results, want)

	partial := load(t, slices.Delete(separate, 3, 4)...)
	var missing []Range
	for _, span := range tally.Share(150, 3, 7) {
		missing = append(missing, Range(span))
	}
	if got := partial.Results[0]; !got.Partial || !slices.Equal(got.Missing, missing) || !slices.Equal(partial.Unfinished, []int{3}) {
		t.Errorf("without shard 3, the shards %v and networks %v are missing", partial.Unfinished, got.Missing)
	}
}

func TestResumeExtendAndShorten(t *testing.T) {
	dir := t.TempDir()
	for _, step := range []struct {
		networks, measured uint64
		shards             int
	}{{300, 300, 1}, {300, 0, 1}, {1000, 700, 1}, {1000, 0, 4}, {200, 200 - 128, 1}} {
		plan := planOf(step.networks, 5, 4)
		got, measured := runCounting(t, plan, Options{Dir: dir, Shards: step.shards})
		if measured != step.measured {
			t.Errorf("%+v: %d networks were measured", step, measured)
		}
		if step.shards == 1 {
			sameResults(t, "resumed", got, run(t, plan, Options{Positions: true}))
		}
	}
	sameResults(t, "the report", load(t, dir).Results, run(t, planOf(1000, 5, 4), Options{Positions: true}))

	seen := 0
	run(t, planOf(200, 5, 4), Options{Dir: dir, Visit: func(*Counts) error { seen++; return nil }})
	if seen != 200 {
		t.Errorf("Visit saw %d of 200 saved networks", seen)
	}
}

func TestPrecisionStopsAtTheFirstBoundaryThatMeetsIt(t *testing.T) {
	plan, dir := planOf(0, 5, 4), t.TempDir()
	plan.Precision = 0.06
	want := run(t, plan, Options{Threads: 1, Positions: true})
	n := want[0].Networks
	if before := run(t, planOf(n-128, 5, 4), Options{})[0]; want[0].Partial || want[0].Regions.Stderr > 0.06 || before.Regions.Stderr <= 0.06 {
		t.Errorf("it stops at %+v, after %+v", want[0].Regions, before.Regions)
	}
	costs, err := Estimate(t.Context(), plan, Options{})
	if must(t, err); costs[0].Networks < n/2 || costs[0].Networks > 2*n || costs[0].Seconds <= 0 {
		t.Errorf("the estimate is %+v, for %d networks", costs[0], n)
	}

	run(t, planOf(200, 5, 4), Options{Dir: dir})
	must(t, Prepare(dir, plan, 1))
	if !load(t, dir).Results[0].Partial {
		t.Error("200 networks are reported as precise enough")
	}
	sameResults(t, "resumed", run(t, plan, Options{Dir: dir, Threads: 5}), want)
	sameResults(t, "the report", load(t, dir).Results, want)
	run(t, planOf(2*n, 5, 4), Options{Dir: dir})
	got, measured := runCounting(t, plan, Options{Dir: dir})
	if sameResults(t, "from a longer run", got, want); measured != 0 {
		t.Errorf("%d saved networks were measured again", measured)
	}

	plan.Rows[0].Networks = 150
	if capped := run(t, plan, Options{})[0]; capped.Networks != 150 || capped.Partial {
		t.Errorf("with at most 150 networks: %+v", capped)
	}
}

func TestDamagedChunksAreRecomputed(t *testing.T) {
	plan, dir := planOf(512, 5, 4), t.TempDir()
	want := run(t, plan, Options{Dir: dir})
	files, err := filepath.Glob(filepath.Join(dir, "chunks", "*"))
	must(t, err)
	text, err := os.ReadFile(files[0])
	must(t, err)
	must(t, os.WriteFile(files[0], text[:len(text)-9], 0o600))
	if report := load(t, dir); !slices.Equal(report.Damaged, files) || !slices.Equal(report.Results[0].Missing, []Range{{384, 512}}) {
		t.Errorf("%v is damaged, and %v missing", report.Damaged, report.Results[0].Missing)
	}
	got, measured := runCounting(t, plan, Options{Dir: dir})
	if sameResults(t, "recomputed", got, want); measured != 128 || load(t, dir).Damaged != nil {
		t.Errorf("%d networks were measured, and %v is still damaged", measured, load(t, dir).Damaged)
	}
}

func TestRunsThatShareAShard(t *testing.T) {
	plan, dir := planOf(700, 5, 4), t.TempDir()
	results, errs := make([][]Result, 3), make([]error, 3)
	var runs sync.WaitGroup
	for i := range results {
		runs.Go(func() { results[i], errs[i] = Run(t.Context(), plan, Options{Dir: dir, Threads: 1 + i}) })
	}
	runs.Wait()
	want := run(t, plan, Options{Positions: true})
	for i, got := range results {
		must(t, errs[i])
		sameResults(t, "one of the runs", got, want)
	}
	sameResults(t, "the report", load(t, dir).Results, want)
}

func TestAnotherPlanIsRefusedByName(t *testing.T) {
	dir := t.TempDir()
	must(t, Prepare(dir, mixedPlan(1, 1), 1))
	for want, change := range map[string]func(*Plan){
		"it has seed 1, not 2":                         func(p *Plan) { p.Seed = 2 },
		"it has conditional false, not true":           func(p *Plan) { p.Conditional = true },
		"is 4, not 3":                                  func(p *Plan) { p.Rows = p.Rows[1:] },
		"in row 0 it has widths 9,3,5, not 9":          func(p *Plan) { p.Rows[0].Law.Widths = []int{9} },
		"in row 1 it has bias-var 0.1,0.1, not 0.1,2":  func(p *Plan) { p.Rows[1].Law.BiasVar = []float64{0.1, 2} },
		"in row 2 it has chords 3, not 4":              func(p *Plan) { p.Rows[2].Ball.Chords = 4 },
		"in row 3 it has box -1,1,-1,1, not -1,1,-1,2": func(p *Plan) { p.Rows[3].Box.B1 = 2 },
	} {
		other, otherDir := mixedPlan(1, 1), t.TempDir()
		change(&other)
		must(t, Prepare(otherDir, other, 1))
		_, runErr := Run(t.Context(), other, Options{Dir: dir})
		_, loadErr := Load(otherDir, dir)
		for _, err := range []error{runErr, loadErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}
