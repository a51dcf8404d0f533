package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/replay/sweep"
)

func studyFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{
			Name: "vary", Usage: "give a key, or gpu, each of `KEY=A,B,C`; a range is A..B, A..B:STEP or A..B:xFACTOR",
		},
		gpuFlag(), setFlag(), coldFlag(),
		countFlag("random", "replay `N` random points of the grid", "all", 1e9),
		&cli.Uint64Flag{Name: "seed", Usage: "draw the sample with seed `N`"},
		&cli.StringFlag{
			Name: "baseline", Usage: "give speed-ups over this `POINT`, as in h200 or sm.count=66,l2.size=6MiB",
			DefaultText: "the unchanged GPU if it is a point, or else the first",
		},
		&cli.StringFlag{
			Name: "cost", Usage: "find the Pareto front over a `FORMULA`, as in 'sm.count + 2*l2.size/1MiB'",
		},
		metricsFlag("show these `NAMES` or patterns, and keep only them in rows, as in 'dram__*,*hit_rate*'"),
	}
}

// readStudy returns the study that the arguments and flags describe, and the files that it reads.
func readStudy(c *cli.Context) (study *sweep.Study, inputs []string, err error) {
	isStudy := func(path string) bool { return strings.EqualFold(filepath.Ext(path), ".toml") }
	names, study := c.Args().Slice(), &sweep.Study{}
	traces := slices.DeleteFunc(slices.Clone(names), isStudy)
	if at := slices.IndexFunc(names, isStudy); len(names) > len(traces)+1 {
		return nil, nil, errors.New("sweep takes one study file; to compare GPU files, use --vary gpu=A.toml,B.toml")
	} else if at >= 0 {
		if study, err = sweep.ReadStudy(names[at]); err != nil {
			return nil, nil, err
		}
	}
	for _, trace := range traces {
		if _, err := os.Stat(trace); err != nil && strings.ContainsAny(trace, "=,") {
			return nil, nil, fmt.Errorf("%w; each key needs its own --vary, with no spaces in its list", err)
		}
	}
	if len(traces) > 0 {
		study.Traces = traces
	}
	if err := applyStudyFlags(c, study); err != nil {
		return nil, nil, err
	}
	if len(study.Traces) == 0 || len(study.Vary) == 0 {
		return nil, nil, errors.New("sweep needs a trace and something to vary, as in " +
			"warpsim sweep app.trace --vary l2.size=1MiB,4MiB; see warpsim sweep --help")
	}
	inputs = slices.Concat(names, study.Traces, []string{study.GPU})
	for _, axis := range study.Vary {
		if axis.Key != sweep.GPUKey {
			continue
		}
		inputs = append(inputs, axis.Values...)
		if base := cmp.Or(c.String("gpu"), defaultGPU); base != defaultGPU && study.Baseline == "" && !slices.Contains(axis.Values, base) {
			printNotes(c, []string{fmt.Sprintf("--gpu %s is no point, as gpu is varied; --baseline %[1]s compares with it", base)})
		}
	}
	return study, inputs, nil
}

// applyStudyFlags lets a flag replace what a study file says of the same thing.
func applyStudyFlags(c *cli.Context, study *sweep.Study) error {
	var varied []sweep.Axis
	for _, text := range c.StringSlice("vary") {
		axis, err := sweep.ParseAxis(text)
		if err != nil {
			return fmt.Errorf("--vary: %w", err)
		}
		varied = append(varied, axis)
	}
	keyOf := func(setting string) string {
		key, _, _ := strings.Cut(setting, "=")
		return strings.TrimSpace(key)
	}
	for _, setting := range slices.Concat(c.StringSlice("set"), c.StringSlice("vary")) {
		study.Vary = slices.DeleteFunc(study.Vary, func(axis sweep.Axis) bool { return axis.Key == keyOf(setting) })
		study.Set = slices.DeleteFunc(study.Set, func(other string) bool { return keyOf(other) == keyOf(setting) })
	}
	study.Vary, study.Set = append(study.Vary, varied...), append(study.Set, c.StringSlice("set")...)
	override(c, "gpu", c.String, &study.GPU)
	override(c, "cold", c.Bool, &study.Cold)
	override(c, "random", func(flag string) int { return int(c.Float64(flag)) }, &study.Random)
	override(c, "seed", c.Uint64, &study.Seed)
	override(c, "baseline", c.String, &study.Baseline)
	override(c, "cost", c.String, &study.Cost)
	override(c, "metrics", c.StringSlice, &study.Metrics)
	if c.IsSet("seed") && study.Random == 0 {
		return errors.New("--seed has no effect without --random N")
	}
	return nil
}

func override[T any](c *cli.Context, flag string, value func(string) T, field *T) {
	if c.IsSet(flag) {
		*field = value(flag)
	}
}

// studyArguments returns a command line that makes the same replays as a study, even if its file is edited meanwhile.
func studyArguments(study *sweep.Study) []string {
	arguments := []string{
		"--gpu=" + study.GPU, "--baseline=" + study.Baseline, fmt.Sprint("--cold=", study.Cold),
	}
	if study.Random > 0 {
		arguments = append(arguments, fmt.Sprint("--random=", study.Random), fmt.Sprint("--seed=", study.Seed))
	}
	for _, setting := range study.Set {
		arguments = append(arguments, "--set="+setting)
	}
	for _, axis := range study.Vary {
		arguments = append(arguments, "--vary="+axis.String())
	}
	return slices.Concat(arguments, []string{"--"}, study.Traces)
}
