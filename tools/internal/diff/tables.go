package diff

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/warpsim/warpsim/tools/internal/figures"
)

// rank puts the heaviest first.
func rank[T any](list []T, weight func(T) float64) {
	slices.SortStableFunc(list, func(a, b T) int { return cmp.Compare(weight(b), weight(a)) })
}

// title gives a line's place and its text, which is B's if it has both.
func (l *Line) title() string {
	a, b := l.Place.A, l.Place.B
	switch {
	case b == nil:
		return fmt.Sprintf("%s (only in A)  %s", a, a.Text)
	case a == nil:
		return fmt.Sprintf("%s (only in B)  %s", b, b.Text)
	case a.String() != b.String():
		return fmt.Sprintf("%s -> %s  %s", a, b, b.Text)
	}
	return fmt.Sprintf("%s  %s", b, b.Text)
}

func (p page) findings(k *Kernel) {
	if len(k.Findings) > 0 {
		p.line("\nMain changes")
	}
	for _, finding := range k.Findings {
		line := k.Lines[finding.Line]
		counter := counters[slices.IndexFunc(counters, func(c counter) bool { return c.name == finding.Counter })]
		where := ", all at"
		if own := counter.pair(&line.Counts); change(own) != change(finding.Pair) {
			where = fmt.Sprintf(", with the most (%s -> %s) at", figures.Count(own.A), figures.Count(own.B))
		}
		p.line("  %s %s%s\n    %s", finding.Counter, arrow(finding.Pair), where, line.title())
	}
}

// costChanges returns the reasons that make up at least a tenth of the change in a cost, the largest first.
func costChanges(cost *Pair[Cost]) []string {
	all := maps.Clone(cost.A)
	maps.Copy(all, cost.B)
	size := func(reason string) float64 { return math.Abs(change(Pair[uint64]{cost.A[reason], cost.B[reason]})) }
	reasons, total := slices.Sorted(maps.Keys(all)), 0.0
	for _, reason := range reasons {
		total += size(reason)
	}
	rank(reasons, size)
	return slices.DeleteFunc(reasons, func(reason string) bool { return size(reason) <= total/10 })
}

func (p page) stalls(k *Kernel) {
	if k.Time == nil {
		return
	}
	cost := &k.Time.Cost
	reasons := costChanges(cost)
	if len(reasons) > 0 {
		p.line("\nWhere the warp cycles went: %s", arrow(Pair[uint64]{cost.A.Total(), cost.B.Total()}))
	}
	for _, reason := range reasons {
		p.line("  %s\t%s\t%s", reason, arrow(Pair[uint64]{cost.A[reason], cost.B[reason]}), meaning(reason))
	}
}

func (p page) totals(k *Kernel) {
	var rows []string
	add := func(name string, values Pair[uint64], format func(uint64) string) {
		if values.A != values.B {
			rows = append(rows, fmt.Sprintf("  %s\t%s\t%s\t%s", name, format(values.A), format(values.B), percent(values)))
		}
	}
	ratio := func(name string, part, all func(*Counts) uint64) {
		hundredths := func(c *Counts) uint64 { return uint64(math.Round(100 * float64(part(c)) / float64(all(c)))) }
		if a, b := &k.Counts.A, &k.Counts.B; all(a) > 0 && all(b) > 0 {
			add(name, Pair[uint64]{hundredths(a), hundredths(b)}, func(n uint64) string {
				return fmt.Sprintf("%.2f", float64(n)/100)
			})
		}
	}
	for i, counter := range counters {
		add(counter.name, counter.pair(&k.Counts), figures.Count)
		for j := 0; i == 0 && j < len(k.Mix); j++ {
			add("  "+k.Mix[j].Class, k.Mix[j].Pair, figures.Count)
		}
	}
	ratio("lanes an instruction",
		func(c *Counts) uint64 { return c.ThreadInstructions }, func(c *Counts) uint64 { return c.Instructions })
	ratio("sectors a request",
		func(c *Counts) uint64 { return c.Sectors }, func(c *Counts) uint64 { return c.GlobalRequests })
	var read, written Pair[uint64]
	for _, f := range k.Footprint {
		read, written = Pair[uint64]{read.A + f.Read.A, read.B + f.Read.B},
			Pair[uint64]{written.A + f.Written.A, written.B + f.Written.B}
	}
	add("footprint read", read, humanize.IBytes)
	add("footprint written", written, humanize.IBytes)
	if len(rows) > 0 {
		p.line("\nTotals that differ\tA\tB\tchange\n%s", strings.Join(rows, "\n"))
	}
}

func (l *Line) differences() (total uint64) {
	for _, n := range l.Differences {
		total += n
	}
	return total
}

func (l *Line) warpCycles() Pair[uint64] {
	if l.Cost == nil {
		return Pair[uint64]{}
	}
	return Pair[uint64]{l.Cost.A.Total(), l.Cost.B.Total()}
}

// lines lists those whose work differs, and those whose cost makes up a tenth of the change in cost.
func (p page) lines(k *Kernel) {
	costChange := func(l *Line) float64 { return math.Abs(change(l.warpCycles())) }
	total := 0.0
	for _, line := range k.Lines {
		total += costChange(line)
	}
	lines := slices.DeleteFunc(slices.Clone(k.Lines), func(l *Line) bool {
		return !l.Edited && l.Counts.A == l.Counts.B && l.Differences == nil && costChange(l) <= total/10
	})
	rank(lines, func(l *Line) float64 { return weightOfChange(&l.Counts) + float64(l.differences()) })
	rank(lines, costChange)
	if len(lines) > 0 {
		p.line("\nBy line")
	}
	for _, line := range lines[:min(len(lines), p.rows)] {
		p.line("  %s", line.title())
		for _, detail := range line.details() {
			p.line("      %s", detail)
		}
	}
	if len(lines) > p.rows {
		p.line("  and %s; --all lists them", english.Plural(len(lines)-p.rows, "more line", ""))
	}
}

func (l *Line) details() (details []string) {
	if a, b := l.Place.A, l.Place.B; a != nil && b != nil && a.Text != b.Text {
		details = append(details, "was: "+a.Text)
	} else if a != nil && b != nil && l.Edited && l.Counts.A == l.Counts.B {
		details = append(details, "compiled to other instructions")
	}
	if cycles := l.warpCycles(); cycles.A != cycles.B {
		text := "warp cycles " + arrow(cycles)
		if reasons := costChanges(l.Cost); len(reasons) > 0 {
			text += ", most in " + reasons[0]
		}
		details = append(details, text)
	}
	for _, counter := range counters {
		// Thread instructions say nothing more where warp instructions change too.
		if values := counter.pair(&l.Counts); values.A != values.B &&
			(counter.weight > 0 || l.Counts.A.Instructions == l.Counts.B.Instructions) {
			details = append(details, counter.name+" "+arrow(values))
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(l.Differences)) {
		n := l.Differences[kind]
		details = append(details, fmt.Sprintf("%s differs in %s %s", kind, figures.Count(n), english.PluralWord(int(n), "execution", "")))
	}
	return details
}
