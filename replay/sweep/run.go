package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/tracefmt"
)

// Shard is every Count-th replay of a plan, starting with number Index. The zero Shard is all of them.
type Shard struct{ Index, Count int }

// Options control a run.
type Options struct {
	// Jobs is the number of threads, or 0 for all cores.
	Jobs  int
	Shard Shard
	// Progress, if set, is told how many of the missing replays have ended.
	Progress func(done, total int64)
}

// Outcome says what a run did.
type Outcome struct {
	// Ran counts the replays that were made, and Kept those that the store already had.
	Ran, Kept int
	// Unsaved is why some results could not be written to the store's folder. The plan holds them until it is dropped.
	Unsaved error
}

// task is the replay of one trace at one point. number is its place in the plan, and index its point's.
type task struct {
	number, index, trace int
	point                *Point
}

// tasks includes those of impossible points, and last those of an extra baseline.
func (p *Plan) tasks(shard Shard) (tasks []task) {
	points := p.Points
	if !slices.Contains(points, p.Baseline) {
		points = append(slices.Clip(points), p.Baseline)
	}
	step := max(shard.Count, 1)
	for number := shard.Index; number >= 0 && number < len(points)*len(p.traces); number += step {
		index := number / len(p.traces)
		tasks = append(tasks, task{number, index, number % len(p.traces), points[index]})
	}
	return tasks
}

func (p *Plan) key(t task) string {
	digest := sha256.Sum256(fmt.Append(nil, p.traces[t.trace].Digest(), t.point.digest, p.study.Cold))
	return fmt.Sprintf("%x", digest[:16])
}

// result returns nil for a task that has yet to run.
func (p *Plan) result(t task) *result {
	if !isPossible(t.point) {
		return &result{Problem: t.point.Problem}
	}
	r := p.store.load(p.key(t))
	if r != nil && r.Problem == "" && len(r.Launches) != len(p.traces[t.trace].Launches()) {
		return nil
	}
	return r
}

// Missing returns the numbers of the replays that the store lacks. Replay n is in Shard{n % count, count}.
func (p *Plan) Missing() (numbers []int) {
	for _, t := range p.tasks(Shard{}) {
		if p.result(t) == nil {
			numbers = append(numbers, t.number)
		}
	}
	return numbers
}

// Run makes the replays that the store lacks, several at a time. What has ended is kept, whatever happens next.
func (p *Plan) Run(ctx context.Context, options Options) (outcome Outcome, err error) {
	var missing []task
	queued := map[string]bool{} // two traces may have one content
	for _, t := range p.tasks(options.Shard) {
		if key := p.key(t); p.result(t) == nil && !queued[key] {
			missing, queued[key] = append(missing, t), true
		} else if isPossible(t.point) && !queued[key] {
			outcome.Kept++
		}
	}
	jobs := cmp.Or(max(options.Jobs, 0), runtime.GOMAXPROCS(0))
	group, groupContext := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	var mutex sync.Mutex
	for _, t := range missing {
		if groupContext.Err() != nil {
			break
		}
		group.Go(func() error {
			r, err := p.replay(groupContext, t, max(jobs/len(missing), 1))
			if err != nil {
				return fmt.Errorf("%s: %w", p.study.Traces[t.trace], err)
			}
			unsaved, err := p.store.save(r)
			mutex.Lock()
			defer mutex.Unlock()
			outcome.Ran, outcome.Unsaved = outcome.Ran+1, cmp.Or(outcome.Unsaved, unsaved)
			if options.Progress != nil {
				options.Progress(int64(outcome.Ran), int64(len(missing)))
			}
			return err
		})
	}
	err = cmp.Or(group.Wait(), ctx.Err())
	return outcome, err
}

// replay fails only for reasons that are not the point's own.
func (p *Plan) replay(ctx context.Context, t task, jobs int) (*result, error) {
	gpu, err := p.configure(t.point.changes)
	if err != nil {
		return nil, err
	}
	report, err := replay.Run(ctx, p.traces[t.trace], gpu, replay.Options{Jobs: jobs, Cold: p.study.Cold})
	r := &result{Key: p.key(t)}
	if err != nil {
		_, unreadable := errors.AsType[*fs.PathError](err)
		if unreadable || errors.Is(err, tracefmt.ErrDamaged) || ctx.Err() != nil {
			return nil, err
		}
		r.Problem = err.Error()
		return r, nil
	}
	for _, launch := range report.Launches {
		r.Launches = append(r.Launches, launch.Metrics)
	}
	return r, nil
}

// Row is one launch of one trace at one point.
type Row struct {
	// Point indexes Plan.Points, and Launch the trace's launches.
	Point, Launch int
	Trace, Kernel string
	// Metrics is nil if the trace cannot run at this point, and Problem then says why.
	Metrics map[string]float64
	Problem string
}

// Rows reads a shard's rows from the store, by point, trace and launch. An error is the last thing yielded.
func (p *Plan) Rows(shard Shard) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for _, t := range p.tasks(shard) {
			if t.index == len(p.Points) {
				return
			}
			r, err := p.finished(t)
			if err != nil {
				yield(Row{}, err)
				return
			}
			for i, launch := range p.traces[t.trace].Launches() {
				row := Row{t.index, i, p.study.Traces[t.trace], launch.Kernel.Name, nil, r.Problem}
				if r.Problem == "" {
					row.Metrics = r.Launches[i]
				}
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

func (p *Plan) finished(t task) (*result, error) {
	if r := p.result(t); r != nil {
		return r, nil
	}
	return nil, fmt.Errorf("the store has no result for %s at %s", p.study.Traces[t.trace], t.point.Label)
}
