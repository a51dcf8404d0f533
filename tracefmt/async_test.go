package tracefmt

import (
	"io"
	"testing"
)

func tileLoad(instruction int32, address uint64, barrier uint32) Transfer {
	return Transfer{
		Instruction: instruction, Blocks: 1, Barrier: barrier, Bytes: 8192, TensorMap: 1 << 30,
		Box: Box{Address: address, RowBytes: 128, Counts: [4]uint32{64, 1, 1, 1}, Strides: [4]uint64{4096}},
	}
}

// pipeline is a producer that goes round four stages, each time waiting for one and loading two tiles into it.
func pipeline(iterations int) *script {
	return &script{
		launch: Launch{Kernel: straightKernel(1, 1), Grid: Dim{64, 1, 1}, Block: Dim{32, 1, 1}},
		steps: func(block, _ int) (steps []plainStep) {
			for i := range uint64(iterations) {
				empty, full, tile := 1024+8*(i%4), uint32(2048+8*(i%4)), uint64(block)<<20+128*i
				steps = append(steps, plainStep{
					Mask: 1, Accesses: []plainAccess{accessOf(1, func(int) uint64 { return empty })},
					Waits:     []Wait{{0, Shared, empty, uint32(128 * (i/4 + 1))}},
					Transfers: []Transfer{tileLoad(0, 1<<40+tile, full), tileLoad(0, 2<<40+32*tile, full)},
				})
			}
			return steps
		},
	}
}

func TestPipelineCostsAlmostNothing(t *testing.T) {
	short, long := writeTrace(t, pipeline(16)), writeTrace(t, pipeline(512))
	checkTrace(t, long, pipeline(512))
	if grown := len(long) - len(short); grown > 32 {
		t.Errorf("496 more iterations in each of 64 blocks take %d bytes", grown)
	}
}

func TestBadTransfersAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*Transfer){
		"another block's instruction": func(t *Transfer) { t.Instruction = 1 },
		"unknown kind":                func(t *Transfer) { t.Kind, t.Blocks = GlobalToCache+1, 0 },
		"no destination":              func(t *Transfer) { t.Blocks = 0 },
		"outside the cluster":         func(t *Transfer) { t.Blocks = 2 },
		"no rows":                     func(t *Transfer) { t.Box.Counts[2] = 0 },
		"too many rows":               func(t *Transfer) { t.Box.Counts = [4]uint32{1 << 16, 1 << 16, 1 << 16, 1 << 16} },
		"no end":                      func(t *Transfer) { t.Continues = true },
	} {
		l, err := NewWriter(io.Discard).Begin(&pipeline(1).launch)
		must(t, err)
		step, block := pipeline(1).steps(0, 0)[0], l.Block(0)
		spoil(&step.Transfers[1])
		if step.record(block.Warp(0)); block.End() == nil {
			t.Errorf("%s: the transfer is accepted", name)
		}
	}
}

func TestBlocksGoClusterByCluster(t *testing.T) {
	l := Launch{Grid: Dim{4, 4, 2}, Cluster: Dim{2, 2, 1}}
	for block, want := range map[int]Dim{1: {1, 0, 0}, 2: {0, 1, 0}, 4: {2, 0, 0}, 11: {1, 3, 0}, 31: {3, 3, 1}} {
		if got := l.Position(block); got != want || l.Rank(block) != want[0]%2+2*(want[1]%2) {
			t.Errorf("block %d is at %v with rank %d, want %v", block, got, l.Rank(block), want)
		}
	}
}
