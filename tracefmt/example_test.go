package tracefmt_test

import (
	"bytes"
	"fmt"
	"log"
	"math/bits"

	"github.com/warpsim/warpsim/tracefmt"
)

// This counts the 32-byte sectors that each access touches. For a file, use tracefmt.Open.
func ExampleReader_Steps() {
	trace := recordStridedLoads()
	r, err := tracefmt.NewReader(bytes.NewReader(trace), int64(len(trace)))
	check(err)
	for step, err := range r.Steps(0) {
		check(err)
		for _, access := range step.Accesses {
			sectors := map[uint64]bool{}
			for lanes := access.Mask; lanes != 0; lanes &= lanes - 1 {
				sectors[access.Address(bits.TrailingZeros32(lanes))/32] = true
			}
			fmt.Printf("block %d, warp %d: %d sectors\n", step.ThreadBlock, step.Warp, len(sectors))
		}
	}
	// Output:
	// block 0, warp 0: 4 sectors
	// block 0, warp 1: 32 sectors
}

func ExampleReader_Outline() {
	trace := recordStridedLoads()
	r, err := tracefmt.NewReader(bytes.NewReader(trace), int64(len(trace)))
	check(err)
	first, whole, err := r.Outline(0, 0, 0)
	check(err)
	second, _, err := r.Outline(0, 0, 1)
	check(err)
	fmt.Println("whole:", whole, "alike:", first == second)
	// Output: whole: true alike: false
}

// recordStridedLoads writes a trace of two warps, which load with strides of 4 and 128 bytes.
func recordStridedLoads() []byte {
	kernel := &tracefmt.Kernel{
		Name: "strided",
		Instructions: []tracefmt.Instruction{
			{Op: "ld", Class: tracefmt.Memory, Memory: []tracefmt.MemoryUse{{Space: tracefmt.Global, Bytes: 4}}},
			{Op: "ret", Class: tracefmt.Exit},
		},
		Blocks: []tracefmt.BasicBlock{{First: 0, End: 2}},
	}
	var trace bytes.Buffer
	w := tracefmt.NewWriter(&trace)
	launch, err := w.Begin(&tracefmt.Launch{Kernel: kernel, Grid: tracefmt.Dim{1, 1, 1}, Block: tracefmt.Dim{64, 1, 1}})
	check(err)
	block := launch.Block(0)
	for warp, stride := range []int32{4, 128} {
		var offsets [tracefmt.Lanes]int32
		for lane := range offsets {
			offsets[lane] = int32(lane) * stride
		}
		block.Warp(warp).Step(0, 0xffffffff)
		block.Warp(warp).Access(0xffffffff, 0x10000, &offsets)
	}
	check(block.End())
	check(launch.End(tracefmt.Outcome{WarpInstructions: 4, ThreadInstructions: 128}))
	check(w.Close())
	return trace.Bytes()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
