package launchfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"testing"
)

// The checksums are those of the arrays that tools/corpus/launchfile.py makes. The count gives each of three
// goroutines a share.
func TestContentsMatchTheReferenceReading(t *testing.T) {
	for _, c := range []struct {
		spec     string
		checksum uint32
	}{
		{`"type": "f32", "uniform": [-1, 1], "seed": 1`, 0xdd46cad2},
		{`"type": "f32", "uniform": [0.1, 7.3]`, 0xa30c2eba},
		{`"type": "f64", "uniform": [-0.3, 1e9], "seed": 2`, 0x9ce86783},
		{`"type": "f16", "uniform": [-7e4, 7e4], "seed": 3`, 0xbb4affa2},
		{`"type": "f16", "uniform": [-1e-4, 1e-4]`, 0x5d0dce21},
		{`"type": "bf16", "uniform": [-2, 3], "seed": 4`, 0xdfde617b},
		{`"type": "e4m3", "uniform": [-500, 500]`, 0x35dba850},
		{`"type": "e4m3", "uniform": [-0.1, 0.1]`, 0x05a9c30c},
		{`"type": "e5m2", "uniform": [-7e4, 7e4]`, 0x08b514b3},
		{`"type": "f32", "iota": [0.1, 0.7]`, 0xb530bf97},
		{`"type": "f64", "iota": [0.1, -0.3]`, 0x7b9895ed},
		{`"type": "f16", "iota": [-3000, 0.5]`, 0xed437623},
		{`"type": "e5m2", "iota": [-40, 0.125]`, 0xcfadd8ab},
		{`"type": "s8", "uniform": [-128, 127], "seed": 5`, 0x9520b97e},
		{`"type": "u16", "uniform": [7, 7]`, 0x0062d936},
		{`"type": "s32", "uniform": [-5, 1499999], "seed": 6`, 0x800d75c0},
		{`"type": "u64", "uniform": [1, 18446744073709551615]`, 0xc1914303},
		{`"type": "s64", "uniform": [-3, 9007199254740993]`, 0xf881b8cc},
		{`"type": "u8", "iota": [250, 3]`, 0xf56b2251},
		{`"type": "u64", "iota": [5, -1]`, 0x10f613d9},
		{`"type": "f16", "bits": true, "seed": 18446744073709551615`, 0x38801b00},
		{`"type": "f64", "bits": true`, 0xf4278bee},
		{`"type": "u32", "values": [-1, 4294967298, 3]`, 0xde7767c0},
		{`"type": "bf16", "values": [0.1, -0, -0.0, 1e39, 3]`, 0x8527825a},
		{`"type": "s16"`, 0xc4d1c5e5},
	} {
		t.Run(c.spec, func(t *testing.T) {
			file := mustLoad(t, launchFile(`"x": {"count": 600001, `+c.spec+`}`, plainLaunch), nil)
			if got := crc32.ChecksumIEEE(file.Buffers[0].Data); got != c.checksum {
				t.Errorf("the checksum is %#x, want %#x", got, c.checksum)
			}
		})
	}
}

func numPy(dtype, fortran, shape, data string) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }  \n", dtype, fortran, shape)
	return string(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))) + header + data
}

func loadDataFile(t *testing.T, name, data, more string) (*File, error) {
	t.Helper()
	spec := fmt.Sprintf(`"x": {"type": "bf16", "file": "../inputs/%s"%s}`, name, more)
	return load(t, launchFile(spec, plainLaunch), map[string]string{"inputs/" + name: data})
}

func TestDataFiles(t *testing.T) {
	const want = "aAbBcCdDeEfFgGhHiIjJkKlL"
	for name, data := range map[string]string{
		"raw.bin":        want,
		"flat.npy":       numPy("<u2", "False", "(12,)", want),
		"opaque.npy":     numPy("|V2", "False", "(3, 4)", want),
		"big-endian.npy": numPy(">f2", "False", "(3, 4)", "AaBbCcDdEeFfGgHhIiJjKkLl"),
		"fortran.npy":    numPy("<i2", "True", "(2, 3, 2)", "aAgGcCiIeEkKbBhHdDjJfFlL"),
	} {
		file, err := loadDataFile(t, name, data, `, "count": 12`)
		if err != nil {
			t.Error(err)
		} else if got := file.Buffers[0].Data; !bytes.Equal(got, []byte(want)) {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
}

func TestUnfitDataFiles(t *testing.T) {
	for _, c := range []struct{ name, data, more, want string }{
		{"a.bin", "abc", "", "launch.json:2: buffers.x.file: inputs/a.bin has 3 bytes, which is not a whole number"},
		{"a.bin", "abcd", `, "count": 3`, "buffers.x.count: inputs/a.bin holds 2 elements, not 3"},
		{"a.bin", "", "", "holds no elements"},
		{"a.npy", "just some text", "", "a.npy: cannot read its NumPy header"},
		{"a.npy", "\x93NUMPY\x01\x00\x04\x00{}", "", "a.npy: its NumPy header is damaged"},
		{"a.npy", numPy("<f4", "False", "(1,)", "abcd"), "", "(<f4) have 4 bytes, and the buffer's type has 2"},
		{"a.npy", numPy("|O", "False", "(1,)", "ab"), "", `the dtype "|O" is not a plain number`},
		{"a.npy", numPy("<u2", "False", "(3,)", "abcd"), "", "cut short"},
		{"a.npy", numPy("<u2", "False", "(4294967296, 4294967296)", "ab"), "", "cut short"},
	} {
		_, err := loadDataFile(t, c.name, c.data, c.more)
		expectError(t, err, c.want)
	}
}
