package fatbin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
)

// Resources is what each thread of a kernel takes.
type Resources struct{ Registers, StackBytes int }

// The section .nv.info is records of a format, an attribute and a 16-bit word. In one format that word is the length of
// what follows, which for these attributes is a symbol's index and a value.
const (
	recordBytes        = 4
	formatSized        = 4
	attributeStack     = 0x12
	attributeRegisters = 0x2f

	versionOffset = 20
	maxRegisters  = 255
	// unknownStack is the stack of a kernel that recurses.
	unknownStack = 1<<32 - 1
)

// cubinArchitecture reads e_flags, whose layout changed with version 8 of the ABI.
func cubinArchitecture(image []byte) (uint32, error) {
	var header elf.Header64
	if _, err := binary.Decode(image, binary.LittleEndian, &header); err != nil || elf.Machine(header.Machine) != elf.EM_CUDA {
		return 0, errors.New("this ELF file is not a cubin")
	}
	if header.Ident[elf.EI_ABIVERSION] >= 8 {
		header.Flags >>= 8
	}
	return header.Flags & 0xff, nil
}

// resources gives nothing for a damaged cubin: the PTX runs without it, and its registers are then estimated.
func (e entry) resources() map[string]Resources {
	image, err := e.unpack()
	if err != nil || len(image) < versionOffset+4 {
		return nil
	}
	// Before CUDA 13, e_version is the toolkit's, which the library refuses.
	image = slices.Clone(image)
	binary.LittleEndian.PutUint32(image[versionOffset:], uint32(elf.EV_CURRENT))
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil || slices.ContainsFunc(file.Sections, func(s *elf.Section) bool { return s.Flags&elf.SHF_COMPRESSED != 0 }) {
		return nil
	}
	symbols, err := file.Symbols()
	section := file.Section(".nv.info")
	if err != nil || section == nil {
		return nil
	}
	records, err := section.Data()
	if err != nil {
		return nil
	}
	return readInfo(records, symbols)
}

func readInfo(records []byte, symbols []elf.Symbol) map[string]Resources {
	all := map[string]Resources{}
	for len(records) >= recordBytes {
		format, attribute, size := records[0], records[1], int(binary.LittleEndian.Uint16(records[2:]))
		if records = records[recordBytes:]; format != formatSized {
			continue
		}
		content := records[:min(size, len(records))]
		if records = records[len(content):]; len(content) != 8 {
			continue
		}
		// The library leaves out the null symbol.
		symbol, value := binary.LittleEndian.Uint32(content)-1, binary.LittleEndian.Uint32(content[4:])
		if symbol >= uint32(len(symbols)) {
			continue
		}
		r := all[symbols[symbol].Name]
		if attribute == attributeRegisters && value <= maxRegisters {
			r.Registers = int(value)
		} else if attribute == attributeStack && value != unknownStack {
			r.StackBytes = int(value)
		}
		all[symbols[symbol].Name] = r
	}
	return all
}
