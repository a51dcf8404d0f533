package fatbin

import (
	"encoding/binary"

	"github.com/warpsim/warpsim/functional"
)

// Pack returns a container in which Read finds all the sources for a GPU.
func Pack(gpu Target, sources []functional.Source) []byte {
	var entries []byte
	for _, source := range sources {
		padded := len(source.Text)&^7 + 8
		entries, _ = binary.Append(entries, binary.LittleEndian, entryHeader{ // it fails only for a type of no fixed size
			Kind: kindPTX, HeaderBytes: uint32(binary.Size(entryHeader{})), PayloadBytes: uint64(padded),
			Architecture: gpu.architecture(),
		})
		entries = append(append(entries, source.Text...), make([]byte, padded-len(source.Text))...)
	}
	header := append([]byte(containerMagic), 1, 0, ContainerHeaderBytes, 0)
	return append(binary.LittleEndian.AppendUint64(header, uint64(len(entries))), entries...)
}
