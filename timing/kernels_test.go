package timing

import (
	"bytes"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/tracefmt"
)

const allLanes = 0xffffffff

// Registers below wide have 32 bits, and those from there to flag have 64.
const (
	wide = 16
	flag = 20
)

type operands = []tracefmt.Operand

func reg(n uint64) tracefmt.Operand { return tracefmt.Operand{Kind: tracefmt.Register, Value: n} }
func imm(n uint64) tracefmt.Operand { return tracefmt.Operand{Kind: tracefmt.Immediate, Value: n} }

func special(name string) tracefmt.Operand {
	return tracefmt.Operand{Kind: tracefmt.Special, Name: name}
}

// op makes an instruction from a mnemonic whose last suffix is its type.
func op(class tracefmt.Class, mnemonic string, dst tracefmt.Operand, src ...tracefmt.Operand) tracefmt.Instruction {
	parts := strings.Split(mnemonic, ".")
	last := len(parts) - 1
	in := tracefmt.Instruction{Op: parts[0], Modifiers: parts[1:last], Types: parts[last:], Class: class, Src: src}
	if dst.Kind != tracefmt.NoOperand {
		in.Dst = operands{dst}
	}
	return in
}

func access(mnemonic string, use tracefmt.MemoryUse, data tracefmt.Operand) tracefmt.Instruction {
	if use.Bytes, use.Base = 4, reg(wide); use.Space == tracefmt.Shared || use.Space == tracefmt.Constant {
		use.Base = reg(0)
	}
	in := op(tracefmt.Memory, mnemonic, tracefmt.Operand{}, use.Base, data)
	if use.Direction == tracefmt.Load {
		in = op(tracefmt.Memory, mnemonic, data, use.Base)
	}
	in.Memory = []tracefmt.MemoryUse{use}
	return in
}

func load(space tracefmt.Space, to uint64) tracefmt.Instruction {
	return access("ld.u32", tracefmt.MemoryUse{Space: space}, reg(to))
}

func store(space tracefmt.Space, from uint64) tracefmt.Instruction {
	return access("st.u32", tracefmt.MemoryUse{Space: space, Direction: tracefmt.Store}, reg(from))
}

var (
	threadIndex = op(tracefmt.Move, "mov.u32", reg(0), special("%tid.x"))
	pointer     = op(tracefmt.Integer, "mul.wide.u32", reg(wide), reg(0), imm(4))
	barrier     = tracefmt.Instruction{Op: "bar", Modifiers: []string{"sync"}, Class: tracefmt.Barrier, Src: operands{imm(0)}}
	exit        = tracefmt.Instruction{Op: "ret", Class: tracefmt.Exit}
)

// kernel joins basic blocks. Each leads to the next, and to its last instruction's targets.
func kernel(blocks ...[]tracefmt.Instruction) *tracefmt.Kernel {
	k := &tracefmt.Kernel{Name: "test", File: "test.ptx", Language: "ptx", Target: "sm_90"}
	k.RegisterBits = append(append(bytes.Repeat([]byte{32}, wide), bytes.Repeat([]byte{64}, flag-wide)...), 1)
	for i, code := range blocks {
		b := tracefmt.BasicBlock{First: int32(len(k.Instructions)), Successors: code[len(code)-1].Targets}
		if i+1 < len(blocks) {
			b.Successors = append([]int32{int32(i + 1)}, b.Successors...)
		}
		k.Instructions = append(k.Instructions, code...)
		b.End = int32(len(k.Instructions))
		k.Blocks = append(k.Blocks, b)
	}
	for i := range k.Instructions {
		k.Instructions[i].Line = i + 1
	}
	return k
}

func strided(w *tracefmt.WarpWriter, base uint64, stride int32) {
	var offsets [tracefmt.Lanes]int32
	for lane := range offsets {
		offsets[lane] = int32(lane) * stride
	}
	w.Access(allLanes, base, &offsets)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// record writes a trace of one launch, whose warps do what path says.
func record(t testing.TB, l tracefmt.Launch, path func(w *tracefmt.WarpWriter, block, warp int)) *tracefmt.Reader {
	t.Helper()
	var file bytes.Buffer
	writer := tracefmt.NewWriter(&file)
	launch, err := writer.Begin(&l)
	must(t, err)
	for index := range l.Grid.Count() {
		block := launch.Block(index)
		for warp := range l.Warps() {
			path(block.Warp(warp), index, warp)
		}
		must(t, block.End())
	}
	must(t, launch.End(l.Outcome))
	must(t, writer.Close())
	reader, err := tracefmt.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	must(t, err)
	return reader
}

func launchOf(k *tracefmt.Kernel, blocks, warps int) tracefmt.Launch {
	return tracefmt.Launch{Kernel: k, Grid: tracefmt.Dim{blocks, 1, 1}, Block: tracefmt.Dim{warps * tracefmt.Lanes, 1, 1}}
}

func loopTo(block int32) tracefmt.Instruction {
	return tracefmt.Instruction{Op: "bra", Class: tracefmt.Branch, Guard: reg(flag), Targets: []int32{block}}
}

// mixedKernel uses every unit in a loop with a barrier.
func mixedKernel() *tracefmt.Kernel {
	const integer, float = tracefmt.Integer, tracefmt.Float
	head := load(tracefmt.Global, 1)
	head.NoUnroll = true
	k := kernel(
		[]tracefmt.Instruction{
			threadIndex, pointer, op(tracefmt.Move, "mov.u32", reg(9), special("%ctaid.x")),
			op(tracefmt.Move, "ld.param.u32", reg(10), tracefmt.Operand{Kind: tracefmt.Parameter}),
			op(integer, "xor.b32", reg(11), reg(10), imm(5)), op(integer, "shl.b32", reg(11), reg(11), imm(3)),
			op(tracefmt.Move, "mov.u32", reg(12), imm(0)), op(integer, "mad.lo.s32", reg(8), reg(9), reg(10), reg(0)),
		},
		[]tracefmt.Instruction{head, store(tracefmt.Shared, 1), barrier},
		[]tracefmt.Instruction{
			load(tracefmt.Shared, 2), load(tracefmt.Constant, 3), load(tracefmt.Global, 7),
			op(float, "fma.rn.f32", reg(4), reg(2), reg(3), reg(7)), op(integer, "mad.lo.s32", reg(4), reg(4), reg(4), reg(8)),
			op(tracefmt.Transcendent, "ex2.approx.ftz.f32", reg(5), reg(4)),
			op(float, "fma.rn.f16x2", reg(5), reg(5), reg(5), reg(4)),
			op(tracefmt.Collective, "shfl.sync.idx.b32", reg(6), reg(5), reg(0), imm(31), imm(allLanes)),
			op(integer, "xor.b32", reg(6), reg(6), reg(11)), op(integer, "mul.wide.u32", reg(wide+1), reg(6), reg(6)),
			op(float, "fma.rn.f64", reg(wide+1), reg(wide+1), reg(wide+1), reg(wide+1)),
			op(integer, "xor.b64", reg(wide), reg(wide), reg(wide+1)), store(tracefmt.Global, 6),
			op(integer, "add.s32", reg(12), reg(12), imm(1)), op(tracefmt.Compare, "setp.lt.s32", reg(flag), reg(12), reg(10)),
			loopTo(1),
		},
		[]tracefmt.Instruction{
			access("red.add.u32", tracefmt.MemoryUse{Space: tracefmt.Global, Direction: tracefmt.Reduction}, reg(6)),
			{Op: "membar", Modifiers: []string{"gl"}, Class: tracefmt.Fence}, exit,
		})
	k.SharedBytes = 4000
	return k
}

// mixed streams through memory, rereads a table and scatters a little. Its warps end in two halves.
func mixed(t testing.TB, blocks, trips int) *tracefmt.Reader {
	const warps = 8
	return record(t, launchOf(mixedKernel(), blocks, warps), func(w *tracefmt.WarpWriter, block, warp int) {
		w.Step(0, allLanes)
		for trip := range trips {
			piece := uint64((block*trips+trip)*warps + warp)
			w.Step(1, allLanes)
			strided(w, 1<<30+piece*256, 8)
			strided(w, uint64(warp)*128, 4)
			w.Arrive(tracefmt.Arrival{Kind: tracefmt.ArriveAndWait})
			w.Step(2, allLanes)
			if trip+1 < trips {
				w.Guard(allLanes)
			} else {
				w.Guard(0)
			}
			strided(w, 0, 8)
			strided(w, piece%7*128, 4*int32(piece%2))
			strided(w, 2<<30+piece*piece%97*1024, 4+124*int32(piece%8/7))
			strided(w, 3<<30+piece*128, 4)
		}
		for _, half := range []uint32{0xffff, 0xffff0000} {
			w.Step(3, half)
			w.Access(half, 4<<30+uint64(block)*512, &[tracefmt.Lanes]int32{})
		}
	})
}

// copying is a kernel whose warps each load a line and store another.
func copying(t testing.TB, blocks, warps int) *tracefmt.Reader {
	k := kernel([]tracefmt.Instruction{threadIndex, pointer, load(tracefmt.Global, 1), store(tracefmt.Global, 1), exit})
	return record(t, launchOf(k, blocks, warps), func(w *tracefmt.WarpWriter, block, warp int) {
		w.Step(0, allLanes)
		strided(w, 1<<30+uint64(block*warps+warp)*128, 4)
		strided(w, 2<<30+uint64(block*warps+warp)*128, 4)
	})
}

// flags is a kernel whose one-warp blocks each wait for the flag that awaited names, if any, and then raise their own.
func flags(t testing.TB, blocks int, awaited func(block int) (int, bool)) *tracefmt.Reader {
	k := kernel([]tracefmt.Instruction{
		threadIndex, pointer, access("ld.volatile.u32", tracefmt.MemoryUse{Space: tracefmt.Global, Coherent: true}, reg(1)),
		access("st.volatile.u32",
			tracefmt.MemoryUse{Space: tracefmt.Global, Direction: tracefmt.Store, Coherent: true, Signals: true}, reg(1)),
		exit,
	})
	address := func(block int) uint64 { return 0x10000 + uint64(block)*128 }
	return record(t, launchOf(k, blocks, 1), func(w *tracefmt.WarpWriter, block, _ int) {
		other, waits := awaited(block)
		w.Step(0, 1)
		w.Access(1, address(other), &[tracefmt.Lanes]int32{})
		w.Access(1, address(block), &[tracefmt.Lanes]int32{})
		if waits {
			w.Wait(tracefmt.Wait{Space: tracefmt.Global, Address: address(other), Writes: 1})
		}
	})
}
