package cache

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/warpsim/warpsim/timing/internal/policy"
)

func TestAgreesWithAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, order := range []policy.Order{policy.LeastRecent, policy.FirstIn, policy.Random} {
		for ways := 1; ways <= policy.MaxWays; ways++ {
			tags := New(3, ways, order)
			var held []uint64 // the next to leave is first
			for range 2000 {
				number, hint := random.Uint64N(uint64(2*ways))*977, policy.NoHint
				if len(held) == ways && random.IntN(4) == 0 {
					hint = policy.EvictFirst
				}
				tags.PrefetchLine(1, number)
				line, way := tags.Find(1, number)
				at := slices.Index(held, number)
				if (line != nil) != (at >= 0) {
					t.Fatalf("order %d: found %v for %d in %v", order, line, number, held)
				}
				if line != nil {
					if tags.Touch(1, way, hint); order == policy.FirstIn && hint == policy.NoHint {
						continue
					}
				} else if way = tags.Choose(1, hint); len(held) == ways {
					if at = slices.Index(held, tags.Line(1, way).Number()); at < 0 || at > 0 && order != policy.Random {
						t.Fatalf("order %d: evicted %d from %v", order, tags.Line(1, way).Number(), held)
					}
				}
				if tags.Put(1, way, number); at >= 0 {
					held = slices.Delete(held, at, at+1)
				}
				if hint == policy.EvictFirst {
					held = slices.Insert(held, 0, number)
				} else {
					held = append(held, number)
				}
			}
		}
	}
}

func TestArrivalsOutliveTheLowHalfOfTime(t *testing.T) {
	const now = 5<<32 - 10
	line := NewLine(7)
	line.Expect(3, now, now+50)
	if got := [3]int64{line.Wait(1, now+20), line.Wait(4, now+20), line.Wait(1, now+51)}; got != [3]int64{30, 0, 0} {
		t.Errorf("got waits of %v", got)
	}
	if line.Drop(1); line.Valid() != 2 || line.Number() != 7 {
		t.Errorf("got %+v", line)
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
