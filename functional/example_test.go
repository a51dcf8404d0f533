package functional_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"log"
	"maps"
	"math/bits"
	"slices"

	"github.com/warpsim/warpsim/functional"
)

// smooth sets out[i] to in[i] + in[i+1] for 256 elements, and adds in[0] to the first 16.
const smooth = `.version 8.0
.target sm_80
.address_size 64
.entry smooth(.param .u64 in, .param .u64 out) {
	.reg .b32 %r<4>; .reg .b64 %d<4>; .reg .pred %first;
	ld.param.u64 %d0, [in]; ld.param.u64 %d1, [out]; mov.u32 %r0, %tid.x;
	mad.wide.u32 %d2, %r0, 4, %d0; mad.wide.u32 %d3, %r0, 4, %d1;
	ld.global.u32 %r1, [%d2];
	ld.global.u32 %r2, [%d2+4];
	setp.lt.u32 %first, %r0, 16; mov.u32 %r3, 0;
	@%first ld.global.u32 %r3, [%d0];
	add.u32 %r1, %r1, %r2; add.u32 %r1, %r1, %r3;
	st.global.u32 [%d3], %r1;
}`

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// runSmooth launches the kernel on in[i] = i+1, and returns its first results.
func runSmooth(observe func(*functional.Kernel) functional.Observer) (first [4]uint32) {
	// With one job, thread blocks run in order, and an observer needs no lock.
	device := functional.NewDevice(functional.Options{Jobs: 1})
	defer func() { _ = device.Close() }()
	kernel := orExit(orExit(device.Load("smooth.ptx", []byte(smooth))).Kernel("smooth"))
	in, out := orExit(device.Allocate("in", 4*257)), orExit(device.Allocate("out", 4*256))
	for i := range uint32(257) {
		binary.LittleEndian.PutUint32(in.Data[4*i:], i+1)
	}
	orExit(device.Run(context.Background(), functional.Launch{
		Kernel: kernel, Grid: functional.Dim{1, 1, 1}, Block: functional.Dim{256, 1, 1},
		Params:   orExit(binary.Append(nil, binary.LittleEndian, []uint64{in.Address, out.Address})),
		Observer: observe(kernel),
	}))
	orExit(binary.Decode(out.Data, binary.LittleEndian, &first))
	return first
}

// eachLoad is an observer that calls a function for each load by a warp.
type eachLoad struct {
	kernel *functional.Kernel
	visit  func(*functional.Instruction, *functional.Access)
}

func (o eachLoad) Block(int) functional.BlockObserver { return o }
func (o eachLoad) End() error                         { return nil }

func (o eachLoad) Step(_ int, step *functional.Step) {
	for i := range step.Accesses {
		access := &step.Accesses[i]
		if in := &o.kernel.Instructions[access.Instruction]; in.Op == "ld" {
			o.visit(in, access)
		}
	}
}

func Example() {
	fmt.Println(runSmooth(func(*functional.Kernel) functional.Observer { return nil }))
	// Output: [4 6 8 10]
}

// This counts the threads' memory reads by line. With line information, Instruction.Source has the source's own lines.
func Example_readsByLine() {
	reads := map[int]int{}
	runSmooth(func(kernel *functional.Kernel) functional.Observer {
		return eachLoad{kernel, func(in *functional.Instruction, access *functional.Access) {
			reads[in.Line] += bits.OnesCount32(access.Mask)
		}}
	})
	for _, line := range slices.Sorted(maps.Keys(reads)) {
		fmt.Printf("line %d: %d reads\n", line, reads[line])
	}
	// Output:
	// line 8: 256 reads
	// line 9: 256 reads
	// line 11: 16 reads
}

// This builds a histogram of reuse distances: how many other 32-byte sectors were read since a sector's last read.
func Example_reuseDistance() {
	const sectorBytes, firstUse = 32, -1
	var recent []uint64 // the most recent first
	histogram := map[int]int{}
	runSmooth(func(kernel *functional.Kernel) functional.Observer {
		return eachLoad{kernel, func(_ *functional.Instruction, access *functional.Access) {
			sectors := map[uint64]bool{}
			for lanes := access.Mask; lanes != 0; lanes &= lanes - 1 {
				sectors[access.Address(bits.TrailingZeros32(lanes))/sectorBytes] = true
			}
			for _, sector := range slices.Sorted(maps.Keys(sectors)) {
				distance := slices.Index(recent, sector)
				if histogram[distance]++; distance != firstUse {
					recent = slices.Delete(recent, distance, distance+1)
				}
				recent = slices.Insert(recent, 0, sector)
			}
		}}
	})
	fmt.Println("first use:", histogram[firstUse])
	for _, distance := range slices.Sorted(maps.Keys(histogram))[1:] {
		fmt.Printf("distance %d: %d\n", distance, histogram[distance])
	}
	// Output:
	// first use: 33
	// distance 0: 6
	// distance 1: 1
	// distance 3: 32
	// distance 4: 1
}
