// Package clock holds simulated time. It is always an integer, so that results repeat exactly on any machine.
package clock

import "math"

// Never is later than any cycle, and safe to add to.
const Never int64 = 1 << 62

// Ticks is time in small parts of an SM cycle, for units that run on another clock or at a fractional rate.
type Ticks int64

const tickBits = 12

// Cycle is one SM cycle.
const Cycle Ticks = 1 << tickBits

// At returns the start of a cycle.
func At(cycle int64) Ticks { return Ticks(cycle << tickBits) }

// Of returns a duration given in SM cycles.
func Of(cycles float64) Ticks { return Ticks(math.Round(cycles * float64(Cycle))) }

// Floor returns the cycle that t falls in.
func (t Ticks) Floor() int64 { return int64(t >> tickBits) }

// Ceil returns the first cycle that starts at or after t.
func (t Ticks) Ceil() int64 { return (t + Cycle - 1).Floor() }

// Resource is something that serves one user at a time, in the order they ask. It is no more than the time at which
// it is next free, so it costs nothing while idle.
type Resource struct{ Free Ticks }

// Book holds the resource for a while from now on, or from when it is free, and returns when that is.
func (r *Resource) Book(now, duration Ticks) Ticks {
	start := max(now, r.Free)
	r.Free = start + duration
	return start
}

// Unit is a Resource that works in whole cycles.
type Unit struct{ Free int64 }

// Book is Resource.Book in cycles.
func (u *Unit) Book(now, cycles int64) int64 {
	start := max(now, u.Free)
	u.Free = start + cycles
	return start
}
