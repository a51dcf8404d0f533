// Package slurm runs the shards of some work as a Slurm job array, and submits again those that fail.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// Array is work in shards. The program and its files must have the same paths on every node.
type Array struct {
	// Program runs one shard when it is given Verb, --shard I/N, --jobs N and Arguments, in the present folder.
	Program, Verb string
	Arguments     []string
	// Missing returns the numbers of the pieces of work that are not done. Piece p is in shard p modulo N.
	Missing func() []int
	// Tasks is the most tasks to submit, and Retries how many times to submit failed ones again.
	Tasks, Retries int
	// Flags go to sbatch.
	Flags []string
	// Folder gets a folder for the script and the tasks' logs, which stays if the work fails.
	Folder string
	// Announce is told of each submission.
	Announce func(string)
}

// Run returns when nothing is missing.
func (a *Array) Run(ctx context.Context) error {
	missing := a.Missing()
	if len(missing) == 0 {
		return nil
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return fmt.Errorf("%w; --shard I/N serves other schedulers", err)
	}
	count := min(a.Tasks, slices.Max(missing)+1)
	folder, err := a.prepare(count)
	if err != nil {
		return err
	}
	for attempt := 0; len(missing) > 0; attempt++ {
		shards := shardsOf(missing, count)
		tasks := english.Plural(len(shards), "task", "")
		switch {
		case attempt > a.Retries:
			return fmt.Errorf("%s failed %s; finished points are kept, and the logs are in %s%s",
				tasks, english.Plural(attempt, "time", ""), folder, lastWords(folder, shards[0]))
		case attempt == 0:
			a.Announce(fmt.Sprintf("submitting %s to Slurm, with logs in %s", tasks, folder))
		default:
			a.Announce(fmt.Sprintf("%s failed; submitting again", tasks))
		}
		if err := a.submit(ctx, folder, shards); err != nil {
			return errors.Join(err, os.RemoveAll(folder))
		}
		missing = a.Missing()
	}
	return os.RemoveAll(folder)
}

func (a *Array) prepare(count int) (folder string, err error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	if folder, err = filepath.Abs(a.Folder); err != nil {
		return "", err
	} else if strings.Contains(folder, `\`) {
		return "", fmt.Errorf("logs cannot go to %s, as Slurm drops a path's backslashes: give another --store", folder)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	if folder, err = os.MkdirTemp(folder, "warpsim-"); err != nil {
		return "", err
	}
	return folder, os.WriteFile(filepath.Join(folder, "job.sh"), []byte(a.script(here, count)), 0o666)
}

func (a *Array) script(here string, count int) string {
	return fmt.Sprintf("#!/bin/sh\ncd %s || exit\n"+
		`exec %s --shard "$SLURM_ARRAY_TASK_ID/%d" --jobs "${SLURM_CPUS_PER_TASK:-1}" %s`+"\n",
		quote(here), quote(a.Program, a.Verb), count, quote(a.Arguments...))
}

// quote makes each word one word of a shell, whatever it holds.
func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

func shardsOf(pieces []int, count int) (shards []int) {
	for _, piece := range pieces {
		shards = append(shards, piece%count)
	}
	slices.Sort(shards)
	return slices.Compact(shards)
}

// submit waits for the array to end. It fails if Slurm refuses the array, and not if tasks fail.
func (a *Array) submit(ctx context.Context, folder string, shards []int) error {
	var indexes []string
	for _, shard := range shards {
		indexes = append(indexes, strconv.Itoa(shard))
	}
	name := filepath.Base(folder)
	sbatch := exec.CommandContext(ctx, "sbatch", slices.Concat(a.Flags, []string{
		"--wait", "--parsable", "--job-name=" + name, "--array=" + strings.Join(indexes, ","),
		"--output=" + strings.ReplaceAll(folder, "%", "%%") + "/task-%a.log", "job.sh",
	})...)
	var complaint strings.Builder
	sbatch.Dir, sbatch.Stderr = folder, &complaint
	job, err := sbatch.Output()
	if ctx.Err() != nil {
		if output, err := exec.Command("scancel", "--name="+name).CombinedOutput(); err != nil {
			return fmt.Errorf("interrupted, and the job named %s may still run: scancel: %v: %s", name, err, output)
		}
		return ctx.Err()
	}
	if err != nil && len(job) == 0 {
		return fmt.Errorf("the job was refused (%v): %s", err, strings.TrimSpace(complaint.String()))
	}
	return nil
}

func lastWords(folder string, shard int) string {
	log, _ := os.ReadFile(filepath.Join(folder, fmt.Sprintf("task-%d.log", shard))) // a task that never ran has none
	text := strings.TrimSpace(string(log))
	if text == "" {
		return ""
	}
	return fmt.Sprintf("; task %d ended with %q", shard, text[strings.LastIndexByte(text, '\n')+1:])
}
