package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tracefmt"
)

// Plan is a checked study, and the store of its results. Its fields must not be changed.
type Plan struct {
	// Axes have their ranges written out, and each value as the GPU writes it.
	Axes   []Axis
	Points []*Point
	// Baseline is one of Points, or an extra point that has no rows.
	Baseline *Point

	study  Study
	gpus   map[string]*timing.GPU
	traces []*tracefmt.Reader
	cost   *cost
	store  *store
}

// NewPlan checks every point of a study and opens its traces. A value that its key can never have is an error; a point
// whose values contradict each other has a Problem. Results are kept in the folder, which any number of studies and
// processes may share, or in memory if it is "".
func NewPlan(study Study, folder string) (*Plan, error) {
	p := newPlan(study)
	err := p.placeAll()
	if err == nil {
		p.store, err = openStore(folder)
	}
	if err == nil {
		err = p.openTraces()
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func newPlan(study Study) *Plan {
	study.GPU = cmp.Or(study.GPU, "h100")
	return &Plan{study: study, gpus: map[string]*timing.GPU{}}
}

func (p *Plan) placeAll() error {
	for _, step := range []func() error{p.spanAxes, p.placePoints, p.placeBaseline, p.parseCost} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// Close closes the traces.
func (p *Plan) Close() (err error) {
	for _, trace := range p.traces {
		err = cmp.Or(err, trace.Close())
	}
	return err
}

// Traces returns the paths of the traces.
func (p *Plan) Traces() []string { return p.study.Traces }

func (p *Plan) spanAxes() error {
	if len(p.study.Vary) == 0 {
		return errors.New("the study varies nothing: give a key and its values, as in l2.size=1MiB,4MiB")
	}
	base, err := p.configure(nil)
	if err != nil {
		return err
	}
	named := slices.Clone(p.study.Vary)
	for _, setting := range p.study.Set {
		key, _ := splitChange(setting)
		named = append(named, Axis{Key: key})
	}
	if err := distinct(named); err != nil {
		return err
	}
	p.Axes = slices.Clone(p.study.Vary)
	for _, step := range []func(Axis, *timing.GPU) (Axis, error){Axis.expand, Axis.canonical} {
		for i := range p.Axes {
			if p.Axes[i], err = step(p.Axes[i], base); err != nil {
				return err
			}
		}
		if err := checkSize(p.Axes, p.study.Random); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) placePoints() error {
	var chosen [][]string
	if sample := p.study.Random; sample > 0 && float64(sample) < gridSize(p.Axes) {
		chosen = draw(p.Axes, sample, p.study.Seed)
	} else {
		chosen = grid(p.Axes)
	}
	for _, values := range chosen {
		var changes []Axis
		for i, axis := range p.Axes {
			changes = append(changes, Axis{axis.Key, values[i : i+1]})
		}
		point, err := p.newPoint(changes)
		if err != nil {
			return err
		}
		point.Values, p.Points = values, append(p.Points, point)
	}
	if !slices.ContainsFunc(p.Points, isPossible) {
		return fmt.Errorf("no point can run; at %s, %s", p.Points[0].Label, p.Points[0].Problem)
	}
	return nil
}

func isPossible(point *Point) bool { return point.Problem == "" }

func (p *Plan) placeBaseline() error {
	var changes []Axis
	for _, change := range splitBaseline(p.study.Baseline) {
		key, value := splitChange(change)
		changes = append(changes, Axis{key, []string{value}})
	}
	baseline, err := p.newPoint(changes)
	if err = cmp.Or(err, distinct(changes)); err != nil {
		if example := p.Points[0].Label; !strings.Contains(p.study.Baseline, "=") {
			err = fmt.Errorf("%w; a point is written as in %s", err, example)
		}
		return fmt.Errorf("baseline: %w", err)
	}
	at := slices.IndexFunc(p.Points, func(point *Point) bool { return point.digest == baseline.digest })
	switch {
	case changes != nil && !isPossible(baseline):
		return fmt.Errorf("baseline: %s", baseline.Problem)
	case at >= 0 && isPossible(baseline):
		baseline = p.Points[at]
	case changes == nil:
		baseline = p.Points[slices.IndexFunc(p.Points, isPossible)]
	}
	p.Baseline = baseline
	return nil
}

func (p *Plan) openTraces() error {
	if len(p.study.Traces) == 0 {
		return errors.New("the study has no trace")
	}
	for i, path := range p.study.Traces {
		if slices.Contains(p.study.Traces[:i], path) {
			return fmt.Errorf("the trace %s is given twice", path)
		}
		trace, err := tracefmt.Open(path)
		if err != nil {
			return err
		}
		if p.traces = append(p.traces, trace); len(trace.Launches()) == 0 {
			return fmt.Errorf("%s has no launch", path)
		}
	}
	return nil
}
