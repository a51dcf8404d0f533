package tracefmt

import (
	"bytes"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
)

// plainStep is a step with every address spelled out, and 0 in inactive lanes.
type plainStep struct {
	Block     int32
	Mask      uint32
	Guards    []uint32
	Accesses  []plainAccess
	Waits     []Wait
	Transfers []Transfer
	Arrival   Arrival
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

// record gives equal offsets the same pointer, as the executor does.
func (a *plainAccess) record(w *WarpWriter, shared *[]*[Lanes]int32) {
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
	i := slices.IndexFunc(*shared, func(other *[Lanes]int32) bool { return *other == offsets })
	if i < 0 {
		i, *shared = len(*shared), append(*shared, &offsets)
	}
	if !w.Follow(a.Mask, base, (*shared)[i]) {
		w.Access(a.Mask, base, (*shared)[i])
	}
}

func (s *plainStep) record(w *WarpWriter) {
	w.Step(s.Block, s.Mask)
	for _, guard := range s.Guards {
		w.Guard(guard)
	}
	var shared []*[Lanes]int32
	for i := range s.Accesses {
		s.Accesses[i].record(w, &shared)
	}
	for _, wait := range s.Waits {
		w.Wait(wait)
	}
	for _, transfer := range s.Transfers {
		w.Transfer(transfer)
	}
	if s.Arrival.Kind != NoArrival {
		w.Arrive(s.Arrival)
	}
}

// spellOut also checks that the three ways to get at addresses agree.
func spellOut(t fataler, step *Step) plainStep {
	plain := plainStep{Block: step.Block, Mask: step.Mask, Arrival: step.Arrival}
	plain.Guards, plain.Waits = append(plain.Guards, step.Guards...), append(plain.Waits, step.Waits...)
	plain.Transfers = append(plain.Transfers, step.Transfers...)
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
	checkLaunches(t, openTrace(t, file), scripts...)
}

func checkLaunches(t fataler, r *Reader, scripts ...*script) {
	t.Helper()
	if len(r.Launches()) != len(scripts) {
		t.Fatalf("%d launches, want %d", len(r.Launches()), len(scripts))
	}
	var cursor Cursor
	var step Step
	for launch, s := range scripts {
		s.launch.Number = launch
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
					t.Fatalf("block %d, warp %d, step %d is\n%v, want\n%v", block, warp, i, got, want)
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
		slices.Equal(s.Accesses, o.Accesses) && slices.Equal(s.Waits, o.Waits) && slices.Equal(s.Transfers, o.Transfers)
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

// straightKernel has basic blocks of loads, each load with its own base register.
func straightKernel(blocks, loads int) *Kernel {
	kernel := &Kernel{Name: fmt.Sprint("straight", blocks), RegisterBits: bytes.Repeat([]byte{64}, loads)}
	for block := range blocks {
		for load := range loads {
			use := []MemoryUse{{Space: Global, Bytes: 4, Base: Operand{Kind: Register, Value: uint64(load)}}}
			kernel.Instructions = append(kernel.Instructions, Instruction{Op: "ld", Class: Memory, Memory: use})
		}
		kernel.Blocks = append(kernel.Blocks, BasicBlock{First: int32(block * loads), End: int32((block + 1) * loads)})
	}
	return kernel
}
