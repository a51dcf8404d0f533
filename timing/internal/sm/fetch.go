package sm

import (
	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/count"
)

const (
	instructionBytes = 16
	// pieceLength is the instructions of a region that the cache is asked for at once.
	pieceLength = 32
	// piecesAhead is the bytes of a codeCache's pieces that are loaded into the host's cache before they are needed.
	piecesAhead = 256
)

// codeCache is an SM's instruction cache, as one launch sees it. The oldest code leaves it first.
type codeCache struct {
	pieces []piece
	// fetched counts the bytes that have come in, over link, and distinct those that came for the first time.
	fetched, distinct int64
	link              clock.Resource
}

// piece is some code that is there from cycle arrives on. mark is the count of fetched bytes with it, or 0 before that.
type piece struct{ arrives, mark int64 }

// fetch stalls a warp until the piece of code with its next instruction is there. Code that follows what was fetched last has been
// asked for ahead of time, and comes as fast as the link allows. A jump starts that afresh.
func (s *SM) fetch(w *warp, jumped bool) {
	f, code := &s.gpu.Fetch, &w.tenant.code
	p := &code.pieces[w.piece]
	length := min(w.unfetched, pieceLength)
	w.piece, w.unfetched = w.piece+1, w.unfetched-length
	if age := code.fetched - p.mark; p.mark == 0 || age >= int64(f.Size) {
		bytes, bandwidth := length*instructionBytes, f.Bandwidth
		if p.mark == 0 {
			if code.distinct += int64(bytes); code.distinct > int64(f.GPCSize) {
				bandwidth = f.DRAMBandwidth
			}
		} else if min(age, code.distinct) > int64(f.GPCSize) {
			bandwidth = f.L2Bandwidth
		}
		asked := clock.At(w.since + int64(f.MissLatency))
		if !jumped {
			asked -= clock.Of(float64(f.Prefetch) / bandwidth)
		}
		code.fetched += int64(bytes)
		*p = piece{code.link.Book(asked, clock.Of(float64(bytes)/bandwidth)).Floor(), code.fetched}
	}
	w.stall(w.in.Source, count.NoInstruction, p.arrives)
}

// jumps reports whether going from one basic block to another leaves the code that is fetched ahead.
func (s *SM) jumps(t *tenant, from, to int32) bool {
	blocks := t.traced.Blocks
	if int(from) >= len(blocks) {
		return true
	}
	skipped := int(blocks[to].First-blocks[from].First) * instructionBytes
	return skipped < 0 || skipped > s.gpu.Fetch.Prefetch
}
