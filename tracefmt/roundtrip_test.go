package tracefmt

import (
	"bytes"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// plainStep is a step with every address spelled out, and 0 in inactive lanes.
type plainStep struct {
	Block    int32
	Mask     uint32
	Guards   []uint32
	Accesses []plainAccess
	Waits    []Wait
	Arrival  Arrival
}

type plainAccess struct {
	Mask      uint32
	Addresses [Lanes]uint64
}

// fataler is what testing.TB and rapid.T have in common.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func accessOf(mask uint32, address func(lane int) uint64) plainAccess {
	access := plainAccess{Mask: mask}
	for lane := range Lanes {
		if mask>>lane&1 != 0 {
			access.Addresses[lane] = address(lane)
		}
	}
	return access
}

func (a *plainAccess) record(w *WarpWriter) {
	var offsets [Lanes]int32
	base := a.Addresses[bits.TrailingZeros32(a.Mask)%Lanes]
	for rest := a.Mask; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros32(rest)
		offsets[lane] = int32(a.Addresses[lane] - base)
		if base+uint64(offsets[lane]) != a.Addresses[lane] {
			w.Scattered(a.Mask, &a.Addresses)
			return
		}
	}
	w.Access(a.Mask, base, &offsets)
}

func (s *plainStep) record(w *WarpWriter) {
	w.Step(s.Block, s.Mask)
	for _, guard := range s.Guards {
		w.Guard(guard)
	}
	for i := range s.Accesses {
		s.Accesses[i].record(w)
	}
	for _, wait := range s.Waits {
		w.Wait(wait)
	}
	if s.Arrival.Kind != NoArrival {
		w.Arrive(s.Arrival)
	}
}

// spellOut also checks that the three ways to get at addresses agree.
func spellOut(t fataler, step *Step) plainStep {
	plain := plainStep{Block: step.Block, Mask: step.Mask, Arrival: step.Arrival}
	plain.Guards, plain.Waits = append(plain.Guards, step.Guards...), append(plain.Waits, step.Waits...)
	for _, access := range step.Accesses {
		var offsets [Lanes]int64
		access.Pattern.Offsets(&offsets)
		stride, linear := access.Pattern.Stride()
		plain.Accesses = append(plain.Accesses, accessOf(access.Mask, func(lane int) uint64 {
			onLine := int64(lane-bits.TrailingZeros32(access.Mask)) * stride
			if access.Address(lane) != access.Base+uint64(offsets[lane]) || linear && offsets[lane] != onLine {
				t.Fatalf("lane %d of %+v has offset %d and stride %d", lane, access, offsets[lane], stride)
			}
			return access.Address(lane)
		}))
	}
	return plain
}

// script is a launch and the steps of each of its warps.
type script struct {
	launch Launch
	steps  func(block, warp int) []plainStep
}

func (s *script) recordBlock(b *BlockWriter, block int) {
	for warp := range s.launch.Warps() {
		for _, step := range s.steps(block, warp) {
			step.record(b.Warp(warp))
		}
	}
}

func writeTrace(t fataler, scripts ...*script) []byte {
	t.Helper()
	var file bytes.Buffer
	w := NewWriter(&file)
	for _, s := range scripts {
		l, err := w.Begin(&s.launch)
		must(t, err)
		for block := range s.launch.Grid.Count() {
			b := l.Block(block)
			s.recordBlock(b, block)
			must(t, b.End())
		}
		must(t, l.End(s.launch.Outcome))
	}
	must(t, w.Close())
	return file.Bytes()
}

func openTrace(t fataler, file []byte) *Reader {
	t.Helper()
	r, err := NewReader(bytes.NewReader(file), int64(len(file)))
	must(t, err)
	return r
}

func checkTrace(t fataler, file []byte, scripts ...*script) {
	t.Helper()
	r := openTrace(t, file)
	if len(r.Launches()) != len(scripts) {
		t.Fatalf("%d launches, want %d", len(r.Launches()), len(scripts))
	}
	var cursor Cursor
	var step Step
	for launch, s := range scripts {
		if got := r.Launches()[launch]; !reflect.DeepEqual(got, &s.launch) {
			t.Fatalf("launch %d is %+v with %+v, want %+v with %+v", launch, got, got.Kernel, s.launch, s.launch.Kernel)
		}
		for index := range s.launch.Grid.Count() * s.launch.Warps() {
			block, warp := index/s.launch.Warps(), index%s.launch.Warps()
			must(t, r.Warp(launch, block, warp, &cursor))
			for i, want := range s.steps(block, warp) {
				if !cursor.Next(&step) {
					t.Fatalf("block %d, warp %d ends at step %d: %v", block, warp, i, cursor.Err())
				}
				if got := spellOut(t, &step); !got.equal(&want) {
					t.Fatalf("block %d, warp %d, step %d is\n%x, want\n%x", block, warp, i, got, want)
				}
			}
			if cursor.Next(&step) || cursor.Err() != nil {
				t.Fatalf("block %d, warp %d does not end cleanly: %v", block, warp, cursor.Err())
			}
		}
	}
}

func (s *plainStep) equal(o *plainStep) bool {
	return s.Block == o.Block && s.Mask == o.Mask && s.Arrival == o.Arrival && slices.Equal(s.Guards, o.Guards) &&
		slices.Equal(s.Accesses, o.Accesses) && slices.Equal(s.Waits, o.Waits)
}

var anyMask = rapid.Custom(func(t *rapid.T) uint32 {
	lane := func() uint32 { return 1 << rapid.IntRange(0, Lanes-1).Draw(t, "lane") }
	switch rapid.IntRange(0, 6).Draw(t, "lanes") {
	case 0:
		return lane()
	case 1:
		return lane() | lane()
	case 2:
		return ^lane()
	case 3:
		return rapid.Uint32Min(1).Draw(t, "mask")
	}
	return allLanes
})

func drawKernel(t *rapid.T) *Kernel {
	register := rapid.Custom(func(t *rapid.T) Operand {
		return Operand{Kind: Register, Value: rapid.Uint64Range(0, 2).Draw(t, "register")}
	})
	kernel := &Kernel{Name: "drawn", RegisterBits: []uint8{1, 32, 64}}
	blocks := rapid.Int32Range(1, 4).Draw(t, "blocks")
	for range blocks {
		first := len(kernel.Instructions)
		for range rapid.IntRange(1, 5).Draw(t, "instructions") {
			in := Instruction{Op: "op", Dst: []Operand{register.Draw(t, "dst")}}
			if rapid.Bool().Draw(t, "guarded") {
				in.Guard = register.Draw(t, "guard")
			}
			if rapid.Bool().Draw(t, "memory") {
				offset := 4 * rapid.Int64Range(-1, 1).Draw(t, "offset")
				in.Memory = &MemoryUse{Bytes: 4, Base: register.Draw(t, "base"), Offset: offset}
			}
			if rapid.Bool().Draw(t, "branch") {
				in.Targets = []int32{rapid.Int32Range(0, blocks-1).Draw(t, "target")}
			}
			kernel.Instructions = append(kernel.Instructions, in)
		}
		kernel.Blocks = append(kernel.Blocks, BasicBlock{First: int32(first), End: int32(len(kernel.Instructions))})
	}
	return kernel
}

// drawAccess favours small numbers, so that predictions are often right and often nearly right.
func drawAccess(t *rapid.T, mask uint32) plainAccess {
	number := rapid.OneOf(rapid.SampledFrom([]uint64{0, 4, 8, ^uint64(3)}), rapid.Uint64())
	base, stride := number.Draw(t, "base"), number.Draw(t, "stride")
	if rapid.IntRange(0, 2).Draw(t, "shape") > 0 {
		return accessOf(mask, func(lane int) uint64 { return base + uint64(lane)*stride })
	}
	width, shift := rapid.IntRange(1, 64).Draw(t, "width"), rapid.IntRange(0, 63).Draw(t, "shift")
	return accessOf(mask, func(int) uint64 { return base + rapid.Uint64().Draw(t, "offset")&(1<<width-1)<<shift })
}

func drawStep(t *rapid.T, kernel *Kernel) plainStep {
	step := plainStep{Block: rapid.Int32Range(0, int32(len(kernel.Blocks)-1)).Draw(t, "block")}
	step.Mask = anyMask.Draw(t, "mask")
	subset := rapid.OneOf(anyMask, rapid.Just(uint32(0)))
	block := kernel.Blocks[step.Block]
	for _, in := range kernel.Instructions[block.First:block.End] {
		mask := step.Mask
		if in.Guard.Kind != NoOperand {
			mask &= subset.Draw(t, "guard")
			step.Guards = append(step.Guards, mask)
		}
		if in.Memory == nil {
			continue
		}
		if rapid.IntRange(0, 7).Draw(t, "own mask") == 7 {
			mask = step.Mask & subset.Draw(t, "access mask")
		}
		if rapid.IntRange(0, 7).Draw(t, "waits") == 7 {
			address, writes := rapid.Uint64().Draw(t, "address"), rapid.Uint32().Draw(t, "writes")
			step.Waits = append(step.Waits, Wait{int32(len(step.Accesses)), Shared, address, writes})
		}
		step.Accesses = append(step.Accesses, drawAccess(t, mask))
	}
	step.Arrival = rapid.SampledFrom([]Arrival{{}, {ArriveAndWait, 0, 0}, {ArriveAndContinue, 15, 32}}).Draw(t, "arrival")
	return step
}

// shifted returns the step with all its addresses moved.
func (s plainStep) shifted(by uint64) plainStep {
	s.Accesses = slices.Clone(s.Accesses)
	for i, access := range s.Accesses {
		s.Accesses[i] = accessOf(access.Mask, func(lane int) uint64 { return access.Addresses[lane] + by })
	}
	return s
}

// drawWarp draws loops over a few steps, each with its own stride.
func drawWarp(t *rapid.T, pool []plainStep) (steps []plainStep) {
	for range rapid.IntRange(0, 4).Draw(t, "loops") {
		body := rapid.SliceOfN(rapid.SampledFrom(pool), 1, 3).Draw(t, "body")
		stride := rapid.SampledFrom([]uint64{0, 4, 128, 1 << 63}).Draw(t, "stride")
		for i := range rapid.Uint64Range(1, 5).Draw(t, "iterations") {
			for _, step := range body {
				steps = append(steps, step.shifted(i*stride))
			}
		}
	}
	return steps
}

func TestAnyWarpRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kernel := drawKernel(t)
		pool := make([]plainStep, rapid.IntRange(1, 8).Draw(t, "steps"))
		for i := range pool {
			pool[i] = drawStep(t, kernel)
		}
		var warps [3][2][]plainStep
		for i := range 6 {
			warps[i/2][i%2] = drawWarp(t, pool)
		}
		s := &script{
			launch: Launch{Kernel: kernel, Grid: Dim{3, 1, 1}, Block: Dim{64, 1, 1}},
			steps:  func(block, warp int) []plainStep { return warps[block][warp] },
		}
		file := writeTrace(t, s)
		checkTrace(t, file, s)
		if !bytes.Equal(file, writeBackwards(t, s, 0)) {
			t.Fatalf("the order in which blocks end changes the file")
		}
	})
}

// writeBackwards ends the last block first, with so many bytes of memory to hold those that wait.
func writeBackwards(t fataler, s *script, budget int) []byte {
	var file bytes.Buffer
	w := NewWriter(&file)
	l, err := w.Begin(&s.launch)
	must(t, err)
	l.spool.budget = budget
	for block := s.launch.Grid.Count() - 1; block >= 0; block-- {
		b := l.Block(block)
		s.recordBlock(b, block)
		must(t, b.End())
	}
	must(t, l.End(s.launch.Outcome))
	must(t, w.Close())
	return file.Bytes()
}

func TestAnyPatternRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		step := plainStep{Mask: anyMask.Draw(t, "mask")}
		step.Accesses = []plainAccess{drawAccess(t, step.Mask)}
		s := &script{
			launch: Launch{Kernel: straightKernel(1, 1), Grid: Dim{1, 1, 1}, Block: Dim{32, 1, 1}},
			steps:  func(int, int) []plainStep { return []plainStep{step} },
		}
		checkTrace(t, writeTrace(t, s), s)
	})
}

// straightKernel has basic blocks of loads, each load with its own base register.
func straightKernel(blocks, loads int) *Kernel {
	kernel := &Kernel{Name: fmt.Sprint("straight", blocks), RegisterBits: bytes.Repeat([]byte{64}, loads)}
	for block := range blocks {
		for load := range loads {
			use := &MemoryUse{Space: Global, Bytes: 4, Base: Operand{Kind: Register, Value: uint64(load)}}
			kernel.Instructions = append(kernel.Instructions, Instruction{Op: "ld", Class: Memory, Memory: use})
		}
		kernel.Blocks = append(kernel.Blocks, BasicBlock{First: int32(block * loads), End: int32((block + 1) * loads)})
	}
	return kernel
}
