// Bypass is warpsim with one more cache policy, which learns the instructions whose lines are never used again and
// keeps those lines out. Copy this file into a module of your own to start a policy.
//
//	go run ./tools/examples/bypass sweep app.trace --vary l1.replacement=lru,bypass --csv bypass.csv
package main

import (
	"slices"

	"github.com/warpsim/warpsim/timing/policy"
	"github.com/warpsim/warpsim/tools/cli"
)

func main() {
	policy.RegisterCache("bypass", newBypass)
	cli.Main()
}

var bypassed = policy.NewCounter("bypassed", "loads of lines that were kept out of the cache")

const (
	// patience is how many of an instruction's lines must leave unused, in a row, before others are kept out.
	patience = 8
	// One set in sampleEvery admits everything, so that a wrong guess is unlearnt.
	sampleEvery = 8
)

type line struct {
	lastUse uint64
	loader  int
	reused  bool
}

type bypass struct {
	ways   int
	lines  []line
	clock  uint64
	wasted map[int]int // by instruction
}

func newBypass(g policy.Geometry) policy.Cache {
	return &bypass{ways: g.Ways, lines: make([]line, g.Sets*g.Ways), wasted: map[int]int{}}
}

func (b *bypass) set(a policy.Access) []line { return b.lines[a.Set*b.ways:][:b.ways] }

func (b *bypass) Hit(a policy.Access, way int) {
	l := &b.set(a)[way]
	b.clock++
	l.lastUse, l.reused, b.wasted[l.loader] = b.clock, true, 0
}

func (b *bypass) Admit(a policy.Access) bool {
	if a.Kind != policy.Load || a.Hint == policy.EvictLast || a.Set%sampleEvery == 0 || b.wasted[a.Instruction] < patience {
		return true
	}
	a.Count(bypassed, 1)
	return false
}

func (b *bypass) Victim(a policy.Access) int {
	set := b.set(a)
	oldest := slices.MinFunc(set, func(x, y line) int { return int(x.lastUse - y.lastUse) })
	if !oldest.reused {
		b.wasted[oldest.loader]++
	}
	return slices.Index(set, oldest)
}

func (b *bypass) Fill(a policy.Access, way int) {
	b.clock++
	b.set(a)[way] = line{lastUse: b.clock, loader: a.Instruction}
}
