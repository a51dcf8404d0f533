package functional_test

import (
	"context"
	"encoding/binary"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/warpsim/warpsim/functional"
)

const hostAddress = 0x7f00_0000_1000

func loadBody(device *functional.Device, declarations, body string) *functional.Module {
	return must(device.Load("test.ptx", []byte(kernelText(declarations, body))))
}

func kindOf(err error) functional.FaultKind {
	if fault, ok := errors.AsType[*functional.Fault](err); ok {
		return fault.Kind()
	}
	return 255
}

func TestFreedAddressesRestAndAreThenReused(t *testing.T) {
	device := newDevice(t, functional.Options{})
	first := must(device.Allocate("first", 100))
	for buffer, frees := first, 0; frees == 0 || buffer.Address != first.Address; frees++ {
		if err := device.Free(buffer); err != nil || device.BufferAt(buffer.Address) != nil || frees > 2000 {
			t.Fatalf("after %d frees: %v", frees, err)
		}
		if buffer = must(device.Allocate("next", 100)); buffer.Address == first.Address && frees < 1000 {
			t.Fatalf("the address came back after %d frees", frees)
		}
	}
	if device.Free(first) == nil || device.AllocatedBytes() != 100 {
		t.Errorf("a second free passed, or %d bytes are allocated", device.AllocatedBytes())
	}
	if _, err := device.Allocate("huge", 1<<50); !errors.Is(err, functional.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
}

func TestAttachedBuffersMayTouch(t *testing.T) {
	device, memory := newDevice(t, functional.Options{}), make([]byte, 128)
	high, low := must(device.Attach("high", hostAddress+64, memory[64:])), must(device.Attach("low", hostAddress, memory[:64]))
	for _, address := range []uint64{hostAddress - 1, hostAddress + 127, functional.SharedWindow, must(device.Allocate("b", 1)).Address} {
		if _, err := device.Attach("overlapping", address, make([]byte, 2)); err == nil {
			t.Errorf("attached at %#x", address)
		}
	}
	if device.BufferAt(hostAddress+63) != low || device.BufferAt(hostAddress+64) != high || device.BufferAt(hostAddress+128) != nil {
		t.Error("BufferAt is wrong at an edge")
	}
	launch := oneThread(loadBody(device, "", "st.u32 [%mine], %i;"), hostAddress)
	launch.Block[0] = 32
	if must(device.Run(t.Context(), launch)); memory[60] != 15 || memory[124] != 31 {
		t.Errorf("got %v", memory)
	}
}

func TestManagedVariablesAndUnloading(t *testing.T) {
	memory := make([]byte, 64)
	device := newDevice(t, functional.Options{
		Managed: func(string, int64) (uint64, []byte, error) { return hostAddress, memory, nil },
	})
	module := loadBody(device, ".global .attribute(.managed) .align 4 .u32 m = 5; .global .u32 g;", "red.global.add.u32 [m], 2;")
	launch := oneThread(module, 0)
	if must(device.Run(t.Context(), launch)); memory[0] != 7 {
		t.Errorf("the host sees %d", memory[0])
	}
	if err := module.Unload(); err != nil || len(device.Buffers()) != 0 {
		t.Errorf("%d buffers are left: %v", len(device.Buffers()), err)
	}
	if _, err := device.Run(t.Context(), launch); err == nil || !strings.Contains(err.Error(), "unloaded") {
		t.Errorf("got %v", err)
	}
}

func TestSpinningOnTheHost(t *testing.T) {
	device, flag := newDevice(t, functional.Options{}), make([]byte, 16)
	must(device.Attach("flag", hostAddress, flag))
	launch := oneThread(loadBody(device, "", "L: ld.volatile.u32 %r3, [%out]; setp.eq.u32 %p1, %r3, 0; @%p1 bra L;"), hostAddress)
	launch.Grid[0], launch.Block[0] = 2, 64
	afterAWhile := func(then func() bool) func() bool {
		var asked atomic.Int32
		return func() bool { return asked.Add(1) < 20 || then() }
	}

	launch.HostMayWrite = afterAWhile(func() bool { return false })
	if _, err := device.Run(t.Context(), launch); kindOf(err) != functional.Deadlock {
		t.Errorf("with a host that gave up: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	launch.HostMayWrite = afterAWhile(func() bool { cancel(); return true })
	if _, err := device.Run(ctx, launch); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
	launch.HostMayWrite = afterAWhile(func() bool { flag[0] = 1; return false })
	waited := must(device.Run(t.Context(), launch))
	if prompt := must(device.Run(t.Context(), launch)); waited.WarpInstructions != prompt.WarpInstructions {
		t.Errorf("waiting took %d instructions, not %d", waited.WarpInstructions, prompt.WarpInstructions)
	}
}

func TestBackingOffByTheClockAsksTheHost(t *testing.T) {
	device, flag := newDevice(t, functional.Options{MaxInstructions: 10000}), make([]byte, 16)
	must(device.Attach("flag", hostAddress, flag))
	launch := oneThread(loadBody(device, "", `L: mov.u32 %r2, %clock; nanosleep.u32 %r2;
		ld.volatile.u32 %r3, [%out]; setp.eq.u32 %p1, %r3, 0; @%p1 bra L;`), hostAddress)
	launch.HostMayWrite = func() bool { flag[0] = 1; return true }
	if _, err := device.Run(t.Context(), launch); err != nil {
		t.Error(err)
	}
}

func TestSystemAtomicsLoseNothingToTheHost(t *testing.T) {
	device, words := newDevice(t, functional.Options{Jobs: 1}), new([4]uint32)
	must(device.Attach("counters", hostAddress, unsafe.Slice((*byte)(unsafe.Pointer(words)), 16)))
	launch := oneThread(loadBody(device, "", `red.sys.add.u32 [%out], 1; red.sys.inc.u32 [%out+4], 0xFFFFFFFF;
		mov.b16 %h1, 0x3C00; red.sys.add.noftz.f16 [%out+8], %h1; red.sys.add.noftz.f16 [%out+14], %h1;`), hostAddress)
	const blocks, threads = 256, 1024
	launch.Grid[0], launch.Block[0] = blocks, threads
	var ended atomic.Bool
	rounds := make(chan uint32)
	go func() {
		n := uint32(0)
		for ; !ended.Load(); n++ {
			for i, step := range []uint32{1, 1, 1 << 16} {
				atomic.AddUint32(&words[i], step)
			}
		}
		rounds <- n
	}()
	_, err := device.Run(t.Context(), launch)
	ended.Store(true)
	const mostOnes = 0x6800 // an f16 stops counting at 2048
	n := <-rounds
	if want := [4]uint32{n + blocks*threads, n + blocks*threads, n<<16 | mostOnes, mostOnes << 16}; err != nil || *words != want {
		t.Errorf("the counters are %x (%v), not %x", *words, err, want)
	}
}

func TestCooperativeWorkspace(t *testing.T) {
	device := newDevice(t, functional.Options{})
	out := must(device.Allocate("out", 4))
	launch := oneThread(loadBody(device, "", `mov.u32 %r3, %envreg2; mov.u32 %r4, %envreg1; mov.b64 %d1, {%r3, %r4};
		atom.add.u32 %r5, [%d1+4], 1; st.volatile.u32 [%out], %r5;`), out.Address)
	if _, err := device.Run(t.Context(), launch); kindOf(err) != functional.IllegalAddress {
		t.Errorf("an ordinary launch has a workspace: %v", err)
	}
	launch.Cooperative, launch.Grid[0] = true, 3
	for range 2 {
		if must(device.Run(t.Context(), launch)); binary.LittleEndian.Uint32(out.Data) != 2 {
			t.Errorf("the last block found %v", out.Data)
		}
	}
}

func TestFaultCodes(t *testing.T) {
	for body, want := range map[string]int{
		"st.u32 [0], 0;":                                700,
		"st.u32 [%out+4096], 0;":                        700,
		"st.u32 [0x100000000000], 0;":                   700,
		"call endless, ();":                             700,
		"L: ld.volatile.u32 %r3, [%out]; bra L;":        702,
		"L: bra L;":                                     702,
		"call __assertfail, (0, 0, 0, 0, 1);":           710,
		"add.u32 %r3, %i, 16; bar.sync %r3;":            715,
		"st.u32 [%out+1], 0;":                           716,
		"cvta.const.u64 %d1, c; st.u32 [%d1], 0;":       717,
		"q: .callprototype _ (); call %out, (), q;":     718,
		"t: .branchtargets L; brx.idx %r1, t; L: exit;": 718,
		"trap;": 719,
	} {
		_, err := trial{
			declarations: `.const .u32 c; .func endless() { call endless, (); }
				.extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);`,
			body: body, options: functional.Options{MaxInstructions: 1e5},
		}.try(t)
		if fault, ok := errors.AsType[*functional.Fault](err); !ok || fault.Kind().CUDAError() != want {
			t.Errorf("%s: want code %d for %v", body, want, err)
		}
	}
}
