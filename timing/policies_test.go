package timing

import (
	"math/bits"
	"reflect"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/timing/policy"
)

// stamps is LRU, as a user would write it.
type stamps struct {
	ways  int
	used  []int
	clock int
}

func (s *stamps) Admit(policy.Access) bool      { return true }
func (s *stamps) Hit(a policy.Access, way int)  { s.Fill(a, way) }
func (s *stamps) Fill(a policy.Access, way int) { s.clock++; s.used[a.Set*s.ways+way] = s.clock }

func (s *stamps) Victim(a policy.Access) (oldest int) {
	set := s.used[a.Set*s.ways:][:s.ways]
	for way := range set {
		if set[way] < set[oldest] {
			oldest = way
		}
	}
	return oldest
}

// closed admits nothing, and adds up what it is told of stores.
type closed struct{ policy.Cache }

var (
	storesSeen       = policy.NewCounter("stores", "stores")
	instructionsSeen = policy.NewCounter("instructions", "the sum of their instructions")
	warpsSeen        = policy.NewCounter("warps", "the sum of their warps")
)

func (closed) Admit(a policy.Access) bool {
	if a.Kind == policy.Store && a.Hint == policy.NoHint {
		a.Count(storesSeen, 1)
		a.Count(instructionsSeen, uint64(a.Instruction))
		a.Count(warpsSeen, uint64(a.Warp))
	}
	return false
}

func init() {
	policy.RegisterCache("stamps", func(g policy.Geometry) policy.Cache {
		return &stamps{ways: g.Ways, used: make([]int, g.Sets*g.Ways)}
	})
	policy.RegisterCache("closed", func(policy.Geometry) policy.Cache { return closed{} })
	policy.RegisterMapping("modulo", func(piece uint64, units, parts int) (int, int) {
		return int(piece % uint64(units)), int(piece / uint64(units) % uint64(parts))
	})
	policy.RegisterScheduler("stay-or-oldest", func(w policy.Warps) int {
		warp := w.Last
		if w.Ready>>warp&1 == 0 {
			for warp = bits.TrailingZeros32(w.Ready); w.Older(warp) != 0; {
				warp = bits.TrailingZeros32(w.Older(warp))
			}
		}
		return warp
	})
}

var smallCaches = []string{"sm.count=8", "l2.size=160KiB", "l2.slices=4", "l2.dirty_share=1", "l2.partial_share=1"}

func TestUsersPoliciesMatchTheirBuiltInTwins(t *testing.T) {
	trace := mixed(t, 200, 6)
	under := func(key, name string, jobs int) *Result {
		return run(t, device(t, h100(t, append(smallCaches, key+"="+name)...), jobs), trace)
	}
	for _, c := range []struct{ key, users, twin, other string }{
		{"l1.replacement", "stamps", "lru", "fifo"}, {"l2.replacement", "stamps", "lru", "fifo"},
		{"l2.mapping", "modulo", "linear", "hash"}, {"dram.mapping", "modulo", "linear", "hash"},
		{"sm.scheduler", "stay-or-oldest", "greedy-oldest", "greedy-youngest"},
	} {
		got := under(c.key, c.users, 2)
		if !reflect.DeepEqual(got, under(c.key, c.twin, 1)) || reflect.DeepEqual(got, under(c.key, c.other, 1)) {
			t.Errorf("%s: %s must equal %s and differ from %s", c.key, c.users, c.twin, c.other)
		}
	}
}

func TestAPolicySeesAccessesAndMayBypass(t *testing.T) {
	const warps, storeAt = 4, 3
	g := h100(t, "l1.replacement=closed", "l2.replacement=closed", "l2.partitions=1")
	d, trace := device(t, g, 1), copying(t, 1, warps)
	run(t, d, trace)
	again := run(t, d, trace).Metrics
	for name, want := range map[string]float64{
		"dram__bytes_read.sum": warps * 128, "dram__bytes_write.sum": warps * 128,
		"warpsim__l1_policy_stores.sum": warps, "warpsim__l2_policy_stores.sum": warps,
		"warpsim__l1_policy_instructions.sum": warps * storeAt, "warpsim__l2_policy_instructions.sum": warps * storeAt,
		"warpsim__l2_policy_warps.sum": again["warpsim__l1_policy_warps.sum"],
	} {
		if got := again[name]; got != want || got == 0 {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}

func TestTakenAndOddNamesPanic(t *testing.T) {
	for name, want := range map[string]string{"lru": "is taken", "a,b": "must start with"} {
		func() {
			defer func() {
				if message, _ := recover().(string); !strings.Contains(message, want) {
					t.Errorf("%s: got %q", name, message)
				}
			}()
			policy.RegisterCache(name, nil)
		}()
	}
}

func TestHitsAndMissesAddUpAtEachLevel(t *testing.T) {
	const l1, l2 = "l1tex__t_sectors_pipe_lsu_mem_global_op_", "lts__t_sectors_srcunit_"
	trace := mixed(t, 200, 6)
	for _, replacement := range []string{"lru", "random", "bimodal", "closed"} {
		settings := append(smallCaches, "l1.replacement="+replacement, "l2.replacement="+replacement)
		m := run(t, device(t, h100(t, settings...), 1), trace).Metrics
		for name, hits := range m {
			stem, isHits := strings.CutSuffix(name, "_lookup_hit.sum")
			if all, misses := m[stem+".sum"], m[stem+"_lookup_miss.sum"]; isHits && hits+misses != all {
				t.Errorf("%s: %s has %v hits and %v misses in %v", replacement, stem, hits, misses, all)
			}
		}
		missed, arrived := m[l1+"ld_lookup_miss.sum"], m[l2+"tex_op_read.sum"]+m["warpsim__network_coalesced_sectors.sum"]
		if missed != arrived || missed == 0 {
			t.Errorf("%s: %v sectors miss the L1, and %v reach the L2 or share a reply", replacement, missed, arrived)
		}
		// A miss fetches its sectors and perhaps as many beside them, and a partly written sector is read as it leaves.
		missed = m[l2+"tex_op_read_lookup_miss.sum"] + m["warpsim__l2_atomic_sectors_lookup_miss.sum"]
		least, most := missed-m[l2+"ltcfabric_lookup_hit.sum"], 2*missed+m[l2+"tex_op_write.sum"]
		if read := m["dram__bytes_read.sum"] / 32; read < least || read > most {
			t.Errorf("%s: DRAM reads %v sectors, for %v to %v", replacement, read, least, most)
		}
	}
}
