package lower

import (
	"fmt"
	"strings"
)

// Mnemonic returns the name of Code[i] as NVIDIA's disassembler would roughly give it.
func (r *Region) Mnemonic(i int) string {
	name := r.opcodes[i].name
	if in := r.Code[i]; in.Access != None && in.Bytes != 4 {
		name += fmt.Sprintf(".%d", 8*int(in.Bytes))
	}
	return name
}

// String lists the regions and their code. A predicated arm is in brackets, and so are the slots that an instruction
// waits on.
func (p *Program) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "kernel %s: %d registers\n", p.kernel.Name, p.Registers)
	for _, region := range p.Regions {
		text.WriteString("\nblocks")
		for i, b := range region.Blocks {
			format := " %d"
			if region.absent != nil && region.absent[i] != nil {
				format = " [%d]"
			}
			fmt.Fprintf(&text, format, b)
		}
		text.WriteByte('\n')
		for i, in := range region.Code {
			source := &p.kernel.Instructions[in.Source]
			fmt.Fprintf(&text, "  %-7s %-12s %-5s stall %-2d  step %-2d  line %d: %s\n",
				slotList(in.Wait), region.Mnemonic(i), signalText(in.Signal), in.Stall, in.Step,
				source.Line, source.Text)
		}
	}
	return text.String()
}

func slotList(mask uint16) string {
	if mask == 0 {
		return ""
	}
	var slots []int
	for slot := range Slots {
		if mask>>slot&1 != 0 {
			slots = append(slots, slot)
		}
	}
	return fmt.Sprint(slots)
}

func signalText(slot int8) string {
	if slot == None {
		return ""
	}
	return fmt.Sprintf("-> %d", slot)
}
