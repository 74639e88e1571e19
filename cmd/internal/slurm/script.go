// Package slurm submits a job array through Slurm's own commands.
package slurm

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// logPattern names a log by its job and task.
const logPattern = "crease-%A_%a.log"

// Array is a job array whose tasks each run one shard of a command.
type Array struct {
	// Name identifies the run in the queue.
	Name string
	// Command is the program and its arguments; --shard and --threads are added.
	Command []string
	// Shards is how many there are, and Tasks lists, rising, those to run.
	Shards int
	Tasks  []int
	// Options are sbatch's, as in "--time=2:00:00".
	Options []string
}

// Script writes the batch script. Nothing in the command or the options is
// expanded by the shell, or can start a line of its own.
func (a Array) Script() (string, error) {
	var script strings.Builder
	script.WriteString("#!/bin/sh\n")
	options := append([]string{"--nodes=1", "--ntasks=1", "--requeue", "--open-mode=append", "--output=" + logPattern}, a.Options...)
	for _, option := range append(options, "--job-name="+a.Name, "--array="+Ranges(a.Tasks)) {
		if err := CheckOption(option); err != nil {
			return "", err
		}
		script.WriteString("#SBATCH " + directive(option) + "\n")
	}
	script.WriteString("\n# With exec, Slurm's SIGTERM reaches crease, which saves before it ends.\nexec")
	for _, word := range a.Command {
		script.WriteString(" " + Quote(word))
	}
	fmt.Fprintf(&script, " --shard \"$SLURM_ARRAY_TASK_ID/%d\" --threads \"${SLURM_CPUS_ON_NODE:-1}\"\n", a.Shards)
	return script.String(), nil
}

// CheckOption reports an option that cannot be passed on.
func CheckOption(option string) error {
	switch name, _, _ := strings.Cut(option, "="); {
	case !strings.HasPrefix(name, "--") || strings.Contains(name, " ") || strings.ContainsFunc(option, unicode.IsControl):
		return fmt.Errorf("%q is not one sbatch option; write it as --name=value, on one line", option)
	case name == "--wrap" || name == "--wait":
		return fmt.Errorf("sbatch's %s cannot be passed on; leave it out", name)
	}
	return nil
}

func plain(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_=+/.,:@%", r)
	})
}

// Quote makes a word text to the shell.
func Quote(word string) string {
	if plain(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// directive quotes an option as sbatch reads its #SBATCH lines.
func directive(option string) string {
	name, value, _ := strings.Cut(option, "=")
	if value == "" || plain(value) {
		return option
	}
	return name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`
}

// Ranges writes rising numbers as Slurm does, as in 0-3,7.
func Ranges(numbers []int) string {
	var items []string
	for first := 0; first < len(numbers); {
		last := first
		for last+1 < len(numbers) && numbers[last+1] == numbers[last]+1 {
			last++
		}
		item := strconv.Itoa(numbers[first])
		if last > first {
			item += "-" + strconv.Itoa(numbers[last])
		}
		items, first = append(items, item), last+1
	}
	return strings.Join(items, ",")
}
