package lower

import (
	"fmt"
	"strings"
	"testing"
)

func TestReloadsEvictOnlyWhereRegistersAreShort(t *testing.T) {
	const values, registers = 48, 32
	var text strings.Builder
	text.WriteString("mov.u32 r0 %tid.x; ld.local.u64 d0 r0; ld.volatile.global.f32 r1 d0;")
	each := func(format string) {
		for i := range values {
			fmt.Fprintf(&text, format, 100+i)
		}
		text.WriteString("bar.sync 0;")
	}
	each("ld.volatile.global.f32 r%d d0;")
	each("st.volatile.global.f32 d0 r%d;")
	each("st.volatile.global.f32 d0 r%d;")
	// The last block reads only the value that has waited longest.
	k := assemble(text.String() + "st.volatile.global.f32 d0 r1; ret")
	k.MaxRegisters = registers
	p, err := Kernel(k, h100)
	if err != nil {
		t.Fatal(err)
	}
	count := func(b int32, mnemonic string) int { return len(positions(regionOf(t, p, b), mnemonic)) }
	if loads, stores := count(1, "LDL.SPILL"), count(1, "STL.SPILL"); stores == 0 || loads < values-registers+stores {
		t.Errorf("the crowded block has %d loads and %d stores:\n%v", loads, stores, p)
	}
	if loads, stores := count(3, "LDL.SPILL"), count(3, "STL.SPILL"); loads != 1 || stores != 0 {
		t.Errorf("the last block has %d loads and %d stores, want 1 and 0:\n%v", loads, stores, p)
	}
}

// spillsInLoop counts the spill loads and stores of a loop over values, each of which has a start, a step and an end.
func spillsInLoop(t *testing.T, values, registers int, start, step, end string) (loads, stores int) {
	t.Helper()
	each := func(format string) string {
		var text strings.Builder
		for i := range values {
			text.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(100+i)) + ";")
		}
		return text.String()
	}
	k := assemble("mov.u32 r0 %tid.x; ld.local.u64 d0 r0; ld.local.u64 d1 r0+8;" + each(start) + "top:; nounroll;" +
		each(step) + "ld.volatile.global.u32 r1 d0; setp.ne.s32 p1 r1 0; @p1 bra top;" + each(end) +
		"st.global.u64 d0 d1; ret")
	k.MaxRegisters = registers
	p, err := Kernel(k, h100)
	if err != nil {
		t.Fatal(err)
	}
	loop := regionOf(t, p, 1)
	return len(positions(loop, "LDL.SPILL")), len(positions(loop, "STL.SPILL"))
}

func TestValuesWithoutALastingUpperHalfTakeOneRegister(t *testing.T) {
	const (
		load  = "ld.volatile.global.u64 d# d0"
		carry = "and.b64 d2 d# 0xffffffff; add.s64 d# d2 d1; shr.u64 d1 d# 32"
		sum   = "add.s64 d1 d1 d#"
	)
	for _, c := range []struct {
		name, start, step, end string
		spills                 bool
	}{
		{"zero", "ld.volatile.global.u64 d2 d0; and.b64 d# d2 0xffffff", sum, sum, false},
		{"unknown", load, sum, sum, true},
		{"soon dead", load, carry, "st.volatile.global.u32 d0 d#", false},
		{"read at the end", load, carry, "st.volatile.global.u64 d0 d#", true},
	} {
		if loads, _ := spillsInLoop(t, 40, 64, c.start, c.step, c.end); loads > 0 != c.spills {
			t.Errorf("upper halves %s: %d reloads", c.name, loads)
		}
	}
}

func TestAModestOverflowOfUnchangedValuesStoresNothing(t *testing.T) {
	const store = "st.volatile.global.u32 d0 r#"
	if loads, stores := spillsInLoop(t, 70, 64, "ld.volatile.global.u32 r# d0", store, store); loads < 6 || stores != 0 {
		t.Errorf("%d loads and %d stores, want at least 6 and none", loads, stores)
	}
}
