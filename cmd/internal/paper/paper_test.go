package paper

import (
	"context"
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var quick = Settings{Quick: true, Seed: 1, MaxCells: QuickMaxCells}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func perform(t *testing.T, name string, s Settings) *Section {
	t.Helper()
	return must(must(Select(name))[0].Run(t.Context(), s))
}

func TestQuickRun(t *testing.T) {
	if testing.Short() {
		t.Skip("trains dozens of networks")
	}
	// What each experiment must find at least once, and say.
	want := map[string]struct {
		verdict  Verdict
		headline string
	}{
		"regions": {Matches, "19 of 19"}, "sphere": {Reproduces, "6 of 6"}, "surface": {Matches, "21 of 21"},
		"study": {Matches, "2 of 2"}, "exploratory": {Matches, "4 of 4"}, "trajectory": {Reproduces, "20 of 20"}, "robustness": {Matches, "9 of 9"},
		"expansion": {Artefact, "**artefact"}, "circle": {Fails, "**does not reproduce**: the grid gives 0,"}, "entropy": {Matches, "the grid gives 9.2"},
		"degree": {Artefact, "**artefact"}, "random-labels": {Unjudged, "own figures it fails at depths 4, 5 and 6"},
	}
	report := &Report{Dir: t.TempDir(), Settings: quick, Chosen: must(Select())}
	for _, e := range report.Chosen {
		s := perform(t, e.Name, quick)
		if w := want[e.Name]; s.Count(w.verdict) == 0 || !strings.Contains(s.Findings[0], w.headline) {
			t.Errorf("%s: want %q and %q, got %d of them and %q", e.Name, w.verdict, w.headline, s.Count(w.verdict), s.Findings[0])
		}
		for _, c := range s.Comparisons {
			if c.is(Differs) || c.is(Fails) && e.Name != "circle" {
				t.Errorf("%s: %s, %s: %v %s", e.Name, c.Case, c.Quantity, c.Measured, c.Verdict())
			}
		}
		if err := report.Add(s); err != nil {
			t.Fatal(err)
		}
	}
	text := string(must(os.ReadFile(filepath.Join(report.Dir, ReportName))))
	if fault := regexp.MustCompile(`.*(NaN|%!|unfinished).*`).FindString(text); fault != "" {
		t.Errorf("the report says: %s", fault)
	}
	linked := []string{ReportName}
	for _, link := range regexp.MustCompile(`\]\(([^#)]+)\)`).FindAllStringSubmatch(text, -1) {
		linked = append(linked, link[1])
	}
	slices.Sort(linked)
	var written []string
	for _, entry := range must(os.ReadDir(report.Dir)) {
		written = append(written, entry.Name())
	}
	if !slices.Equal(linked, written) {
		t.Errorf("the report links %v, and the folder holds %v", linked, written)
	}
}

func TestAWrongFigureFailsInTheReportAndItsTable(t *testing.T) {
	if testing.Short() {
		t.Skip("measures a thousand networks")
	}
	first := &surfaceFigures[0]
	defer func(limit string) { first.limit = limit }(first.limit)
	first.limit = "86.681"
	report := &Report{Dir: t.TempDir(), Settings: quick, Chosen: must(Select("degree", "Surface"))}
	if err := report.Add(perform(t, "surface", quick)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"18 of 21", "**This run is unfinished**: it lacks degree.", "reproduce surface degree --quick"} {
		if !strings.Contains(report.markdown(), want) {
			t.Errorf("the report lacks %q", want)
		}
	}
	rows := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(filepath.Join(report.Dir, "surface.csv")))))).ReadAll())
	cell := func(column string) string { return rows[1][slices.Index(rows[0], column)] }
	if !strings.HasPrefix(cell("measured"), "76.68") || cell("uncertainty") != "0" || cell("published") != "86.681" || cell("verdict") != string(Fails) {
		t.Errorf("got %v under %v", rows[1], rows[0])
	}
}

func TestResultsFollowTheSeedAndNotTheThreads(t *testing.T) {
	if testing.Short() {
		t.Skip("samples half a million points")
	}
	tables := func(seed uint64, threads int) string {
		s := quick
		s.Seed, s.Threads = seed, threads
		return perform(t, "degree", s).sheets()[0].markdown()
	}
	if one := tables(2, 1); one != tables(2, 3) || one == tables(3, 1) {
		t.Errorf("seed 2 on one thread gives\n%s", one)
	}
}

func TestEveryExperimentStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, e := range experiments {
		if _, err := e.Run(ctx, Settings{MaxCells: FullMaxCells}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", e.Name, err)
		}
	}
}
