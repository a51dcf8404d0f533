package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/replay/sweep"
	"github.com/warpsim/warpsim/tools/internal/slurm"
)

func clusterFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name: "store", Usage: "keep finished points in `DIR`, or nowhere if that is none",
			EnvVars: []string{"WARPSIM_STORE"}, DefaultText: "warpsim/sweeps in your cache folder",
		},
		&cli.StringFlag{
			Name: "shard", Usage: "replay only share `I/N` of the study; the same command without it merges the shares",
		},
		switchFlag("slurm", "run as a Slurm job array, with --jobs cores for each task"),
		&cli.StringSliceFlag{Name: "sbatch", Usage: "pass an `OPTION` to sbatch, as in --sbatch=--time=30"},
		&cli.IntFlag{Name: "tasks", Value: 100, Usage: "split the array into at most `N` tasks"},
		&cli.IntFlag{Name: "retries", Value: 2, Usage: "submit failed tasks again up to `N` times"},
	}
}

// storeFolder returns "" if results are not to be kept.
func storeFolder(c *cli.Context) (string, error) {
	folder := c.String("store")
	if folder == "none" {
		if c.Bool("slurm") {
			return "", errors.New("--slurm needs a store, through which tasks return their results")
		}
		return "", nil
	}
	if folder == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w: give --store DIR or --store none", err)
		}
		folder = filepath.Join(cache, "warpsim", "sweeps")
	}
	return folder, nil
}

// readShard also checks the other flags of clusters.
func readShard(c *cli.Context) (sweep.Shard, error) {
	for _, flag := range []string{"sbatch", "tasks", "retries"} {
		if c.IsSet(flag) && !c.Bool("slurm") {
			return sweep.Shard{}, fmt.Errorf("--%s has no effect without --slurm", flag)
		}
	}
	if c.Int("tasks") < 1 || c.Int("retries") < 0 {
		return sweep.Shard{}, errors.New("--tasks must be 1 or more, and --retries 0 or more")
	}
	if !c.IsSet("shard") {
		return sweep.Shard{}, nil
	}
	for _, flag := range []string{"slurm", "json", "html"} {
		if c.IsSet(flag) {
			return sweep.Shard{}, fmt.Errorf("--%s needs the whole study, and --shard is a part of it", flag)
		}
	}
	first, second, _ := strings.Cut(c.String("shard"), "/")
	index, indexErr := strconv.ParseUint(first, 10, 30)
	count, countErr := strconv.ParseUint(second, 10, 30)
	if indexErr != nil || countErr != nil || count == 0 || index > count {
		return sweep.Shard{}, fmt.Errorf("--shard is %q: it must be I/N, with I from 0 to N-1 or from 1 to N",
			c.String("shard"))
	}
	return sweep.Shard{Index: int(index % count), Count: int(count)}, nil // schedulers count from 0 or from 1
}

func runOnSlurm(ctx context.Context, c *cli.Context, study *sweep.Study, plan *sweep.Plan, store string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	array := slurm.Array{
		Program: program, Verb: c.Command.Name, Arguments: append([]string{"--store=" + store}, studyArguments(study)...),
		Missing: plan.Missing, Tasks: c.Int("tasks"), Retries: c.Int("retries"), Folder: filepath.Join(store, "slurm"),
		Flags:    append([]string{fmt.Sprint("--cpus-per-task=", max(c.Int("jobs"), 1))}, c.StringSlice("sbatch")...),
		Announce: func(message string) { printNotes(c, []string{message}) },
	}
	if err := array.Run(ctx); err != nil {
		return fmt.Errorf("--slurm: %w", err)
	}
	return nil
}
