package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/progress"
	"github.com/warpsim/warpsim/tools/internal/validate"
	"github.com/warpsim/warpsim/tracefmt"
	"github.com/warpsim/warpsim/tracer"
)

// findCases returns those that can run, and notes what it leaves out.
func findCases(c *cli.Context, gpu *timing.GPU) ([]validate.Case, error) {
	name := gpu.Name
	if file := filepath.Base(c.String("gpu")); filepath.Ext(file) != "" {
		name = strings.TrimSuffix(file, filepath.Ext(file))
	}
	file := strings.TrimSuffix(cmp.Or(c.String("against"), name), ".json") + ".json"
	all, unmeasured, err := validate.Find(c.Args().Slice(), c.String("measured"), file)
	if err != nil {
		return nil, err
	}
	var cases []validate.Case
	for _, found := range all {
		if c.IsSet("bin") || found.LaunchFile() != "" {
			cases = append(cases, found)
		}
	}
	const unbuilt = "build each as DIR/<its folder's name>, and give --bin DIR"
	if cases == nil {
		return nil, errors.New("every case is a program: " + unbuilt)
	} else if programs := len(all) - len(cases); programs > 0 {
		printNotes(c, []string{fmt.Sprintf("leaving out %s: %s", english.Plural(programs, "program", ""), unbuilt)})
	}
	if unmeasured > 0 {
		printNotes(c, []string{fmt.Sprintf("leaving out %s with no launches in %s", english.Plural(unmeasured, "case", ""), file)})
	}
	return cases, nil
}

func scoreCases(c *cli.Context, cases []validate.Case, gpu *timing.GPU, metrics []timing.Metric) (scores []validate.Score) {
	printNotes(c, gpu.Notes())
	update, erase := progress.Start(c.App.ErrWriter, "validating")
	defer erase()
	for i := range cases {
		if outcome, err := simulateCase(c, &cases[i], gpu); err != nil {
			scores = append(scores, cases[i].Failure(err)...)
		} else {
			scores = append(scores, cases[i].Compare(outcome.Launches, metrics, c.Bool("per-launch"))...)
		}
		if update != nil {
			update(int64(i+1), int64(len(cases)))
		}
	}
	return scores
}

func simulateCase(c *cli.Context, measured *validate.Case, gpu *timing.GPU) (*replay.Report, error) {
	var recorded bytes.Buffer
	if err := traceCase(c, measured, gpu, &recorded); err != nil {
		return nil, err
	}
	trace, err := tracefmt.NewReader(bytes.NewReader(recorded.Bytes()), int64(recorded.Len()))
	if err != nil {
		return nil, err
	}
	return replay.Run(c.Context, trace, gpu, replay.Options{Jobs: c.Int("jobs"), Cold: !measured.Warm})
}

func traceCase(c *cli.Context, measured *validate.Case, gpu *timing.GPU, out io.Writer) error {
	options := functional.Options{Jobs: c.Int("jobs"), Stdout: io.Discard}
	if file := measured.LaunchFile(); file != "" {
		workload, err := tracer.Open(file, options)
		if err != nil {
			return err
		}
		return cmp.Or(workload.Trace(c.Context, out), workload.Close())
	}
	executable, err := filepath.Abs(filepath.Join(c.String("bin"), path.Base(measured.Name)))
	if err != nil {
		return err
	}
	program := &tracer.Program{
		Command: append([]string{executable}, measured.Arguments...), Stdout: io.Discard, Stderr: os.Stderr,
		GPU: programGPU{gpu}, Device: options,
	}
	exit, err := program.Trace(c.Context, out)
	if err == nil && exit.Status != 0 {
		return fmt.Errorf("%s ended with status %d", executable, exit.Status)
	}
	return err
}
