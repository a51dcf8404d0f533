package sweeptext

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/warpsim/warpsim/replay/sweep"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/table"
)

const (
	shownPoints   = 24
	shownColumns  = 6
	shownValues   = 6
	shownProblems = 5
)

// WriteSummary writes the points' speed-ups, each key's effect, the Pareto front, and why points cannot run.
func WriteSummary(out io.Writer, s *Results) error {
	rows := [][]string{{Headline(s)}, nil}
	rows = append(rows, pointRows(s)...)
	if len(s.Effects) > 1 {
		rows = append(rows, nil, []string{"each key's effect: its best value over its worst, and each value's mean speed-up"})
		for _, effect := range s.Effects {
			rows = append(rows, effectRow(effect))
		}
		if tooFewPoints(s) {
			rows = append(rows, []string{"Too few points ran to tell the keys' effects apart."})
		}
	}
	if s.Front != nil {
		rows = append(rows, nil, []string{"Pareto front: no other point is both faster and lower in " + s.Cost})
		rows = append(rows, Table(s, s.Front, shownColumns)...)
	}
	return table.Print(out, append(rows, problemRows(s)...))
}

// Headline says what was compared with what.
func Headline(s *Results) string {
	traces := english.Plural(len(s.Traces), "trace", "")
	if len(s.Traces) == 1 {
		traces = s.Traces[0]
	}
	return fmt.Sprintf("%s on %s; speed-ups are over %s",
		traces, english.Plural(len(s.Points), "point", ""), BaselineName(s))
}

// BaselineName says what speed-ups are measured against.
func BaselineName(s *Results) string { return cmp.Or(s.Baseline.Label, "the unchanged GPU") }

// Fastest returns the indexes of all points in order if there are no more than limit, and otherwise of the fastest.
func Fastest(s *Results, limit int) []int {
	indexes := make([]int, len(s.Points))
	for i := range indexes {
		indexes[i] = i
	}
	if len(indexes) > limit {
		indexes = slices.DeleteFunc(indexes, func(i int) bool { return s.Points[i].Problem != "" })
		slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(s.Points[b].Speedup, s.Points[a].Speedup) })
	}
	return indexes[:min(len(indexes), limit)]
}

func pointRows(s *Results) [][]string {
	rows := Table(s, Fastest(s, shownPoints), shownColumns)
	if len(s.Points) > shownPoints {
		rows = append(rows, []string{fmt.Sprintf("These are the %d fastest; --csv FILE has every point.", len(rows)-1)})
	}
	if len(s.Metrics) > shownColumns {
		rows = append(rows, []string{fmt.Sprintf("These are the first %d metrics; --csv FILE has the others.", shownColumns)})
	}
	return rows
}

// Table returns a heading, and a row for each of some points. Traces get a column each if there are at most limit,
// and so do the first limit metrics.
func Table(s *Results, indexes []int, limit int) [][]string {
	rows := make([][]string, 1+len(indexes))
	column := func(heading string, cell func(index int, score *sweep.Score) string) {
		rows[0] = append(rows[0], heading)
		for i, index := range indexes {
			rows[i+1] = append(rows[i+1], cell(index, &s.Points[index]))
		}
	}
	for _, effect := range s.Effects {
		column(effect.Key, func(_ int, score *sweep.Score) string { return score.Settings[effect.Key] })
	}
	if s.Front != nil {
		column("cost", func(_ int, score *sweep.Score) string {
			return known(score, strconv.FormatFloat(score.Cost, 'g', 6, 64))
		})
	}
	mean := "geomean"
	if len(s.Traces) == 1 {
		mean = "speed-up"
		column("time", func(_ int, score *sweep.Score) string { return known(score, figures.Duration(score.Nanoseconds[0])) })
	} else if len(s.Traces) <= limit {
		for i, trace := range s.Traces {
			column(trace, func(_ int, score *sweep.Score) string { return times(score.Speedups[i]) })
		}
	}
	column(mean, func(_ int, score *sweep.Score) string { return times(score.Speedup) })
	for _, totals := range s.Metrics[:min(len(s.Metrics), limit)] {
		column(totals.Name, func(index int, score *sweep.Score) string {
			return known(score, figures.Value(totals.overTraces(index, score.Nanoseconds)))
		})
	}
	return rows
}

func known(score *sweep.Score, text string) string {
	if score.Problem != "" {
		return "-"
	}
	return text
}

func times(speedup float64) string {
	if speedup == 0 {
		return "-"
	}
	return fmt.Sprintf("%.3fx", speedup)
}

// tooFewPoints reports whether the effects have more unknowns than there are speed-ups.
func tooFewPoints(s *Results) bool {
	unknowns := 1 - len(s.Effects)
	for _, effect := range s.Effects {
		unknowns += len(slices.DeleteFunc(slices.Clone(effect.Speedups), func(speedup float64) bool { return speedup == 0 }))
	}
	return len(s.Points)-len(Problems(s)) < unknowns
}

func effectRow(effect sweep.Effect) []string {
	var ran []float64
	var items []string
	for i, speedup := range effect.Speedups {
		if speedup > 0 {
			ran, items = append(ran, speedup), append(items, effect.Values[i]+" "+times(speedup))
		}
	}
	if len(items) > shownValues {
		items = slices.Concat(items[:shownValues/2], []string{"..."}, items[len(items)-shownValues/2:])
	}
	return []string{effect.Key, times(slices.Max(ran) / slices.Min(ran)), strings.Join(items, ", ")}
}

// Problems says why points cannot run.
func Problems(s *Results) (problems []string) {
	for _, point := range s.Points {
		if point.Problem != "" {
			problems = append(problems, point.Label+": "+point.Problem)
		}
	}
	return problems
}

func problemRows(s *Results) (rows [][]string) {
	for _, problem := range Problems(s) {
		rows = append(rows, []string{problem})
	}
	if rows == nil {
		return nil
	}
	heading := [][]string{nil, {english.Plural(len(rows), "point", "") + " cannot run"}}
	if len(rows) > shownProblems {
		rows = append(rows[:shownProblems], []string{"--csv FILE has every reason."})
	}
	return append(heading, rows...)
}
