package l1

import (
	"github.com/warpsim/warpsim/timing/internal/cache"
	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/network"
	"github.com/warpsim/warpsim/timing/internal/policy"
	"github.com/warpsim/warpsim/tracefmt"
)

var transferKinds = [...]network.Kind{
	tracefmt.GlobalToShared: network.Read, tracefmt.SharedToGlobal: network.Write,
	tracefmt.ReduceToGlobal: network.Reduction, tracefmt.GlobalToCache: network.Prefetch,
}

// Transfer moves a run of global memory past the L1, and returns the lines that it lies in. Of op it reads the Site,
// Source, Warp, Owner and Cost, and adds to Replies.
func (u *Unit) Transfer(op *Op, kind tracefmt.TransferKind, address uint64, bytes int, now int64) (lines int) {
	r := u.request(op, transferKinds[kind], now)
	if r.Detail.Hint() == policy.NoHint {
		r.Detail |= network.Detail(policy.SkipL1)
	}
	for end := address + uint64(bytes); address < end; lines++ {
		line := address / config.LineBytes
		next := min(end, (line+1)*config.LineBytes)
		first, last := address%config.LineBytes/wordBytes, (next-1)%config.LineBytes/wordBytes
		words := uint32(uint64(2)<<last - uint64(1)<<first)
		if r.Line, r.Sectors = line%(1<<cache.NumberBits), cache.Touched(words); r.Kind.Sends() {
			r.Words = words
		}
		op.Cost.Sectors += cache.Count(r.Sectors)
		u.await(op, u.port.Send(r))
		address = next
	}
	return lines
}
