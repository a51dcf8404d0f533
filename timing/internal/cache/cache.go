// Package cache holds the tags of a set-associative cache of sectored lines.
package cache

import (
	"math/bits"

	"github.com/warpsim/warpsim/timing/internal/policy"
	"github.com/warpsim/warpsim/timing/internal/prefetch"
)

// Line is the state of 128 bytes. Valid and Arriving have a bit for each sector, and Written one for each word.
type Line struct {
	Number uint64
	// Stamp tells the cache's owner when the Arriving sectors, which are among the Valid ones, are there.
	Stamp           int64
	Written         uint32
	Valid, Arriving uint8
}

// set summarises its ways, so that a lookup reads a line only if it is very likely the right one.
type set struct {
	// prints has a byte for each way: zero if it is empty, or else the top bit and a hash of its line's number.
	prints      [policy.MaxWays / 8]uint64
	replacement uint64
}

// Tags is a cache without data. Zeroed memory is an empty cache, so only what a kernel touches is ever paged in.
type Tags struct {
	sets []set
	// lines holds the first way of every set, then the second and so on. Sets fill and turn over at much the same
	// pace, so the lines in use lie close together.
	lines  []Line
	ways   int
	policy policy.Replacement
}

// New returns an empty cache.
func New(sets, ways int, replacement policy.Replacement) Tags {
	return Tags{make([]set, sets), make([]Line, sets*ways), ways, replacement}
}

// Sets returns the number of sets.
func (t *Tags) Sets() int { return len(t.sets) }

// Lines returns the most lines that the cache holds.
func (t *Tags) Lines() int { return len(t.sets) * t.ways }

// Reset empties the cache and gives it that many sets.
func (t *Tags) Reset(sets, ways int, replacement policy.Replacement) {
	if sets > cap(t.sets) || ways != t.ways {
		*t = New(sets, ways, replacement)
	}
	t.sets, t.policy = t.sets[:sets], replacement
	clear(t.sets)
}

const (
	byteOnes = 0x0101010101010101
	byteTops = 0x80 * byteOnes
)

// Outcome says what Claim found.
type Outcome uint8

// The outcomes.
const (
	Hit      Outcome = iota
	Empty            // the line means nothing
	Replaced         // the line is still the one that is evicted
)

func markOf(number uint64) uint64 { return number*0xd6e8feb86659fd93>>57 | 0x80 }

// matches has the top bit of each byte of prints that equals mark, and perhaps of some used ways above those.
func matches(prints, mark uint64) uint64 {
	differs := prints ^ mark*byteOnes
	return (differs - byteOnes) &^ differs & byteTops
}

// used counts the ways that hold a line. They fill in order, and none is ever emptied alone.
func (s *set) used() int { return (bits.Len64(s.prints[0]) + bits.Len64(s.prints[1])) / 8 }

// Claim returns the place of the line of that number in a set. Unless it is a Hit, the caller must overwrite it with a
// line of that number.
func (t *Tags) Claim(index int, number uint64) (*Line, Outcome) {
	s, mark := &t.sets[index], markOf(number)
	for half, prints := range &s.prints {
		for found := matches(prints, mark); found != 0; found &= found - 1 {
			way := half*8 + bits.TrailingZeros64(found)/8
			if line := t.line(index, way); line.Number == number {
				s.replacement = t.policy.Touch(s.replacement, way)
				return line, Hit
			}
		}
	}
	way, outcome := s.used(), Empty
	if way < t.ways {
		s.replacement = t.policy.Touch(s.replacement, way)
	} else {
		way, s.replacement = t.policy.Replace(s.replacement, t.ways)
		outcome = Replaced
	}
	prints, shift := &s.prints[way/8], uint(way)%8*8
	*prints = *prints&^(0xff<<shift) | mark<<shift
	return t.line(index, way), outcome
}

func (t *Tags) line(index, way int) *Line { return &t.lines[way*len(t.sets)+index] }

// PrefetchSets starts to load the summary of every set into the host's cache.
func (t *Tags) PrefetchSets() { prefetch.Slice(t.sets) }

// PrefetchSet starts to load one set's summary.
func (t *Tags) PrefetchSet(index int) { prefetch.Value(&t.sets[index]) }

// PrefetchLine starts to load the line that Claim is likely to return, and reports whether that looks like a hit.
func (t *Tags) PrefetchLine(index int, number uint64) (hit bool) {
	s, mark := &t.sets[index], markOf(number)
	low, high := matches(s.prints[0], mark), matches(s.prints[1], mark)
	way := bits.TrailingZeros64(low) / 8
	if low == 0 {
		way += bits.TrailingZeros64(high) / 8
	}
	if hit = low|high != 0; !hit {
		if way = s.used(); way == t.ways {
			way, _ = t.policy.Replace(s.replacement, t.ways)
		}
	}
	prefetch.Value(t.line(index, way))
	return hit
}

// Touched returns the sectors that hold any of a line's words.
func Touched(words uint32) uint8 {
	tops := (words&0x7f7f7f7f + 0x7f7f7f7f | words) & 0x80808080
	return uint8(tops * 0x00204081 >> 28)
}

// Covered returns the sectors whose every word is among these.
func Covered(words uint32) uint8 { return Touched(^words) ^ 0xf }

// Count returns the number of sectors in a mask.
func Count(sectors uint8) uint64 { return 0x4332322132212110 >> (sectors % 16 * 4) & 15 }
