package slurm

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Polling starts quickly, for short jobs, and slows down to spare the controller.
const (
	firstPoll   = 250 * time.Millisecond
	slowestPoll = time.Minute
	// patience is how many polls in a row may fail, as they do while a controller restarts.
	patience = 5
)

// Submit hands the array to sbatch, and returns the job's number. The tasks
// run in dir, which receives their logs.
func (a Array) Submit(ctx context.Context, dir string) (string, error) {
	script, err := a.Script()
	if err != nil {
		return "", err
	}
	// These go before SBATCH_JOB_NAME and SBATCH_ARRAY_INX, which the script's do not.
	args := []string{"--parsable", "--chdir=" + dir, "--job-name=" + a.Name, "--array=" + Ranges(a.Tasks)}
	// Slurm reads the whole path of a log as a pattern, the working folder included.
	switch {
	case strings.Contains(dir, `\`): // a backslash turns % off, so the tasks share one log
		args = append(args, "--output="+strings.ReplaceAll(dir, `\`, `\\`)+"/crease.log")
	case strings.Contains(dir, "%"):
		args = append(args, "--output="+strings.ReplaceAll(dir, "%", "%%")+"/"+logPattern)
	}
	output, err := call(ctx, script, "sbatch", args...)
	if err != nil {
		return "", err
	}
	// Sites may print a notice first; the last line is "job" or "job;cluster".
	output = strings.TrimSpace(output)
	job, _, _ := strings.Cut(output[strings.LastIndexByte(output, '\n')+1:], ";")
	return job, nil
}

// Queued lists the tasks, under the array's name, that are waiting or running.
func (a Array) Queued(ctx context.Context) ([]int, error) {
	output, err := call(ctx, "", "squeue", "--noheader", "--array", "--all", "--name="+a.Name, "--format=%K")
	var tasks []int
	for field := range strings.FieldsSeq(output) {
		if task, err := strconv.Atoi(field); err == nil {
			tasks = append(tasks, task)
		}
	}
	return tasks, err
}

// Wait returns once no task is queued. It tells left how many are, at each poll.
func (a Array) Wait(ctx context.Context, left func(tasks int)) error {
	for pause, failures := firstPoll, 0; ; pause = min(pause+pause/8, slowestPoll) {
		tasks, err := a.Queued(ctx)
		switch {
		case err == nil && len(tasks) == 0:
			return nil
		case err == nil:
			failures = 0
			left(len(tasks))
		case failures == patience:
			return err
		default:
			failures++
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

func call(ctx context.Context, input, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.Stdin = strings.NewReader(input)
	// A user's defaults for squeue, such as SQUEUE_STATES, would hide tasks or show ended ones.
	command.Env = slices.DeleteFunc(command.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "SQUEUE_") })
	output, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && ctx.Err() == nil {
		return "", fmt.Errorf("%s failed (%s); check the Slurm options, and the cluster's state and limits", program, strings.TrimSpace(string(exit.Stderr)))
	}
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%s is not on the PATH; run this on a cluster's login node, or see the script with --print-script", program)
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return string(output), err
}
