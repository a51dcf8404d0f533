package tracefmt

import (
	"bytes"
	"math/bits"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

var anyMask = rapid.Custom(func(t *rapid.T) uint32 {
	lane := func() uint32 { return 1 << rapid.IntRange(0, Lanes-1).Draw(t, "lane") }
	switch rapid.IntRange(0, 6).Draw(t, "lanes") {
	case 0:
		return lane()
	case 1:
		first := lane()
		return first | bits.RotateLeft32(first, rapid.IntRange(1, Lanes-1).Draw(t, "gap"))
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
			for range rapid.IntRange(0, 2).Draw(t, "accesses") {
				offset := 4 * rapid.Int64Range(-1, 1).Draw(t, "offset")
				in.Memory = append(in.Memory, MemoryUse{Bytes: 4, Base: register.Draw(t, "base"), Offset: offset})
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
		for range in.Memory {
			step.drawUse(t, mask, subset)
		}
	}
	for left := rapid.IntRange(0, 3).Draw(t, "transfers"); left > 0; left-- {
		step.Transfers = append(step.Transfers, drawTransfer(t, block, left > 1))
	}
	arrivals := []Arrival{{}, {ArriveAndWait, 0, 0}, {ArriveAndContinue, 15, 32}, {WaitOnly, ClusterBarrier, 0}}
	step.Arrival = rapid.SampledFrom(arrivals).Draw(t, "arrival")
	return step
}

func (s *plainStep) drawUse(t *rapid.T, mask uint32, subset *rapid.Generator[uint32]) {
	if rapid.IntRange(0, 7).Draw(t, "own mask") == 7 {
		mask = s.Mask & subset.Draw(t, "access mask")
	}
	if rapid.IntRange(0, 3).Draw(t, "waits") == 3 {
		address, writes := rapid.Uint64().Draw(t, "address"), rapid.Uint32().Draw(t, "writes")
		s.Waits = append(s.Waits, Wait{int32(len(s.Accesses)), Shared, address, writes})
	}
	s.Accesses = append(s.Accesses, drawAccess(t, mask))
}

func drawTransfer(t *rapid.T, block BasicBlock, continues bool) Transfer {
	transfer := Transfer{
		Instruction: rapid.Int32Range(block.First, block.End-1).Draw(t, "instruction"),
		Kind:        TransferKind(rapid.IntRange(0, int(GlobalToCache)).Draw(t, "kind")),
		Continues:   continues && rapid.Bool().Draw(t, "continues"),
		Bytes:       rapid.Uint32Max(maxTransferBytes).Draw(t, "bytes"),
		Box:         Box{Address: rapid.Uint64().Draw(t, "address"), RowBytes: rapid.Uint32Max(256).Draw(t, "row")},
		TensorMap:   rapid.Uint64().Draw(t, "map"),
	}
	if transfer.Kind == GlobalToShared || transfer.Kind == SharedToShared {
		transfer.Blocks, transfer.Barrier = rapid.Uint16Range(1, 7).Draw(t, "blocks"), rapid.Uint32Max(999).Draw(t, "barrier")
	}
	for i := range transfer.Box.Counts {
		transfer.Box.Counts[i], transfer.Box.Strides[i] = rapid.Uint32Range(1, 16).Draw(t, "count"), rapid.Uint64().Draw(t, "stride")
	}
	return transfer
}

// shifted returns the step with all its addresses moved.
func (s plainStep) shifted(by uint64) plainStep {
	s.Accesses, s.Waits, s.Transfers = slices.Clone(s.Accesses), slices.Clone(s.Waits), slices.Clone(s.Transfers)
	for i := range s.Waits {
		s.Waits[i].Writes += uint32(by)
	}
	for i := range s.Transfers {
		s.Transfers[i].Box.Address += by
	}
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
			launch: Launch{Kernel: kernel, Grid: Dim{3, 1, 1}, Cluster: Dim{3, 1, 1}, Block: Dim{64, 1, 1}},
			steps:  func(block, warp int) []plainStep { return warps[block][warp] },
		}
		file := writeTrace(t, s)
		checkTrace(t, file, s)
		if !bytes.Equal(file, writeBackwards(t, s, 0)) {
			t.Fatalf("the order in which blocks end changes the file")
		}
	})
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

func TestFollowersOfAnEntryThatWasTaken(t *testing.T) {
	for _, leaders := range []int{2, tableSize, tableSize + 1} {
		s := streaming(2, 3, leaders+1)
		code, steps := s.launch.Kernel.Instructions, s.steps
		code[leaders].Memory[0].Base, code[leaders].Memory[0].Offset = code[0].Memory[0].Base, 8
		s.steps = func(block, warp int) []plainStep {
			list := steps(block, warp)
			for _, step := range list {
				step.Accesses[leaders] = accessOf(allLanes, func(i int) uint64 { return step.Accesses[0].Addresses[i] + 8 })
			}
			return list
		}
		checkTrace(t, writeTrace(t, s), s)
	}
}
