// Package cache holds the tags of a set-associative cache of sectored lines.
package cache

import (
	"math/bits"

	"github.com/warpsim/warpsim/timing/internal/policy"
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

// Claim returns the line of that number in a set. If there was none it is new, with no valid sector, and evicted is
// what it replaced, or else zero.
func (t *Tags) Claim(index int, number uint64) (line *Line, evicted Line) {
	s, lines, stride := &t.sets[index], t.lines[index:], len(t.sets)
	mark := number*0xd6e8feb86659fd93>>57 | 0x80
	for half, prints := range &s.prints {
		differs := prints ^ mark*byteOnes
		for matches := (differs - byteOnes) &^ differs & byteTops; matches != 0; matches &= matches - 1 {
			if way := half*8 + bits.TrailingZeros64(matches)/8; lines[way*stride].Number == number {
				s.replacement = t.policy.Touch(s.replacement, way)
				return &lines[way*stride], Line{}
			}
		}
	}
	// Ways fill in order, and none is ever emptied alone.
	way := (bits.Len64(s.prints[0]) + bits.Len64(s.prints[1])) / 8
	if way < t.ways {
		s.replacement = t.policy.Touch(s.replacement, way)
	} else {
		way, s.replacement = t.policy.Replace(s.replacement, t.ways)
		evicted = lines[way*stride]
	}
	prints, shift := &s.prints[way/8], uint(way)%8*8
	*prints = *prints&^(0xff<<shift) | mark<<shift
	lines[way*stride] = Line{Number: number}
	return &lines[way*stride], evicted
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
