package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/progress"
	"github.com/warpsim/warpsim/tracefmt"
	"github.com/warpsim/warpsim/tracer"
)

// simulation is a command's replay, which can begin while a program is still adding to the trace.
type simulation struct {
	gpu     *timing.GPU
	options replay.Options
	session *replay.Session
	// update is nil until the end, as a bar would mix with the program's output.
	update func(done, total int64)
	// timedEvents says that the program has asked for the time between events.
	timedEvents bool
}

func newSimulation(c *cli.Context, gpu *timing.GPU) *simulation {
	s := &simulation{gpu: gpu, options: replayOptions(c)}
	garbage := newCollector()
	s.options.Progress = func(done, total int64) {
		garbage.tidy()
		if s.update != nil {
			s.update(done, total)
		}
	}
	return s
}

func (s *simulation) begin() (err error) {
	if s.session == nil {
		s.session, err = replay.NewSession(s.gpu, s.options)
	}
	return err
}

// choose leaves out the launches that a selection does not choose. It fails if that is all of them.
func (s *simulation) choose(selection tracer.Selection, trace *tracefmt.Reader) error {
	chosen := func(launch *tracefmt.Launch) bool { return selection.Chooses(launch.Number, launch.Kernel.Name) }
	s.options.Select = func(_ int, launch *tracefmt.Launch) bool { return chosen(launch) }
	if len(trace.Launches()) > 0 && !slices.ContainsFunc(trace.Launches(), chosen) {
		return errors.New("--kernel and --launches choose none of the trace's launches; warpsim info lists them")
	}
	return nil
}

// timer times the events of a program whose trace is being written to a file.
func (s *simulation) timer(file io.ReaderAt) tracer.Timer {
	trace := tracefmt.Follow(file)
	return func(ctx context.Context, size int64, from, to int) (float64, error) {
		s.timedEvents = true
		if err := errors.Join(trace.Extend(size), s.begin()); err != nil {
			return 0, err
		}
		var end float64
		start, err := s.session.Completed(ctx, trace, from)
		if err == nil {
			end, err = s.session.Completed(ctx, trace, to)
		}
		if err != nil { // if only the program was interrupted, its launches still get their report
			s.session = nil
		}
		return end - start, err
	}
}

// finish replays what is left of a whole trace, and keeps the launches to report on.
func (s *simulation) finish(ctx context.Context, c *cli.Context, trace *tracefmt.Reader) (*replay.Report, error) {
	shown, launches := c.Int("launch"), trace.Launches()
	if shown >= len(launches) {
		return nil, fmt.Errorf("--launch is %d, and the trace's last launch is %d", shown, len(launches)-1)
	} else if c.IsSet("launch") && s.options.Select != nil && !s.options.Select(shown, launches[shown]) {
		return nil, fmt.Errorf("--launch is %d, which --kernel and --launches leave out", shown)
	}
	if err := s.begin(); err != nil {
		return nil, err
	}
	var erase func()
	s.update, erase = progress.Start(c.App.ErrWriter, "replaying")
	outcome, err := s.session.Finish(ctx, trace)
	if erase(); err == nil && c.IsSet("launch") { // the launches before it still ran, for what they leave in the caches
		outcome.Launches = slices.DeleteFunc(outcome.Launches, func(l replay.Launch) bool { return l.Index != shown })
	}
	return outcome, err
}

// clockNotes say which of the times that a program prints are predictions.
func (s *simulation) clockNotes(trace *tracefmt.Reader) []string {
	if len(trace.Launches()) == 0 {
		return nil
	}
	notes := []string{"CUDA events measure simulated time, but any time that the program takes from a host clock " +
		"says nothing about the GPU"}
	isSkipped := func(o tracefmt.Operation) bool { return o.Kind == tracefmt.SkippedLaunch }
	if s.timedEvents && slices.ContainsFunc(trace.Operations(), isSkipped) {
		notes = append(notes, "launches that were not chosen took no time between the program's events")
	}
	return notes
}
