//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// endless is more networks than any test waits for, so that a signal finds the
// run going however fast the machine is.
const endless = "1e12"

// sweepOf is the command line of the one plan that these tests run.
func sweepOf(networks any, more ...string) []string {
	return append([]string{"sweep", "--widths", "24,24", "--theory-samples", "2", "--networks", fmt.Sprint(networks)}, more...)
}

// child is a running program. TestMain has put crease on the PATH.
type child struct {
	*exec.Cmd
	stdout, stderr strings.Builder
}

func newChild(t *testing.T, program string, args ...string) *child {
	t.Helper()
	if testing.Short() {
		t.Skip("it starts other processes")
	}
	c := &child{Cmd: exec.CommandContext(t.Context(), program, args...)}
	c.Stdout, c.Stderr = &c.stdout, &c.stderr
	return c
}

func (c *child) start(t *testing.T) *child {
	t.Helper()
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	return c
}

// expect waits for the end, with this status (−1 for a kill) and these words on standard error.
func (c *child) expect(t *testing.T, status int, words string) {
	t.Helper()
	if err := c.Wait(); c.ProcessState.ExitCode() != status || !strings.Contains(c.stderr.String(), words) {
		t.Fatalf("%v: %v, %q; want status %d and %q", c.Args, err, c.stderr.String(), status, words)
	}
}

func (c *child) signal(t *testing.T, signal os.Signal) {
	t.Helper()
	if err := c.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

func (c *child) firstRow(t *testing.T, partial bool) sweepRowJSON {
	t.Helper()
	var document sweepJSON
	if err := json.Unmarshal([]byte(c.stdout.String()), &document); err != nil || document.Partial != partial {
		t.Fatalf("want partial %v; %v in:\n%s", partial, err, c.stdout.String())
	}
	return document.Results[0]
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// savedIn is what a folder holds, or nothing before it has a manifest.
func savedIn(t *testing.T, dir string) sweepRowJSON {
	t.Helper()
	if _, err := os.Stat(filepath.Join(dir, "manifest.json")); err != nil {
		return sweepRowJSON{}
	}
	return firstRow(t, "report", dir, "--theory-samples", "2")
}

// pastSaved is a number of networks that takes in all that an endless run has saved.
func pastSaved(t *testing.T, dir string) uint64 {
	t.Helper()
	missing := savedIn(t, dir).Missing
	return missing[len(missing)-1][0] + 1000
}

// checkAgainstOneRun compares a result with that of an uninterrupted run without a folder.
func checkAgainstOneRun(t *testing.T, networks uint64, results ...sweepRowJSON) {
	t.Helper()
	want := firstRow(t, sweepOf(networks)...)
	for _, got := range results {
		if got.Networks != networks || got.Digest != want.Digest || got.Kinks != want.Kinks {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	}
}

func TestSweepSurvivesTwentyKills(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(7, 20))
	var saved uint64
	for kill := range 20 {
		c := newChild(t, "crease", sweepOf(endless, "--out", dir, "--threads", fmt.Sprint(1+kill%2))...).start(t)
		if kill%5 == 3 {
			eventually(t, "more is saved", func() bool { return savedIn(t, dir).Networks > saved })
		}
		time.Sleep(time.Duration(random.IntN(130)) * time.Millisecond)
		c.signal(t, os.Kill)
		c.expect(t, -1, "")
		now := savedIn(t, dir).Networks
		if now < saved {
			t.Fatalf("kill %d left %d of %d saved networks", kill, now, saved)
		}
		saved = now
	}
	networks := pastSaved(t, dir)
	checkAgainstOneRun(t, networks, firstRow(t, sweepOf(networks, "--out", dir)...), savedIn(t, dir))
}

func TestSweepSavesAllOnSIGTERM(t *testing.T) {
	dir := t.TempDir()
	c := newChild(t, "crease", sweepOf(endless, "--out", dir, "--json")...).start(t)
	eventually(t, "something is saved", func() bool { return savedIn(t, dir).Networks > 0 })
	c.signal(t, syscall.SIGTERM)
	c.expect(t, exitInterrupted, "repeat the command to resume")
	if printed, saved := c.firstRow(t, true), savedIn(t, dir); printed.Digest != saved.Digest {
		t.Errorf("it printed %+v\nand saved %+v", printed, saved)
	}
}

func TestCtrlCGivesAPartialSweep(t *testing.T) {
	dir := t.TempDir()
	rows := filepath.Join(dir, "rows.csv")
	c := newChild(t, "crease", sweepOf(endless, "--rows", rows, "--json")...).start(t)
	eventually(t, "rows are written", func() bool {
		files, _ := os.ReadDir(dir)
		return slices.ContainsFunc(files, func(file os.DirEntry) bool { info, err := file.Info(); return err == nil && info.Size() > 0 })
	})
	for range 10 { // timeout(1) signals the process, and then its group
		c.signal(t, os.Interrupt)
		time.Sleep(100 * time.Microsecond)
	}
	c.expect(t, exitInterrupted, "interrupted, so the result is partial")
	got := c.firstRow(t, true)
	checkAgainstOneRun(t, got.Networks, got)
	if text, err := os.ReadFile(rows); err != nil || uint64(strings.Count(string(text), "\n")) != 1+got.Networks {
		t.Errorf("the rows are not those of %d networks: %v", got.Networks, err)
	}
}

func TestTwoProcessesOnOneShard(t *testing.T) {
	dir := t.TempDir()
	var twins []*child
	for range 2 {
		twins = append(twins, newChild(t, "crease", sweepOf(endless, "--out", dir, "--shard", "1/2", "--threads", "1")...).start(t))
	}
	eventually(t, "both have saved", func() bool {
		files, _ := filepath.Glob(filepath.Join(dir, "chunks", "*.tally"))
		return len(files) == 2
	})
	for _, c := range twins {
		c.signal(t, syscall.SIGTERM)
		c.expect(t, exitInterrupted, "partial")
	}
	networks := pastSaved(t, dir)
	checkAgainstOneRun(t, networks, firstRow(t, sweepOf(networks, "--out", dir)...), savedIn(t, dir))
}

// A limit on the size of files fails writes part-way, as a full disk does.
func TestSweepOnAFullDisk(t *testing.T) {
	for _, blocks := range []string{"0", "2"} { // full from the start, and at the first save
		dir := t.TempDir()
		c := newChild(t, "sh", append([]string{"-c", `ulimit -f ` + blocks + ` && exec crease "$@"`, "sh"}, sweepOf(2000, "--out", dir)...)...)
		before := firstRow(t, sweepOf(500, "--out", dir)...)
		c.start(t).expect(t, 1, "make it writable or make room, then repeat the command to resume")
		if after := savedIn(t, dir); after.Networks < before.Networks {
			t.Errorf("%d of %d saved networks are left", after.Networks, before.Networks)
		}
		checkAgainstOneRun(t, 2000, firstRow(t, sweepOf(2000, "--out", dir)...))
	}
}

func TestSweepInAReadOnlyFolder(t *testing.T) {
	base := t.TempDir()
	dir := filepath.Join(base, "run")
	c := newChild(t, "crease", sweepOf(2000, "--out", dir)...)
	firstRow(t, sweepOf(2000, "--out", dir, "--shard", "0/2")...)
	setMode := func(mode os.FileMode, paths ...string) {
		for _, path := range paths {
			if err := os.Chmod(path, mode); err != nil {
				t.Fatal(err)
			}
		}
	}
	if os.Getuid() == 0 { // root may write anywhere, so an ordinary user runs a copy of the program
		program, err := os.ReadFile(c.Path)
		if c.Path = filepath.Join(base, "crease"); err != nil || os.WriteFile(c.Path, program, 0o755) != nil {
			t.Fatal("cannot copy the program", err)
		}
		setMode(0o755, base, filepath.Dir(base))
		c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	setMode(0o555, dir, filepath.Join(dir, "chunks"))
	c.start(t).expect(t, 1, "cannot save in "+dir+": permission denied; make it writable")
	setMode(0o755, dir, filepath.Join(dir, "chunks"))
	checkAgainstOneRun(t, 2000, firstRow(t, sweepOf(2000, "--out", dir)...))
}

// awkwardName is a folder's name that a shell, or sbatch, would like to interpret.
const awkwardName = `it's a "run" $(touch made) 100%j; #1`

func TestBatchScriptKeepsTheFolderNameAsText(t *testing.T) {
	base := t.TempDir()
	dir := filepath.Join(base, awkwardName)
	for task := range 3 {
		c := newChild(t, "crease", sweepOf(900, "--out", dir, "--slurm", "3", "--print-script")...)
		c.start(t).expect(t, 0, "")
		if want := "#SBATCH --array=" + []string{"0-2", "1-2", "2"}[task] + "\n"; !strings.Contains(c.stdout.String(), want) {
			t.Errorf("%q is not in:\n%s", want, c.stdout.String())
		}
		shell := newChild(t, "sh", "-c", c.stdout.String())
		shell.Dir, shell.Env = base, append(os.Environ(), fmt.Sprint("SLURM_ARRAY_TASK_ID=", task))
		shell.start(t).expect(t, 0, "")
	}
	if files, err := os.ReadDir(base); err != nil || len(files) != 1 {
		t.Errorf("beside the run's folder there is %v, %v", files, err)
	}
	checkAgainstOneRun(t, 900, savedIn(t, dir))
}
