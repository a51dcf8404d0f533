package tracefmt

import (
	"errors"
	"io"
	"math/bits"
	"testing"
)

func benchmarkScripts(b *testing.B, run func(b *testing.B, s *script) (accesses int)) {
	for _, c := range []struct {
		name   string
		script *script
	}{
		{"loop", streaming(8, 1000, 8)},
		{"short", streaming(4096, 1, 3)},
		{"random", gathering(straightKernel(3, 2), 64, func(int) int { return 50 })},
	} {
		b.Run(c.name, func(b *testing.B) {
			accesses := run(b, c.script)
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(accesses), "ns/access")
		})
	}
}

// heldAccess is an access as a recorder holds it.
type heldAccess struct {
	base    uint64
	offsets *[Lanes]int32
}

// hold shares equal offsets, so that a regular kernel's stay in the CPU's cache as they do when it runs.
func hold(s *script) (steps [][]plainStep, accesses []heldAccess) {
	shared := map[[Lanes]int32]*[Lanes]int32{}
	for warp := range 2 * s.launch.Grid[0] {
		steps = append(steps, s.steps(warp/2, warp%2))
		for _, step := range steps[warp] {
			for _, access := range step.Accesses {
				var offsets [Lanes]int32
				for rest := access.Mask; rest != 0; rest &= rest - 1 {
					lane := bits.TrailingZeros32(rest)
					offsets[lane] = int32(access.Addresses[lane] - access.Addresses[0])
				}
				if shared[offsets] == nil {
					shared[offsets] = &offsets
				}
				accesses = append(accesses, heldAccess{access.Addresses[0], shared[offsets]})
			}
		}
	}
	return steps, accesses
}

func BenchmarkWrite(b *testing.B) {
	benchmarkScripts(b, func(b *testing.B, s *script) int {
		steps, accesses := hold(s)
		w := NewWriter(io.Discard)
		for b.Loop() {
			l, err := w.Begin(&s.launch)
			rest := accesses
			for block := range s.launch.Grid[0] {
				writer := l.Block(block)
				for i := range 2 {
					warp := writer.Warp(i)
					for _, step := range steps[2*block+i] {
						warp.Step(step.Block, step.Mask)
						for _, access := range rest[:len(step.Accesses)] {
							warp.Access(step.Mask, access.base, access.offsets)
						}
						rest = rest[len(step.Accesses):]
					}
				}
				err = errors.Join(err, writer.End())
			}
			must(b, errors.Join(err, l.End(Outcome{})))
		}
		return b.N * len(accesses)
	})
}

func BenchmarkRead(b *testing.B) {
	benchmarkScripts(b, func(b *testing.B, s *script) (accesses int) {
		file := writeTrace(b, s)
		for b.Loop() {
			for step, err := range openTrace(b, file).Steps(0) {
				if err != nil {
					b.Fatal(err)
				}
				accesses += len(step.Accesses)
			}
		}
		return accesses
	})
}
