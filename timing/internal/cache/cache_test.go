package cache

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/warpsim/warpsim/timing/internal/policy"
)

func TestAgreesWithAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range policy.Replacements.Names() {
		for ways := 1; ways <= policy.MaxWays; ways++ {
			tags := New(3, ways, policy.Replacements[name])
			var held []uint64 // the next to leave is first
			for range 2000 {
				number := random.Uint64N(uint64(2*ways)) * 977
				tags.PrefetchLine(1, number)
				line, outcome := tags.Claim(1, number)
				at := slices.Index(held, number)
				if (outcome == Hit) != (at >= 0) || (outcome == Replaced) != (at < 0 && len(held) == ways) {
					t.Fatalf("%s: outcome %d for %d in %v", name, outcome, number, held)
				}
				if outcome == Replaced {
					if at = slices.Index(held, line.Number); at < 0 || at > 0 && name != "random" {
						t.Fatalf("%s: evicted %d from %v", name, line.Number, held)
					}
				}
				if outcome == Empty {
					held = append(held, number)
				} else if outcome == Replaced || name == "lru" {
					held = append(slices.Delete(held, at, at+1), number)
				}
				line.Number = number
			}
		}
	}
}

func TestSectors(t *testing.T) {
	for words, want := range map[uint32][2]uint8{
		0: {0, 0}, 1: {1, 0}, 0x80ff0000: {12, 4}, 0x00007fff: {3, 1}, 0xffffffff: {15, 15},
	} {
		if got := [2]uint8{Touched(words), Covered(words)}; got != want {
			t.Errorf("%#x: got %v, want %v", words, got, want)
		}
	}
}
