package fatbin

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

const (
	// ContainerHeaderBytes is how much of a container ContainerBytes needs.
	ContainerHeaderBytes = 16
	containerMagic       = "\x50\xed\x55\xba"
	maxContainerBytes    = 1<<31 - 1
	maxUnpackedBytes     = 1 << 30
	// No LZ4 block grows by more than this factor.
	maxLZ4Ratio = 255
)

// The kinds of entry.
const (
	kindPTX   = 1
	kindCubin = 2
)

// The flags of an entry.
const (
	flagLZ4          = 0x2000
	flagZstd         = 0x8000
	flagArchSpecific = 0x100000
	flagFamily       = 0x200000
)

// entry is one compilation of a module.
type entry struct {
	entryHeader
	payload []byte
}

// entryHeader is the part of an entry's header that all kinds have.
type entryHeader struct {
	Kind, _         uint16
	HeaderBytes     uint32
	PayloadBytes    uint64
	CompressedBytes uint32
	_, _            uint32
	// Architecture is 90 for compute capability 9.0.
	Architecture  uint32
	_             uint64
	Flags, _      uint64
	UnpackedBytes uint64
}

// ContainerBytes returns the size of the container that starts with a header.
func ContainerBytes(header []byte) (int, error) {
	if len(header) < ContainerHeaderBytes || !bytes.HasPrefix(header, []byte(containerMagic)) {
		return 0, errors.New("this is not the header of a fat binary")
	}
	headerBytes, rest := headerBytesOf(header), binary.LittleEndian.Uint64(header[8:])
	if headerBytes < ContainerHeaderBytes || rest > maxContainerBytes-uint64(headerBytes) {
		return 0, fmt.Errorf("the fat binary is damaged or too large: it claims a header of %d bytes and %d more, "+
			"and the limit is 2 GiB", headerBytes, rest)
	}
	return headerBytes + int(rest), nil
}

func headerBytesOf(container []byte) int { return int(binary.LittleEndian.Uint16(container[6:])) }

func readContainer(image []byte) (entries []entry, err error) {
	size, err := ContainerBytes(image)
	if err != nil {
		return nil, err
	}
	if size > len(image) {
		return nil, fmt.Errorf("the fat binary is cut off: it has %d of its %d bytes", len(image), size)
	}
	for rest := image[headerBytesOf(image):size]; len(rest) > 0; {
		var e entry
		least, err := binary.Decode(rest, binary.LittleEndian, &e.entryHeader)
		start, left := uint64(e.HeaderBytes), uint64(len(rest))
		if err != nil || start < uint64(least) || start > left || e.PayloadBytes > left-start {
			return nil, fmt.Errorf("the fat binary is damaged: the entry at byte %d does not fit", size-len(rest))
		}
		e.payload, rest = rest[start:][:e.PayloadBytes], rest[start+e.PayloadBytes:]
		entries = append(entries, e)
	}
	return entries, nil
}

func (e entry) compressed() bool { return e.Flags&(flagLZ4|flagZstd) != 0 }

func (e entry) unpackedBytes() uint64 {
	if e.compressed() {
		return e.UnpackedBytes
	}
	return uint64(len(e.payload))
}

func (e entry) unpack() ([]byte, error) {
	if !e.compressed() {
		return e.payload, nil
	}
	if e.UnpackedBytes > maxUnpackedBytes {
		return nil, fmt.Errorf("the code for %v has %d bytes: the limit is %d MiB", e, e.UnpackedBytes, maxUnpackedBytes>>20)
	}
	data, err := e.decompress(e.payload[:min(uint64(e.CompressedBytes), e.PayloadBytes)])
	if err == nil && uint64(len(data)) != e.UnpackedBytes {
		err = fmt.Errorf("it has %d bytes, not %d", len(data), e.UnpackedBytes)
	}
	if err != nil {
		return nil, fmt.Errorf("the compressed code for %v is damaged: %w", e, err)
	}
	return data, nil
}

func (e entry) decompress(packed []byte) ([]byte, error) {
	if e.Flags&flagLZ4 != 0 {
		data := make([]byte, min(e.UnpackedBytes, maxLZ4Ratio*uint64(len(packed))))
		n, err := lz4.UncompressBlock(packed, data)
		return data[:n], err
	}
	decoder, err := zstd.NewReader(nil,
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(max(e.UnpackedBytes, zstd.MinWindowSize)))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(packed, nil)
}

// String names the entry as nvcc's options do.
func (e entry) String() string {
	prefix := map[uint16]string{kindPTX: "compute", kindCubin: "sm"}[e.Kind]
	suffix := map[uint64]string{flagArchSpecific: "a", flagFamily: "f"}[e.Flags&(flagArchSpecific|flagFamily)]
	if prefix == "" {
		prefix = "lto"
	}
	return fmt.Sprintf("%s_%d%s", prefix, e.Architecture, suffix)
}
