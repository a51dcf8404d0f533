package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/tools/internal/validate"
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
			metricsFlag(onlyMetrics),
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
