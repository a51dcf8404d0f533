package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/replay/sweep"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/page"
	"github.com/warpsim/warpsim/tools/internal/progress"
	"github.com/warpsim/warpsim/tools/internal/sweeptext"
)

const sweepExamples = `warpsim sweep app.trace --vary l2.size=1MiB..64MiB:x2 --metrics dram__bytes_read --html l2.html
warpsim sweep a.trace b.trace --vary sm.count=66,132 --vary dram.channels=40..120:40 --csv out.csv
warpsim sweep app.trace --vary gpu=h100,h200 --baseline h100
warpsim sweep app.trace --vary tensor.rate=512..4096:x2 --vary dram.channels=20,80 --cost dram.bandwidth
warpsim sweep study.toml --slurm --sbatch=--partition=short

warpsim trace records a trace, and warpsim gpus h100 lists the keys. Finished points are kept, so a sweep that is
run again, or with more values, replays only what is new. A study file has the flags' names as its keys:

  traces = ["a.trace", "b.trace"]
  random = 50
  [vary]
  sm.count = "66..132:2"
  l2.size = ["25MiB", "50MiB"]`

func sweepCommand() *cli.Command {
	return &cli.Command{
		Name: "sweep", Usage: "replay traces on a grid of GPUs, and compare", ArgsUsage: "TRACE... | STUDY.toml",
		Description: sweepExamples,
		Flags: slices.Concat(studyFlags(), []cli.Flag{
			&cli.StringFlag{Name: "csv", Usage: "write a row for each point, trace and launch to `FILE` (- for the screen)"},
			&cli.StringFlag{Name: "jsonl", Usage: "write the same rows to `FILE` as JSON Lines"},
			htmlFlag(),
			switchFlag("json", "print the summary as JSON"),
			jobsFlag(),
		}, clusterFlags()),
		Action: runSweep,
	}
}

func runSweep(c *cli.Context) (err error) {
	study, inputs, err := readStudy(c)
	if err != nil {
		return err
	}
	rows := sweeptext.Rows{}
	if rows.Metrics, err = selectMetrics(study.Metrics); err != nil {
		return err
	}
	if rows.Shard, err = readShard(c); err != nil {
		return err
	}
	if err := checkOutputs(c, inputs, "csv", "jsonl", "html"); err != nil {
		return err
	}
	store, err := storeFolder(c)
	if err != nil {
		return err
	}
	if rows.Plan, err = sweep.NewPlan(*study, store); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, rows.Plan.Close()) }()
	printNotes(c, planNotes(rows.Plan))
	ctx, stop := interruptible(c.Context)
	defer stop()
	if c.Bool("slurm") {
		err = runOnSlurm(ctx, c, study, rows.Plan, store)
	} else {
		err = runHere(ctx, c, rows)
	}
	if errors.Is(err, context.Canceled) && store != "" {
		return errors.New("interrupted; finished points are kept, and the same command goes on from there")
	}
	if err != nil {
		return err
	}
	return writeSweep(c, study, rows)
}

// planNotes tells, before anything runs, what is rounded and what is impossible.
func planNotes(plan *sweep.Plan) (notes []string) {
	const most = 8
	var impossible []*sweep.Point
	for _, point := range plan.Points {
		if point.Problem != "" {
			impossible = append(impossible, point)
		}
		for _, note := range point.Notes {
			if len(notes) <= most && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	if len(notes) > most {
		notes[most] = "more values are rounded; the notes column of --csv has them all"
	}
	if impossible != nil {
		notes = append(notes, fmt.Sprintf("%s cannot run; at %s, %s",
			english.Plural(len(impossible), "point", ""), impossible[0].Label, impossible[0].Problem))
	}
	return notes
}

func runHere(ctx context.Context, c *cli.Context, rows sweeptext.Rows) error {
	update, erase := progress.Start(c.App.ErrWriter, "sweeping")
	outcome, err := rows.Plan.Run(ctx, sweep.Options{Jobs: c.Int("jobs"), Shard: rows.Shard, Progress: update})
	erase()
	if outcome.Kept > 0 && err == nil {
		printNotes(c, []string{fmt.Sprintf("%s kept from earlier, %d new",
			english.Plural(outcome.Kept, "replay", ""), outcome.Ran)})
	}
	if outcome.Unsaved == nil {
		return err
	}
	unsaved := fmt.Errorf("results could not be kept for later (--store DIR moves them): %w", outcome.Unsaved)
	if c.IsSet("shard") && !c.IsSet("csv") && !c.IsSet("jsonl") { // the store is then the only output
		return cmp.Or(err, unsaved)
	}
	printNotes(c, []string{unsaved.Error()})
	return err
}

func writeSweep(c *cli.Context, study *sweep.Study, rows sweeptext.Rows) error {
	err := cmp.Or(writeOutput(c, "csv", rows.WriteCSV), writeOutput(c, "jsonl", rows.WriteJSONLines))
	if err != nil || c.IsSet("shard") {
		return err
	}
	var chosen []timing.Metric // rows have every metric by default, and the summary none
	if len(study.Metrics) > 0 {
		chosen = rows.Metrics
	}
	results, err := sweeptext.Collect(rows.Plan, chosen)
	if err != nil {
		return err
	}
	if err := writeOutput(c, "html", func(out io.Writer) error { return drawSweep(out, rows.Plan, results) }); err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, results)
	}
	return printUnlessTaken(c, func(out io.Writer) error { return sweeptext.WriteSummary(out, results) })
}

func drawSweep(out io.Writer, plan *sweep.Plan, results *sweeptext.Results) error {
	if results.Metrics == nil {
		usual, err := selectMetrics([]string{page.SweepMetrics})
		if err != nil {
			return err
		}
		if results, err = sweeptext.Collect(plan, usual); err != nil {
			return err
		}
	}
	return page.WriteSweep(out, results, planNotes(plan))
}
