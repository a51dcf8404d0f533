package record

import (
	"regexp"
	"slices"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracefmt"
)

// Selection chooses the launches to record. The others still execute. The zero value chooses all.
type Selection struct {
	// Kernel, if set, must match part of a kernel's entry name or of its demangled name.
	Kernel *regexp.Regexp
	// Launches, if there are any, must hold a launch's number. All launches count, from 0.
	Launches []Range
	// StopAfter, if not 0, ends the work once so many launches have been chosen.
	StopAfter int
	// IgnoreProfiler also records what lies outside a program's cudaProfilerStart and cudaProfilerStop.
	IgnoreProfiler bool
}

// Range is the numbers from First to Last, with both.
type Range struct{ First, Last int }

// Chooses reports whether Kernel and Launches let a launch through.
func (s Selection) Chooses(number int, entryName string) bool {
	return s.choosesNumber(number) && s.choosesKernel(entryName)
}

func (s Selection) choosesNumber(number int) bool {
	return len(s.Launches) == 0 ||
		slices.ContainsFunc(s.Launches, func(r Range) bool { return r.First <= number && number <= r.Last })
}

func (s Selection) choosesKernel(entryName string) bool {
	if s.Kernel == nil || s.Kernel.MatchString(entryName) {
		return true
	}
	full, short := Demangle(entryName)
	return full != "" && (s.Kernel.MatchString(full) || s.Kernel.MatchString(short))
}

// Chooser applies a Selection to launches as they come.
type Chooser struct {
	Selection
	seen, chosen int
}

// Next counts a launch and reports whether it is chosen, which it can be only if it is eligible.
func (c *Chooser) Next(entryName string, eligible bool) bool {
	if c.seen++; !eligible || !c.Chooses(c.seen-1, entryName) {
		return false
	}
	c.chosen++
	return true
}

// Missed returns the number of launches so far if none of them was chosen, and else 0.
func (c *Chooser) Missed() int {
	if c.chosen > 0 {
		return 0
	}
	return c.seen
}

// Finished reports whether StopAfter forbids another launch.
func (c *Chooser) Finished() bool { return c.StopAfter > 0 && c.chosen >= c.StopAfter }

// Describe puts a kernel in the trace's terms.
func Describe(kernel *functional.Kernel) *tracefmt.Kernel {
	return describeKernel(kernel, &sources{lines: map[string][]string{}})
}
