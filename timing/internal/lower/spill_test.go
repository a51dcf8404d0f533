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
