//go:build !purego

package simd

import "testing"

func TestWithoutAVX2(t *testing.T) {
	defer func(was bool) { vectorized = was }(vectorized)
	vectorized = false
	t.Run("programs", TestProgramsMatchPortable)
	t.Run("shapes", TestResolve)
	t.Run("accesses", TestGatherAndScatter)
	t.Run("fills", TestFill)
}
