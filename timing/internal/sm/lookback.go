package sm

import (
	"slices"

	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/l1"
	"github.com/warpsim/warpsim/timing/internal/lower"
	"github.com/warpsim/warpsim/tracefmt"
)

// In a decoupled look-back, a warp posts a provisional value, reads back over those of earlier blocks until it meets a
// final one, and posts its own final value. The executor runs blocks in order, so in a trace the first read always
// meets one. How far back the warp would have to go depends on time, so the further passes are made up here.

// stage says what a signalling store posts in a look-back.
type stage uint8

const (
	provisional stage = iota + 1
	final
)

// lookBack is a poll that is answered once a pass finds a final value.
type lookBack struct {
	poll
	board *board
	// addresses are those of the current pass, and the next one's are stride lower.
	addresses []uint64
	stride    uint64
	// ends is when the current pass has its values, and each further one takes pass cycles.
	ends, pass int64
	// started is set once all that the first pass reads has been posted.
	started bool
}

// roundTrip returns the mean cycles of a load that hits in the L2.
func roundTrip(g *config.GPU) int64 {
	return int64(g.L1.Latency + g.L2.Latency + g.L2.CrossingLatency*(g.L2.Partitions-1)/g.L2.Partitions)
}

func usesGlobal(in *tracefmt.Instruction, direction tracefmt.Direction) bool {
	return len(in.Memory) == 1 && in.Memory[0].Direction == direction &&
		(in.Memory[0].Space == tracefmt.Global || in.Memory[0].Space == tracefmt.Generic)
}

// findLookBack looks for a loop that moves a poll's address, with signalling stores before it and after it. It sets
// their stages, and the cycles of a pass.
func (k *Kernel) findLookBack(g *config.GPU) {
	code, blocks := k.traced.Instructions, k.traced.Blocks
	signals := func(in tracefmt.Instruction) bool { return usesGlobal(&in, tracefmt.Store) && in.Memory[0].Signals }
	if !slices.ContainsFunc(code, signals) {
		return
	}
	times, leads, pass := k.blockTimes(g), make([]bool, len(blocks)), clock.Never
	for b, block := range blocks {
		for i := block.First; i < block.End; i++ {
			if in := &code[i]; usesGlobal(in, tracefmt.Load) && in.Memory[0].Coherent {
				cycles := k.shortestLoop(int32(b), in.Memory[0].Base, times)
				pass, leads[b] = min(pass, cycles), leads[b] || cycles != clock.Never
			}
		}
	}
	if pass == clock.Never {
		return
	}
	for changed := true; changed; {
		changed = false
		for b, block := range slices.Backward(blocks) {
			if !leads[b] && slices.ContainsFunc(block.Successors, func(next int32) bool { return leads[next] }) {
				leads[b], changed = true, true
			}
		}
	}
	for b, block := range blocks {
		for i := block.First; i < block.End; i++ {
			if !signals(code[i]) {
				continue
			} else if k.sites[i].stage = provisional; !leads[b] {
				k.sites[i].stage, k.lookBackPass = final, pass
			}
		}
	}
}

// blockTimes returns the cycles that each basic block takes a warp which runs alone and hits in the L2.
func (k *Kernel) blockTimes(g *config.GPU) []int64 {
	times, units := make([]int64, len(k.traced.Blocks)), target(g, 0)
	for _, region := range k.Regions {
		if len(region.Blocks) != 1 {
			continue
		}
		var now int64
		var w warp
		for _, in := range region.Code {
			now = max(now, w.readyAt(uint32(in.Wait)))
			site, latency := &k.sites[in.Source], int64(units.Latency[in.Unit])
			if in.Unit == lower.Memory && site.pipe == lower.Memory {
				latency = roundTrip(g)
			} else if in.Unit == lower.Fence && !site.narrow {
				now += int64(g.Control.FenceLatency)
			}
			if in.Signal != lower.None {
				w.expect(int(in.Signal), now+latency)
			}
			now += int64(in.Stall) + site.sleep
		}
		times[region.Blocks[0]] = max(now, w.latest) + int64(g.Control.TakenLatency)
	}
	return times
}

// shortestLoop returns the least time in which a warp can come back to a basic block with a register written anew.
func (k *Kernel) shortestLoop(first int32, register tracefmt.Operand, times []int64) int64 {
	type place struct {
		block   int32
		written bool
	}
	writes := func(in tracefmt.Instruction) bool {
		return slices.ContainsFunc(in.Dst, func(o tracefmt.Operand) bool { return o.Kind == register.Kind && o.Value == register.Value })
	}
	reached := map[place]int64{{first, false}: 0}
	for queue := []place{{first, false}}; len(queue) > 0; queue = queue[1:] {
		from, block := queue[0], &k.traced.Blocks[queue[0].block]
		written := from.written || slices.ContainsFunc(k.traced.Instructions[block.First:block.End], writes)
		for _, next := range block.Successors {
			to, time := place{next, written}, reached[from]+times[from.block]
			if known, found := reached[to]; !found || time < known {
				reached[to], queue = time, append(queue, to)
			}
		}
	}
	if time, found := reached[place{first, true}]; found {
		return time
	}
	return clock.Never
}

// startLookBack makes a slot wait for a final value, if an access polls below what the warp has just posted.
func (s *SM) startLookBack(w *warp, in *lower.Instruction, op *l1.Op, slot int) {
	var addresses []uint64
	for _, wait := range w.steps[in.Step].Waits {
		if wait.Access == int32(in.Access) && wait.Space == tracefmt.Global {
			addresses = append(addresses, wait.Address)
		}
	}
	if len(addresses) == 0 {
		return
	}
	if slices.Max(addresses) < w.posted {
		w.expectReplies(slot, 1)
		s.lookBacks = append(s.lookBacks, &lookBack{
			poll: poll{sm: s, owner: w.owner(slot)}, board: &w.tenant.board, addresses: addresses,
			stride: w.posted - slices.Min(addresses), ends: op.Start + roundTrip(s.gpu), pass: w.tenant.lookBackPass,
		})
	}
	w.posted = 0
}

// due returns when all the writes are known that the current pass can see.
func (l *lookBack) due() int64 {
	if !l.started {
		return clock.Never
	}
	return l.ends - int64(l.sm.gpu.L2.Latency)
}

// advance makes the passes that are due before a cycle, and reports whether the last has been made.
func (l *lookBack) advance(end int64) (done bool) {
	if !l.started {
		for _, number := range l.addresses {
			a := l.board.addresses[number]
			if a == nil || a.writes == 0 {
				return false
			}
			l.ends = max(l.ends, a.first)
		}
		l.started = true
	}
	for ; l.due() < end; l.ends += l.pass {
		posted, found := false, false
		for i, number := range l.addresses {
			if a := l.board.addresses[number]; a != nil {
				posted, found = true, found || a.final != 0 && a.final <= l.ends
			}
			l.addresses[i] -= l.stride
		}
		if found || !posted {
			tellLater(l.poll, l.ends)
			return true
		}
	}
	return false
}

// LookBack advances the SM's look-backs to the end of a window, once all SMs have posted their writes.
func (s *SM) LookBack(end int64) {
	if len(s.lookBacks) == 0 {
		return
	}
	s.lookBacks, s.lookBackDue = slices.DeleteFunc(s.lookBacks, func(l *lookBack) bool { return l.advance(end) }), clock.Never
	for _, l := range s.lookBacks {
		s.lookBackDue = min(s.lookBackDue, l.due())
	}
}
