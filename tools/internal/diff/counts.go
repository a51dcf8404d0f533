package diff

import (
	"cmp"
	"math"
	"slices"
)

// Counts is the work that some code did, as the trace alone gives it.
type Counts struct {
	Instructions uint64 `json:"warp_instructions"`
	// ThreadInstructions counts the lanes on the path of each.
	ThreadInstructions uint64 `json:"thread_instructions"`
	DivergentBranches  uint64 `json:"divergent_branches"`
	Barriers           uint64 `json:"barrier_arrivals"`
	// A request is one access by a warp, and a sector 32 aligned bytes.
	GlobalRequests uint64 `json:"global_requests"`
	Sectors        uint64 `json:"global_sectors"`
	SharedRequests uint64 `json:"shared_requests"`
	// BankConflicts counts the passes over 32 banks of 4 bytes beyond the fewest that the requests could take.
	BankConflicts uint64 `json:"bank_conflicts"`
	LocalRequests uint64 `json:"local_requests"`
	Atomics       uint64 `json:"atomic_lanes"`
	BulkBytes     uint64 `json:"bulk_copy_bytes"`
}

// counter names a field of Counts. Its weight is roughly the issue slots that one costs, and only orders findings.
type counter struct {
	name   string
	of     func(*Counts) *uint64
	weight float64
}

var counters = []counter{
	{"warp instructions", func(c *Counts) *uint64 { return &c.Instructions }, 1},
	{"thread instructions", func(c *Counts) *uint64 { return &c.ThreadInstructions }, 0},
	{"divergent branches", func(c *Counts) *uint64 { return &c.DivergentBranches }, 8},
	{"barrier arrivals", func(c *Counts) *uint64 { return &c.Barriers }, 16},
	{"global requests", func(c *Counts) *uint64 { return &c.GlobalRequests }, 4},
	{"global sectors", func(c *Counts) *uint64 { return &c.Sectors }, 4},
	{"shared requests", func(c *Counts) *uint64 { return &c.SharedRequests }, 4},
	{"bank conflicts", func(c *Counts) *uint64 { return &c.BankConflicts }, 4},
	{"local requests", func(c *Counts) *uint64 { return &c.LocalRequests }, 8},
	{"atomic lanes", func(c *Counts) *uint64 { return &c.Atomics }, 2},
	{"bulk copy bytes", func(c *Counts) *uint64 { return &c.BulkBytes }, 1.0 / 8},
}

func (c *Counts) add(other *Counts) {
	for _, counter := range counters {
		*counter.of(c) += *counter.of(other)
	}
}

func (c counter) pair(counts *Pair[Counts]) Pair[uint64] {
	return Pair[uint64]{*c.of(&counts.A), *c.of(&counts.B)}
}

func change(p Pair[uint64]) float64 { return float64(p.B) - float64(p.A) }

// weightOfChange says how much the work of some code has changed.
func weightOfChange(counts *Pair[Counts]) (weight float64) {
	for _, counter := range counters {
		weight += counter.weight * math.Abs(change(counter.pair(counts)))
	}
	return weight
}

const (
	maxFindings = 3
	// A finding makes up at least this part of all the change.
	minFindingShare = 0.1
)

func findings(kernel *Kernel) (found []Finding) {
	if kernel.Launches.A == 0 || kernel.Launches.B == 0 {
		return nil
	}
	weigh := func(c counter) float64 { return c.weight * math.Abs(change(c.pair(&kernel.Counts))) }
	ranked := slices.SortedStableFunc(slices.Values(counters), func(a, b counter) int {
		return cmp.Compare(weigh(b), weigh(a))
	})
	for _, counter := range ranked[:maxFindings] {
		if weigh(counter) <= minFindingShare*weightOfChange(&kernel.Counts) {
			break
		}
		total := counter.pair(&kernel.Counts)
		most := slices.MaxFunc(kernel.Lines, func(a, b *Line) int {
			return cmp.Compare(change(counter.pair(&a.Counts))/change(total), change(counter.pair(&b.Counts))/change(total))
		})
		found = append(found, Finding{counter.name, total, slices.Index(kernel.Lines, most)})
	}
	return found
}
