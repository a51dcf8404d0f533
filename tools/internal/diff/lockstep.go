package diff

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

// lockstep compares two launches of one shape warp by warp. In the same code it compares everything; in changed
// code, the order of accesses, bulk copies and barriers.
type lockstep struct {
	*comparer
	pair             launchPair
	sameCode, values bool

	block, warp int
	differs     bool
	// phases holds how many barriers came before the kernel's First and FirstValue, if this launch set them.
	phases [2]int
}

func (l *lockstep) run() error {
	launch, _ := l.launches(l.pair)
	for l.block = 0; l.block < launch.Grid.Count(); l.block++ {
		for l.warp = 0; l.warp < launch.Warps(); l.warp++ {
			for side := range l.walkers {
				w := &l.walkers[side]
				w.flow, w.values = l.sameCode, l.values
				w.start(l.traces[side], l.pair.launch[side], l.block, l.warp)
			}
			l.compareWarps(&l.walkers[0], &l.walkers[1])
			if err := cmp.Or(l.walkers[0].finish(), l.walkers[1].finish()); err != nil {
				return err
			}
		}
		if err := l.ctx.Err(); err != nil {
			return err
		}
		if l.done++; l.Progress != nil {
			l.Progress(l.done, l.total)
		}
	}
	return nil
}

func (l *lockstep) compareWarps(a, b *walker) {
	for {
		if l.sameCode && a.drained() && b.drained() {
			readA, readB := a.read(), b.read()
			if readA && readB && l.placement.unmoved && equalSteps(a, b) {
				if a.step.Arrival.Kind != tracefmt.NoArrival {
					a.barriers++
				}
				continue
			}
			a.expand(readA)
			b.expand(readB)
		}
		x, y := a.peek(), b.peek()
		switch {
		case x.kind == ended && y.kind == ended:
			return
		case x.kind == y.kind:
			if !l.compareEvents(x, y) {
				return
			}
			a.skip()
			b.skip()
		case x.kind == arrived: // the warps are likely to agree again after a barrier that one lacks
			l.found(Barrier, 0, x, y, -1)
			a.skip()
		case y.kind == arrived:
			l.found(Barrier, 1, x, y, -1)
			b.skip()
		case x.kind == transferred || y.kind == transferred:
			l.found(Transfer, 0, x, y, -1)
			return
		case l.sameCode:
			l.found(Path, 0, x, y, -1)
			return
		default:
			l.found(Sequence, 0, x, y, -1)
			return
		}
	}
}

func equalSteps(a, b *walker) bool {
	x, y := &a.step, &b.step
	return x.Block == y.Block && x.Mask == y.Mask && x.Arrival == y.Arrival && slices.Equal(x.Guards, y.Guards) &&
		slices.Equal(x.Accesses, y.Accesses) && slices.Equal(x.Waits, y.Waits) &&
		slices.Equal(x.Transfers, y.Transfers) && slices.Equal(a.data, b.data)
}

// compareEvents compares two events of one kind, and reports whether the warps are still in step.
func (l *lockstep) compareEvents(x, y *event) bool {
	a, b := &l.walkers[0], &l.walkers[1]
	switch x.kind {
	case entered:
		if a.step.Block != b.step.Block || x.mask != y.mask {
			l.found(Path, 0, x, y, -1)
			return false
		}
	case guarded:
		if x.mask == y.mask {
			break
		}
		switch a.launch.Kernel.Instructions[x.instruction].Class {
		case tracefmt.Branch, tracefmt.Call, tracefmt.Return, tracefmt.Exit:
			l.found(Path, 0, x, y, bits.TrailingZeros32(x.mask^y.mask))
			return false
		}
		l.found(Mask, 0, x, y, bits.TrailingZeros32(x.mask^y.mask))
	case accessed:
		return l.compareAccesses(x, y)
	case transferred:
		if !l.sameTransfer(*x.transfer, *y.transfer) {
			l.found(Transfer, 0, x, y, -1)
		}
	case arrived:
		if x.arrival != y.arrival {
			l.found(Barrier, 0, x, y, -1)
		}
	}
	return true
}

func (l *lockstep) sameTransfer(a, b tracefmt.Transfer) bool {
	if !l.placement.same(a.Box.Address, b.Box.Address) || !l.placement.same(a.TensorMap, b.TensorMap) {
		return false
	}
	b.Instruction, b.Box.Address, b.TensorMap = a.Instruction, a.Box.Address, a.TensorMap
	return a == b
}

func (l *lockstep) compareAccesses(x, y *event) (inStep bool) {
	if x.use.Direction != y.use.Direction || x.use.Bytes != y.use.Bytes ||
		x.use.Space != y.use.Space && x.use.Space != tracefmt.Generic && y.use.Space != tracefmt.Generic {
		l.found(Sequence, 0, x, y, -1)
		return false
	}
	// In the same code, a guard has been compared already.
	guard := l.walkers[0].launch.Kernel.Instructions[x.instruction].Guard.Kind != tracefmt.NoOperand
	if x.mask != y.mask && (!l.sameCode || !guard || !l.differs) {
		l.found(Mask, 0, x, y, -1)
	}
	lane := l.firstAddress(x, y)
	if lane >= 0 {
		l.found(Address, 0, x, y, lane)
	} else if x.awaited != y.awaited {
		l.found(Wait, 0, x, y, -1)
	}
	// In changed code, accesses to different places may well be unrelated.
	if (x.data == y.data && x.mask == y.mask) || lane >= 0 && !l.sameCode || x.data == "" || y.data == "" {
		return true
	}
	for lanes := x.mask & y.mask; lanes != 0; lanes &= lanes - 1 {
		if lane := bits.TrailingZeros32(lanes); !l.placement.sameData(x.laneData(lane), y.laneData(lane)) {
			l.found(Value, 0, x, y, lane)
			break
		}
	}
	return true
}

// firstAddress returns the lowest lane of both accesses that goes to different places, or -1.
func (l *lockstep) firstAddress(x, y *event) int {
	global := x.use.Space == tracefmt.Global || x.use.Space == tracefmt.Generic
	if *x.access == *y.access && x.use.Space == y.use.Space && (l.placement.unmoved || !global) {
		return -1
	}
	var offsetsA, offsetsB [tracefmt.Lanes]int64
	x.access.Pattern.Offsets(&offsetsA)
	y.access.Pattern.Offsets(&offsetsB)
	for lanes := x.mask & y.mask; lanes != 0; lanes &= lanes - 1 {
		lane := bits.TrailingZeros32(lanes)
		spaceA, a := locate(l.walkers[0].launch, x.use, x.access.Base+uint64(offsetsA[lane]))
		spaceB, b := locate(l.walkers[1].launch, y.use, y.access.Base+uint64(offsetsB[lane]))
		if spaceA != spaceB || spaceA == tracefmt.Global && !l.placement.same(a, b) || spaceA != tracefmt.Global && a != b {
			return lane
		}
	}
	return -1
}

// found counts a difference at the instruction of one side. Within the first thread block that has any, the first is
// the one with the fewest barriers before it, as later ones in lower warps may follow from it.
func (l *lockstep) found(kind Kind, side int, x, y *event, lane int) {
	l.differs = true
	instruction := [...]int32{x.instruction, y.instruction}[side]
	l.pair.group.differences[site{side, l.walkers[side].launch.Kernel, instruction, kind}]++
	first, phase := &l.pair.group.result.First, &l.phases[0]
	if kind == Value {
		first, phase = &l.pair.group.result.FirstValue, &l.phases[1]
	}
	a, b := &l.walkers[0], &l.walkers[1]
	if d := *first; d != nil && (d.Launch.A != l.pair.launch[0] || d.Block != l.block || *phase <= a.barriers) {
		return
	}
	*phase = a.barriers
	*first = &Divergence{
		Kind: kind, Launch: Pair[int]{l.pair.launch[0], l.pair.launch[1]}, Block: l.block, Warp: l.warp, Lane: lane,
		Actions: Pair[Action]{a.action(x, lane, &l.placement.tables[0]), b.action(y, lane, &l.placement.tables[1])},
	}
}
