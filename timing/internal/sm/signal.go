package sm

import (
	"math/bits"
	"slices"

	"github.com/warpsim/warpsim/timing/internal/l1"
	"github.com/warpsim/warpsim/tracefmt"
)

// eachAddress visits an access's addresses with the number of lanes on each. Only neighbours are counted together.
func eachAddress(op *l1.Op, visit func(address uint64, lanes uint32)) {
	if op.Pattern == "" {
		visit(op.Base, uint32(bits.OnesCount32(op.Mask)))
		return
	}
	var offsets [tracefmt.Lanes]int64
	op.Pattern.Offsets(&offsets)
	for lanes := op.Mask; lanes != 0; lanes &= lanes - 1 {
		visit(op.Base+uint64(offsets[bits.TrailingZeros32(lanes)%tracefmt.Lanes]), 1)
	}
}

// ownWait returns the wait of an access on an address that just one of its lanes writes, as in taking a lock, or nil.
// With more lanes, the wait could be for one of their own writes.
func (w *warp) ownWait(in *instruction, op *l1.Op, address uint64) *tracefmt.Wait {
	waits := w.steps[in.Step].Waits
	i := slices.IndexFunc(waits, func(wait tracefmt.Wait) bool {
		return wait.Access == int32(in.Access) && wait.Space == op.Site.Space && wait.Address == address
	})
	if i < 0 {
		return nil
	}
	var writers uint32
	eachAddress(op, func(other uint64, lanes uint32) {
		if other == address {
			writers += lanes
		}
	})
	if writers > 1 {
		return nil
	}
	return &waits[i]
}

// signalAfter makes a lane's write land when a wait ends. Otherwise each of a lock's takers would count for the others
// as a release.
func (s *SM) signalAfter(w *warp, wait *tracefmt.Wait) {
	p := poll{sm: s, owner: w.owner(0), address: wait.Address, writes: wait.Writes, isWrite: true}
	if wait.Space == tracefmt.Global {
		s.polls = append(s.polls, globalPoll{p, &w.tenant.board})
		return
	}
	p.address &= withinBlock
	w.block.board.watch(p, s.tell)
}

// signal notes each lane's write of an access that has just been carried out.
func (s *SM) signal(w *warp, in *instruction, op *l1.Op) {
	stage := in.site.stage
	if stage == provisional && op.Site.Space == tracefmt.Global && w.tenant.lookBackPass > 0 {
		w.posted = op.Base
	}
	eachAddress(op, func(address uint64, lanes uint32) {
		if w.polls {
			if wait := w.ownWait(in, op, address); wait != nil {
				s.signalAfter(w, wait)
				return
			}
		}
		switch op.Site.Space {
		case tracefmt.Shared:
			s.landInBlock(w.block, address, lanes, op.Ready)
		case tracefmt.Global:
			s.signals = append(s.signals, signal{&w.tenant.board, s.port.Sent() - 1, address, lanes, stage})
		}
	})
}

func (s *SM) landInBlock(b *block, address uint64, writes uint32, cycle int64) {
	b.board.at(address&withinBlock).land(writes, cycle, s.start, s.tell)
}
