package functional_test

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/functional/tensormap"
)

// measuredCopy is a line of testdata/tensor/h100.jsonl, which measure.py beside it writes.
type measuredCopy struct {
	Map struct {
		tensormap.Tensor
		Box              []uint32
		Lower, Upper     []int32
		Channels, Pixels uint32
	}
	Copy, Replace     string
	Floats            bool
	Encoded, Replaced string
	Checksum, Bytes   uint32
	Fault             int
}

// measuredMapAt is where the kernel's buffer holds the map, after the tensor and the image of shared memory.
const measuredMapAt = 81920

func (c *measuredCopy) encode(base uint64) (tensormap.Map, error) {
	m := c.Map
	if m.Address += base; m.Box != nil {
		return tensormap.EncodeTiled(m.Tensor, m.Box)
	}
	return tensormap.EncodeIm2col(m.Tensor, m.Lower, m.Upper, m.Channels, m.Pixels)
}

// fill is contents in measure.py.
func (c *measuredCopy) fill(data []byte) {
	specials := []uint32{0, 0x80000000, 1, 0x807FFFFF, 0x7F800000, 0xFF800000, 0x7FC00001, 0xFF800001, 0x7F7FFFFF,
		0x3F801000, 0x3F803000, 0x00001000, 0x00003000, 0x00800000, 0x80800001, 0x7FFFFFFF, 0x007FF000}
	for i := range uint32(measuredMapAt / 4) {
		word := 2*i | (2*i+1)<<16
		if c.Floats {
			word = i * 0x9E3779B1
			word = (word ^ word>>15) * 0x85EBCA6B
			if word ^= word >> 13; word%3 == 0 {
				word = specials[word%uint32(len(specials))]
			}
		}
		binary.LittleEndian.PutUint32(data[4*i:], word)
	}
}

func relativeMap(m []byte, base uint64) string {
	return hex.EncodeToString(append(binary.LittleEndian.AppendUint64(nil, binary.LittleEndian.Uint64(m)-base), m[8:64]...))
}

func TestTensorMapsAndCopiesMatchAnH100(t *testing.T) {
	device := functional.NewDevice(functional.Options{Jobs: 1})
	lines, err1 := os.ReadFile("testdata/tensor/h100.jsonl")
	text, err2 := os.ReadFile("testdata/tensor/kernel.ptx")
	buffer, err3 := device.Allocate("buffer", measuredMapAt+132)
	if err := errors.Join(err1, err2, err3); err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(strings.TrimSpace(string(lines)), "\n") {
		var c measuredCopy
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		if err := c.check(t, device, buffer, string(text)); err != nil {
			t.Errorf("line %d: %v", i+1, err)
		}
	}
	if err := device.Close(); err != nil {
		t.Error(err)
	}
}

func (c *measuredCopy) check(t *testing.T, device *functional.Device, buffer *functional.Buffer, text string) error {
	encoded, err := c.encode(buffer.Address)
	switch got := relativeMap(encoded[:], buffer.Address); {
	case err != nil && c.Encoded == "":
		return nil
	case err != nil:
		return err
	case got != c.Encoded:
		return fmt.Errorf("the map is %s, want %q", got, c.Encoded)
	case c.Copy == "":
		return nil
	}
	module, err := device.Load("kernel.ptx", []byte(strings.NewReplacer("REPLACE", c.Replace, "COPY", c.Copy).Replace(text)))
	if err != nil {
		return err
	}
	kernel, err := module.Kernel("k")
	if err != nil {
		return err
	}
	c.fill(buffer.Data)
	tail := buffer.Data[measuredMapAt:]
	copy(tail, encoded[:])
	var seen recording
	_, err = device.Run(t.Context(), functional.Launch{
		Kernel: kernel, Grid: functional.Dim{1, 1, 1}, Block: functional.Dim{functional.Lanes, 1, 1},
		Params: binary.LittleEndian.AppendUint64(nil, buffer.Address), Observer: &seen,
	})
	var fault *functional.Fault
	switch checksum, received := crc32.ChecksumIEEE(buffer.Data[:measuredMapAt]), binary.LittleEndian.Uint32(tail[128:]); {
	case c.Fault != 0 && errors.As(err, &fault) && strings.Contains(fault.Instruction.Text, ".tensor."):
		return nil
	case c.Fault != 0:
		return fmt.Errorf("want a fault in the copy, got: %w", err)
	case err != nil:
		return err
	case c.Replace != "" && relativeMap(tail, buffer.Address) != c.Replaced:
		return fmt.Errorf("the changed map is %s, want %s", relativeMap(tail, buffer.Address), c.Replaced)
	case checksum != c.Checksum || received != c.Bytes:
		return fmt.Errorf("got checksum %d and %d bytes, want %d and %d", checksum, received, c.Checksum, c.Bytes)
	}
	var reported uint32
	for _, transfer := range seen.transfers(0) {
		reported += transfer.Bytes
	}
	if c.Bytes != 0 && reported != c.Bytes {
		return fmt.Errorf("the transfers have %d bytes, want %d", reported, c.Bytes)
	}
	return nil
}

// transfers returns those of a block's first warp.
func (r *recording) transfers(block int) (all []functional.Transfer) {
	for _, step := range r.blocks[block].warps[0] {
		all = append(all, step.Transfers...)
	}
	return all
}
