package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

const repository = "../.."

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"crease": main}) }

// TestScripts runs testdata/script. A script finds the repository at $REPO.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			repo, err := filepath.Abs(repository)
			env.Setenv("REPO", repo)
			return err
		},
	})
}

// invoke runs a command line in this process.
func invoke(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errs strings.Builder
	status = run(t.Context(), args, &out, &errs)
	return out.String(), errs.String(), status
}

// invokeJSON runs a command line that must succeed, and decodes its --json document.
func invokeJSON(t *testing.T, document any, args ...string) {
	t.Helper()
	stdout, stderr, status := invoke(t, append(args, "--json")...)
	if status != 0 {
		t.Fatalf("crease %s: status %d: %s", strings.Join(args, " "), status, stderr)
	}
	if err := json.Unmarshal([]byte(stdout), document); err != nil {
		t.Fatalf("crease %s: %v in:\n%s", strings.Join(args, " "), err, stdout)
	}
}
