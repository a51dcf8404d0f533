package shadow

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRangesAgreeWithPlainFlags(t *testing.T) {
	const size = 300
	random, flags, plain := rand.New(rand.NewPCG(1, 2)), New(size), make([]bool, size)
	span := func() (uint64, uint64) {
		offset := random.Uint64N(size)
		return offset, 1 + random.Uint64N(min(size-offset, 1<<random.UintN(9)))
	}
	for range 2000 {
		offset, bytes := span()
		raise := random.IntN(3) > 0
		if copy(plain[offset:], slices.Repeat([]bool{raise}, int(bytes))); raise {
			flags.Set(offset, bytes)
		} else {
			flags.Clear(offset, bytes)
		}
		offset, bytes = span()
		if want := !slices.Contains(plain[offset:][:bytes], false); flags.All(offset, bytes) != want {
			t.Fatalf("All(%d, %d) is not %v", offset, bytes, want)
		}
	}
}
