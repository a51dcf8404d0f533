package launchfile

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/warpsim/warpsim/functional"
)

// module returns PTX whose kernel "work" has the given parameters.
func module(params string) string {
	return `.version 8.0
.target sm_90
.address_size 64
.global .align 4 .u32 table[4] = {1, 2, 3, 4};
.const .align 4 .u32 weights[2] = {5, 6};
.visible .entry work(` + params + `) { ret; }`
}

// launchFile puts its buffers on line 2 and its launch on line 3.
func launchFile(buffers, launch string) string {
	return fmt.Sprintf("{\"ptx\": \"k.ptx\",\n\"buffers\": {%s},\n\"launches\": [{%s}]}\n", buffers, launch)
}

const plainLaunch = `"kernel": "work", "grid": [1], "block": [32]`

// load reads case/launch.json from among the given files. Unless they have one, k.ptx has no parameters.
func load(t *testing.T, text string, others map[string]string) (*File, error) {
	t.Helper()
	files := fstest.MapFS{"case/launch.json": {Data: []byte(text)}, "case/k.ptx": {Data: []byte(module(""))}}
	for name, data := range others {
		files[name] = &fstest.MapFile{Data: []byte(data)}
	}
	device := functional.NewDevice(functional.Options{})
	t.Cleanup(func() { _ = device.Close() })
	return Load(Files{files}, "case/launch.json", device, 3)
}

func mustLoad(t *testing.T, text string, others map[string]string) *File {
	t.Helper()
	file, err := load(t, text, others)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error: %v\nwant one with: %s", err, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := launchFile(`"é": {"type": "u8", "count": 1000, "iota": [2, 1]}`,
		`"kernel": "work", "grid": [256], "block": [32, 2], "shared": 64, "registers": 40`)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":        clean,
		"BOM":          "\ufeff" + clean,
		"UTF-16":       wide,
		"CRLF":         strings.ReplaceAll(clean, "\n", "\r\n"),
		"tabs":         strings.ReplaceAll(clean, " ", "\t"),
		"trailing NUL": clean + "\x00",
		"exponent":     strings.ReplaceAll(clean, "1000", "1e3"),
		"point":        strings.NewReplacer("256", "256.0", "[2, 1]", "[2.0, 0.1E1]").Replace(clean),
		"bare grid":    strings.ReplaceAll(clean, "[256]", "256"),
	} {
		t.Run(name, func(t *testing.T) {
			file := mustLoad(t, text, nil)
			buffer, launch := file.Buffers[0], file.Launches[0]
			got := fmt.Sprintf("%s %d %v %v %v %d %d", buffer.Name, len(buffer.Data), buffer.Data[:3],
				launch.Grid, launch.Block, launch.SharedBytes, launch.Registers)
			if want := "é 1000 [2 3 4] (256,1,1) (32,2,1) 64 40"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestMistakesNameTheirCauseAndLine(t *testing.T) {
	buffer := func(spec string) string { return launchFile(`"x": {`+spec+`}`, plainLaunch) }
	launch := func(old, typed string) string { return launchFile("", strings.Replace(plainLaunch, old, typed, 1)) }
	for _, c := range []struct{ text, want string }{
		{"", "launch.json:1: not a launch file"},
		{"//\n// PTX\n.version 8.0", "launch.json:1: not a launch file"},
		{"[]", "launch.json:1: expected an object, found an array"},
		{"{\n\"ptx\": \"k.ptx\",\n}", "launch.json:3: not valid JSON"},
		{"{\n\"ptx\": ", "launch.json:2: not valid JSON: unexpected end"},
		{"{}\n{}", "launch.json:2: not valid JSON"},
		{`{"ptx": ` + strings.Repeat("[", 20000), "exceeded max depth"},
		{"{" + strings.Repeat(" ", maxLaunchFileBytes), "too large: the limit is 16 MiB"},
		{`{}`, `launch.json:1: the key "ptx" is missing`},
		{`{"ptx": "gone.ptx"}`, "launch.json:1: ptx: open case/gone.ptx"},
		{`{"ptx": "."}`, "is not a regular file"},
		{`{"ptx": "k.ptx", "launches": []}`, "launches: give at least one launch"},
		{`{"ptx": "k.ptx", "launch": []}`, `unknown key "launch" (did you mean "launches"?)`},
		{buffer(`"type": "u8", "count": 1, "count": 2`), "launch.json:2: buffers.x.count: duplicate key"},
		{buffer(`"type": "float", "count": 1`), `launch.json:2: buffers.x.type: unknown type "float" (known: u8, s8`},
		{buffer(`"type": "u8"`), `buffers.x: the key "count" is missing`},
		{buffer(`"type": "u8", "count": 0`), "0 is too small: it must be at least 1"},
		{buffer(`"type": "u8", "count": 1.5`), "expected a whole number, found 1.5"},
		{buffer(`"type": "u8", "count": "64"`), `expected a number, found the string "64"`},
		{buffer(`"type": "u8", "count": 1e999999999`), "is too large"},
		{buffer(`"type": "f64", "count": 4e18`), "is too large: it can be at most"},
		{buffer(`"type": "u8", "count": 1e15`), `launch.json:2: buffers.x: out of memory: buffer "x" is too large`},
		{buffer(`"type": "u8", "count": 1, "values": []`), "give at least one value"},
		{buffer(`"type": "u8", "count": 1, "values": [1, 0.5]`), "buffers.x.values[1]: expected a whole number"},
		{buffer(`"type": "u8", "count": 1, "values": [1], "bits": true`), `"values" and "bits" both give`},
		{buffer(`"type": "u8", "count": 1, "iota": [1]`), "expected two numbers, found 1"},
		{buffer(`"type": "u8", "count": 1, "uniform": [2, 1]`), "hi at least lo"},
		{buffer(`"type": "u8", "count": 1, "seed": 1`), `a seed goes with "uniform" or "bits"`},
		{launchFile(`"tabel": {"type": "u8", "count": 1, "symbol": true}`, plainLaunch), `(did you mean "table"?)`},
		{launchFile(`"table": {"type": "u32", "count": 5, "symbol": true}`, plainLaunch), "20 bytes do not fit"},
		{launch("work", "wrok"), `launch.json:3: launches[0].kernel: case/k.ptx has no kernel "wrok" (did you mean`},
		{launch("block", "blok"), `launch.json:3: launches[0].blok: unknown key "blok" (did you mean "block"?)`},
		{launch("[1]", "[1, 1, 1, 1]"), "launches[0].grid: expected 1 to 3 sizes, found 4"},
		{launch("[1]", "[1, -2]"), "launches[0].grid[1]: -2 is too small"},
		{launch("[32]", "[64, 32]"), "launch.json:3: launches[0]: kernel work: a block of 2048 threads"},
		{launch("[32]", `[32], "registers": 256`), "it can be at most 255"},
		{launch("[32]", `[32], "args": [1]`), "it takes 0, and 1 are given"},
	} {
		_, err := load(t, c.text, nil)
		expectError(t, err, c.want)
	}
}

func TestSymbolsFillTheModulesVariables(t *testing.T) {
	file := mustLoad(t, launchFile(`"table": {"type": "u32", "count": 2, "symbol": true, "values": [9]},
		"weights": {"type": "u32", "count": 1, "symbol": true}`, plainLaunch), nil)
	// Each variable goes on past its buffer's end, with what the module gave it.
	for i, want := range [][]byte{{9, 0, 0, 0, 9, 0, 0, 0, 3, 0, 0, 0}, {0, 0, 0, 0, 6, 0, 0, 0}} {
		if got := file.Buffers[i].Data[:len(want)]; !bytes.Equal(got, want) {
			t.Errorf("%s holds %v, want %v", file.Buffers[i].Name, got, want)
		}
	}
}
