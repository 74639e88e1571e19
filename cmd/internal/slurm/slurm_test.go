package slurm

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestScriptKeepsNamesAsText(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil || testing.Short() {
		t.Skip("it runs a shell")
	}
	names := []string{"a b", `it's "so"`, "$(echo no) `echo no` $HOME *", "two\n#SBATCH --lines", `back\slash`, ""}
	script, err := Array{Name: "n", Command: append([]string{"printf", "%s|"}, names...), Shards: 7, Tasks: []int{3}}.Script()
	if err != nil {
		t.Fatal(err)
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", script)
	shell.Env = append(shell.Environ(), "SLURM_ARRAY_TASK_ID=3", "SLURM_CPUS_ON_NODE=5")
	output, err := shell.Output()
	want := append(names, "--shard", "3/7", "--threads", "5", "")
	if got := strings.Split(string(output), "|"); err != nil || !slices.Equal(got, want) {
		t.Errorf("the task's arguments are %q, %v; want %q", got, err, want)
	}
}

func TestDirectives(t *testing.T) {
	array := Array{Name: "n", Command: []string{"true"}, Shards: 9, Tasks: []int{0, 1, 2, 5, 7, 8}, Options: []string{`--comment=a "b" #c`}}
	script, err := array.Script()
	for _, want := range []string{"#SBATCH --array=0-2,5,7-8\n", `#SBATCH --comment="a \"b\" #c"` + "\n"} {
		if err != nil || !strings.Contains(script, want) {
			t.Errorf("%q is not in %q, %v", want, script, err)
		}
	}
	for _, option := range []string{"--time=1\necho no", "qos=long", "--qos long", "--wrap=true"} {
		array.Options = []string{option}
		if _, err := array.Script(); err == nil {
			t.Errorf("%q is accepted", option)
		}
	}
}
