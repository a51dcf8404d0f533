package l1

import (
	"testing"

	"github.com/warpsim/warpsim/timing/internal/policy"
)

func TestRangesAndStridesSpreadOverTheSets(t *testing.T) {
	const ways = 4
	for _, sets := range []int{40, 232, 256, 432, 480} {
		for stride := uint64(1); stride <= 1<<16; stride *= 2 {
			lines := uint64(sets * ways / 2)
			if stride == 1 {
				lines = uint64(sets * ways * 95 / 100)
			}
			var cache tags
			cache.reset(sets, ways, policy.Replacement{})
			var hits uint64
			for i := range 2 * lines {
				if _, found := cache.claim(12345+i%lines*stride, policy.NoHint); found {
					hits++
				}
			}
			if hits < lines*9/10 {
				t.Errorf("%d sets keep %d of %d lines that are %d apart", sets, hits, lines, stride)
			}
		}
	}
}
