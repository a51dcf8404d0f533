package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"strconv"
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

const validateExamples = `warpsim validate tools/corpus/kernels --max-error 10% --plot errors.svg
warpsim validate kernels --gpu mine.toml --measured results

A case is a folder with a check.json and a launch.json. Its measurements are in GPU.json, so h100.json or mine.json,
which tools/corpus/measure.py writes on a real GPU.`

func validateCommand() *cli.Command {
	return &cli.Command{
		Name: "validate", Usage: "compare simulated cycles and counters with a real GPU's", ArgsUsage: "DIR...",
		Description: validateExamples,
		Flags: []cli.Flag{
			gpuFlag(), setFlag(),
			&cli.StringFlag{
				Name: "against", Usage: "read measurements from each case's `NAME`.json", DefaultText: "the name in --gpu",
			},
			&cli.StringFlag{Name: "measured", Usage: "find them below the `DIR` that measure.py had as --out"},
			&cli.StringFlag{Name: "bin", Usage: "run the cases that are programs too, each built as `DIR`/<its name>"},
			switchFlag("per-launch", "judge each launch, not each case"),
			metricsFlag(),
			switchFlag("all", "list every counter of every case"),
			&cli.StringFlag{Name: "max-error", Usage: "exit 1 if the mean cycle error is over `PERCENT`"},
			&cli.StringFlag{Name: "max-worst", Usage: "exit 1 if any cycle error is over `PERCENT`"},
			&cli.StringFlag{Name: "plot", Usage: "draw predicted against measured cycles in `FILE`, as SVG"},
			switchFlag("json", "print every error as JSON"),
			jobsFlag(),
		},
		Action: runValidate,
	}
}

func runValidate(c *cli.Context) error {
	if !c.Args().Present() {
		return errors.New("validate takes folders of measured cases; see warpsim validate --help")
	}
	maxMean, meanErr := percentOf(c, "max-error")
	maxWorst, worstErr := percentOf(c, "max-worst")
	metrics, metricsErr := selectMetrics(c.StringSlice("metrics"))
	gpu, gpuErr := loadGPU(c.String("gpu"), c.StringSlice("set"))
	if err := cmp.Or(meanErr, worstErr, metricsErr, gpuErr, checkOutputs(c, []string{c.String("gpu")}, "plot")); err != nil {
		return err
	}
	cases, err := findCases(c, gpu)
	if err != nil {
		return err
	}
	report := validate.Summarize(gpu.Name, scoreCases(c, cases, gpu, metrics), metrics)
	if c.Bool("json") {
		err = printJSON(c, report)
	} else {
		everyCounter := c.Bool("all") || c.IsSet("metrics") || len(report.Cases) == 1
		err = printUnlessTaken(c, func(out io.Writer) error { return report.WriteText(out, everyCounter) })
	}
	switch err = cmp.Or(err, writeOutput(c, "plot", report.WritePlot)); {
	case err != nil:
		return err
	case report.Failed > 0:
		return fmt.Errorf("%s failed", english.Plural(report.Failed, "case", ""))
	case 100*report.Cycles.Mean > maxMean:
		return fmt.Errorf("the mean cycle error is %.2f%%, over the limit of %g%%", 100*report.Cycles.Mean, maxMean)
	case 100*report.Cycles.Worst > maxWorst:
		return fmt.Errorf("the cycle error of %s is %.2f%%, over the limit of %g%%",
			report.Cycles.WorstCase, 100*report.Cycles.Worst, maxWorst)
	}
	return nil
}

// percentOf reads a flag such as 5 or 5%, and returns infinity if it is not set.
func percentOf(c *cli.Context, flag string) (float64, error) {
	if !c.IsSet(flag) {
		return math.Inf(1), nil
	}
	limit, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(c.String(flag), "%")), 64)
	if err != nil || math.IsNaN(limit) || math.IsInf(limit, 0) {
		return 0, fmt.Errorf("--%s is %q: expected a percentage, such as 5%%", flag, c.String(flag))
	}
	return limit, nil
}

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
