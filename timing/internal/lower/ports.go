package lower

import "slices"

// The register file has two banks, each of which gives a word a cycle. Times are in tenths of a cycle.
const (
	portCycle = 10
	// portSlack is how far reads may lag behind issue.
	portSlack = 2 * portCycle
)

// portTimes is the time that reading so many words takes. Lowering assigns no banks, so two words stand for the
// assembler's code as a whole, in which one pair in ten shares a bank.
var portTimes = [...]int32{0, 5, 11, 20, 22, 30, 33}

// ports follows the register file's reads through a region.
type ports struct {
	free int32
	// cached are the operands of the last arithmetic instruction, which the reuse cache holds.
	cached []int32
}

// crowds reports whether a node that issues in a cycle holds up the next issue while it reads its operands.
func (s *scheduler) crowds(n *node, cycle int32, p *ports) bool {
	if n.unit > FP64 {
		return false
	}
	reads, words := s.reads[n.firstRead:n.endRead], 0
	for _, v := range reads {
		if !slices.Contains(p.cached, v) {
			words += int(s.values[v].words)
		}
	}
	p.cached, p.free = reads, max(p.free, cycle*portCycle)+portTimes[min(words, len(portTimes)-1)]
	return p.free-cycle*portCycle > portCycle+portSlack
}
