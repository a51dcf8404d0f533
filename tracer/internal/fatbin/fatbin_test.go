package fatbin_test

import (
	"encoding/binary"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracer/internal/fatbin"
)

var (
	volta, ampere     = fatbin.Target{Major: 7}, fatbin.Target{Major: 8, Minor: 6}
	hopper, blackwell = fatbin.Target{Major: 9}, fatbin.Target{Major: 10}
	fixtures          = []string{"zstd.fatbin", "lz4.fatbin", "plain.fatbin", "scale.cubin"}
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestBestCode(t *testing.T) {
	for _, c := range []struct {
		files     string
		gpu       fatbin.Target
		target    string
		resources fatbin.Resources
	}{
		{"zstd.fatbin", hopper, "sm_90a", fatbin.Resources{Registers: 10, StackBytes: 32}},
		{"zstd.fatbin", ampere, "sm_80", fatbin.Resources{Registers: 10, StackBytes: 32}},
		{"zstd.fatbin", blackwell, "sm_90", fatbin.Resources{}},
		{"lz4.fatbin", hopper, "sm_90", fatbin.Resources{Registers: 10, StackBytes: 32}},
		{"plain.fatbin", hopper, "sm_90", fatbin.Resources{}},
		{"scale.cubin plain.fatbin", hopper, "sm_90", fatbin.Resources{Registers: 10, StackBytes: 32}},
	} {
		var images [][]byte
		for name := range strings.FieldsSeq(c.files) {
			images = append(images, fixture(t, name))
		}
		code, err := fatbin.Read("a.out", c.gpu, images...)
		if err != nil {
			t.Fatal(err)
		}
		module, err := functional.NewDevice(functional.Options{}).Link(code.PTX...)
		if err != nil {
			t.Fatal(err)
		}
		kernel, err := module.Kernel("scale")
		if err != nil {
			t.Fatal(err)
		}
		if resources, _ := code.Resources("scale"); kernel.Target != c.target || resources != c.resources {
			t.Errorf("%s on %v: got %s and %+v", c.files, c.gpu, kernel.Target, resources)
		}
	}
}

func TestTextIsPTX(t *testing.T) {
	code, err := fatbin.Read("m", hopper, []byte("one\x00"), []byte("two"))
	if err != nil || len(code.PTX) != 2 || string(code.PTX[0].Text) != "one" || code.PTX[1].File != "m#2" {
		t.Errorf("got %v, %v", code, err)
	}
}

func TestNoPTXNamesTheCure(t *testing.T) {
	for _, c := range []struct {
		file        string
		gpu         fatbin.Target
		found, cure string
	}{
		{"scale.cubin", hopper, "only code for sm_90,", "-gencode arch=compute_90,code=compute_90"},
		{"zstd.fatbin", volta, "compute_100f, compute_80, compute_90, compute_90a, sm_80, sm_90a", "code=compute_70"},
	} {
		_, err := fatbin.Read("a.out", c.gpu, fixture(t, c.file))
		if !errors.Is(err, fatbin.ErrNoPTX) || !strings.Contains(err.Error(), c.found) || !strings.Contains(err.Error(), c.cure) {
			t.Errorf("%s: got %v", c.file, err)
		}
	}
}

func TestDamage(t *testing.T) {
	const payloadBytes, unpackedBytes = 16 + 8, 16 + 56
	for _, name := range fixtures[:2] {
		whole := fixture(t, name)
		if size, err := fatbin.ContainerBytes(whole[:fatbin.ContainerHeaderBytes]); size != len(whole) {
			t.Errorf("%s has %d bytes, not %d: %v", name, len(whole), size, err)
		}
		flipped := func(at int) []byte {
			data := slices.Clone(whole)
			data[at] ^= 0x40
			return data
		}
		damaged := map[string][]byte{"cut off": whole[:len(whole)-1], "too large": flipped(15), "does not fit": flipped(payloadBytes + 7)}
		if name == "zstd.fatbin" { // its first entry is the PTX for Ampere
			damaged["the limit is 1024 MiB"], damaged["compute_80 is damaged"] = flipped(unpackedBytes+5), flipped(unpackedBytes+2)
		}
		for want, image := range damaged {
			if _, err := fatbin.Read("a.out", ampere, image); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: want an error with %q, got %v", name, want, err)
			}
		}
	}
}

// Entries that are each within the limit are refused together before any is unpacked, or these would be found damaged.
func TestLimitIsForTheWholeModule(t *testing.T) {
	const header, unpackedBytes = fatbin.ContainerHeaderBytes, 56
	whole, order := fixture(t, "zstd.fatbin"), binary.LittleEndian
	first := whole[header:][:uint64(order.Uint32(whole[header+4:]))+order.Uint64(whole[header+8:])]
	order.PutUint64(first[unpackedBytes:], 600<<20)
	image := slices.Concat(order.AppendUint64(slices.Clone(whole[:8]), uint64(2*len(first))), first, first)
	if _, err := fatbin.Read("a.out", ampere, image); err == nil || !strings.Contains(err.Error(), "the limit is 1024 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range fixtures {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, image []byte) {
		code, err := fatbin.Read("a.out", hopper, image, []byte("text"))
		if err != nil {
			return
		}
		if len(code.PTX) == 0 || string(code.PTX[len(code.PTX)-1].Text) != "text" {
			t.Error("the second image is lost")
		}
		if r, ok := code.Resources("scale"); ok && (r.Registers < 1 || r.Registers > 255) {
			t.Errorf("got %+v", r)
		}
	})
}

func TestCheckProgram(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("there is no cc")
	}
	const (
		wrapper = `__attribute__((section(".nvFatBinSegment"))) int wrapper = 1; void __cudaRegisterFatBinary(void);`
		use     = "void start(void) { __cudaRegisterFatBinary(); }"
	)
	for source, static := range map[string]bool{
		wrapper + use: false, wrapper + use + "void __cudaRegisterFatBinary(void) {}": true, "int plain;": false,
	} {
		path := filepath.Join(t.TempDir(), "a.so")
		compile := exec.CommandContext(t.Context(), "cc", "-shared", "-fPIC", "-o", path, "-x", "c", "-")
		compile.Stdin = strings.NewReader(source)
		if output, err := compile.CombinedOutput(); err != nil {
			t.Skipf("cc does not build ELF libraries: %s", output)
		}
		if err := fatbin.CheckProgram(path); (err != nil && strings.Contains(err.Error(), "-cudart shared")) != static {
			t.Errorf("%s: got %v", source, err)
		}
	}
	if err := fatbin.CheckProgram("testdata/scale.cu"); err != nil {
		t.Errorf("a file that is not ELF: %v", err)
	}
}
