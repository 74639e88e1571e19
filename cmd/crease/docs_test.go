package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedBlock  = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	inlineCode   = regexp.MustCompile("`[^`]*`")
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	link         = regexp.MustCompile(`\]\(([^):\s]+)[) ]`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// TestDocs runs each page's sh blocks in order, in a folder of its own, parses
// the commands in its console blocks, and follows its relative links.
func TestDocs(t *testing.T) {
	if testing.Short() {
		t.Skip("runs every command in the manual")
	}
	for _, page := range pages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			for _, target := range brokenLinks(t, page) {
				t.Errorf("the link to %s leads nowhere", target)
			}
			folder := readersFolder(t)
			for _, block := range fencedBlock.FindAllStringSubmatch(readText(t, page), -1) {
				switch language, text := block[1], block[2]; language {
				case "sh":
					runBlock(t, folder, text)
				case "console":
					parseBlock(t, text, "$ ")
				}
			}
		})
	}
}

func pages(t *testing.T) []string {
	t.Helper()
	top, _ := filepath.Glob(repository + "/*.md") // only a bad pattern is an error
	guides, _ := filepath.Glob(repository + "/docs/*.md")
	if len(guides) == 0 {
		t.Fatal("found no pages in docs")
	}
	return append(top, guides...)
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeText(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// readersFolder holds the files that the manual supposes its reader to have.
func readersFolder(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	for _, place := range []string{".", "docs/examples"} {
		if err := os.CopyFS(filepath.Join(folder, place), os.DirFS(filepath.Join(repository, "docs/examples"))); err != nil {
			t.Fatal(err)
		}
	}
	for name, source := range map[string]string{"model.onnx": "engine/model/testdata/moons.onnx", "wdbc.csv": "cmd/internal/wisconsin/wdbc.csv"} {
		writeText(t, filepath.Join(folder, name), readText(t, filepath.Join(repository, source)))
	}
	return folder
}

// runBlock finds crease on the PATH, where TestMain has put it.
func runBlock(t *testing.T, folder, script string) {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no shell to run sh blocks")
	}
	shell := exec.CommandContext(t.Context(), "sh", "-eux", "-c", script)
	var stderr strings.Builder
	shell.Dir, shell.Stderr = folder, &stderr
	// The shell sees only the last status of a pipeline, so a usage error earlier in one is found by parsing.
	parseBlock(t, script, "")
	if err := shell.Run(); err != nil {
		t.Errorf("%v:\n%s", err, &stderr)
	}
}

func parseBlock(t *testing.T, text, prompt string) {
	t.Helper()
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		if command, ok := strings.CutPrefix(strings.TrimSpace(line), prompt); ok {
			if _, err := parseLine(command); err != nil {
				t.Error(err)
			}
		}
	}
}

func brokenLinks(t *testing.T, page string) (broken []string) {
	t.Helper()
	prose := func(path string) string { return fencedBlock.ReplaceAllString(readText(t, path), "") }
	for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose(page), ""), -1) {
		file, anchor, _ := strings.Cut(match[1], "#")
		target := page
		if file != "" {
			target = filepath.Join(filepath.Dir(page), file)
		}
		isAnchor := func(h []string) bool {
			return anchor == strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")
		}
		if _, err := os.Stat(target); err != nil || anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(prose(target), -1), isAnchor) {
			broken = append(broken, match[1])
		}
	}
	return broken
}

func TestBrokenLinksAreFound(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.md")
	writeText(t, page, "# A `--flag`, too\n[a](#a---flag-too) [b](page.md) [c](https://example.org) `f[i](x)` [d](page.md#none) ![e](lost.png)\n")
	if got, want := brokenLinks(t, page), []string{"page.md#none", "lost.png"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
