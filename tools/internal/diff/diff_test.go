package diff

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracefmt"
	"github.com/warpsim/warpsim/tracer"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s is %+v, want %+v", what, got, want)
	}
}

// rounds is a run of testdata/rounds.ptx. The zero value has 8 blocks, none of which strays.
type rounds struct {
	blocks, stray, hasty int
	values               bool
	// spare goes in front of the buffers, and edits are pairs of old and new PTX.
	spare string
	edits []string
}

func (r rounds) trace(t *testing.T) *tracefmt.Reader {
	t.Helper()
	ptx, err := os.ReadFile("testdata/rounds.ptx")
	must(t, err)
	blocks := cmp.Or(r.blocks, 8)
	file := fmt.Sprintf(`{"ptx": "rounds.ptx", "buffers": {%s
		"x": {"type": "u32", "count": 70000, "iota": [0, 1]}, "y": {"type": "u32", "count": %d}},
		"launches": [{"kernel": "rounds", "grid": %d, "block": 64, "args": ["x", "y", %d, %d]}]}`,
		r.spare, 256*blocks, blocks, cmp.Or(r.stray, 1e9), cmp.Or(r.hasty, 1e9))
	workload, err := tracer.OpenFS(fstest.MapFS{
		"launch.json": {Data: []byte(file)},
		"rounds.ptx":  {Data: []byte(strings.NewReplacer(r.edits...).Replace(string(ptx)))},
		"rounds.cu":   {Data: []byte("start\nload\nshare\nsync\nadd\nsync again\nloop\nstore\n")},
	}, "launch.json", functional.Options{Jobs: 1})
	must(t, err)
	workload.Values = r.values
	var out bytes.Buffer
	must(t, cmp.Or(workload.Trace(t.Context(), &out), workload.Close()))
	return open(t, out.Bytes())
}

func open(t *testing.T, file []byte) *tracefmt.Reader {
	trace, err := tracefmt.NewReader(bytes.NewReader(file), int64(len(file)))
	must(t, err)
	return trace
}

// compare also checks that the result can be written both ways, and that its text has some parts.
func compare(t *testing.T, a, b *tracefmt.Reader, parts ...string) *Result {
	t.Helper()
	result, err := Compare(t.Context(), a, b, Options{})
	must(t, err)
	_, err = json.Marshal(result)
	must(t, err)
	text := Text(result, Pair[string]{"a", "b"}, 8)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from\n%s", part, text)
		}
	}
	return result
}

func (d *Divergence) summary() string {
	if d == nil {
		return "none"
	}
	return fmt.Sprintf("%s in block %d, warp %d, lane %d at %s: %s; %s",
		d.Kind, d.Block, d.Warp, d.Lane, d.Actions.A.Place, d.Actions.A.Does, d.Actions.B.Does)
}

func differencesByLine(k *Kernel) (text string) {
	for _, line := range k.Lines {
		if line.Differences != nil {
			text += fmt.Sprint(cmp.Or(line.Place.A, line.Place.B).Line, line.Differences)
		}
	}
	return text
}

func TestOneChangeInAMillionInstructions(t *testing.T) {
	const blocks = 900
	base := rounds{blocks: blocks}.trace(t)
	same := compare(t, base, rounds{blocks: blocks}.trace(t), "are the same")
	if !same.Same || same.Instructions.A < 1e6 {
		t.Errorf("equal runs give %+v", same)
	}

	k := compare(t, base, rounds{blocks: blocks, stray: 777*64 + 37}.trace(t), "the same code").Kernels[0]
	expect(t, "the stray", k.First.summary(),
		"address in block 777, warp 1, lane 5 at rounds.cu:2: loads 4 bytes from x+0x30994; loads 4 bytes from x+0x30998")
	expect(t, "the stray's lines", differencesByLine(k), "2 map[address:1]")

	k = compare(t, base, rounds{blocks: blocks, edits: []string{"bar.sync 1;", ""}}.trace(t),
		"barrier arrivals 144,000 -> 72,000 (-50.0%), all at\n    rounds.cu:6 (only in A)  sync again").Kernels[0]
	expect(t, "the dropped barrier", k.First.summary(),
		"barrier in block 0, warp 0, lane -1 at rounds.cu:6: waits at barrier 1; loads 4 bytes from x+0x0 in lanes ffffffff")
	expect(t, "the barrier's lines", differencesByLine(k), "6 map[barrier:72000]")

	k = compare(t, base, rounds{blocks: blocks, hasty: 500}.trace(t)).Kernels[0]
	expect(t, "the short loop", k.First.summary(),
		"path in block 500, warp 0, lane 0 at rounds.cu:7: executes it in lanes ffffffff; executes it in lanes 00000000")
	expect(t, "the loop's lines", differencesByLine(k), "7 map[path:2]")
	expect(t, "the instructions saved", k.Counts.A.Instructions-k.Counts.B.Instructions, 2*14)
}

const spare = `"spare": {"type": "u8", "count": 100000},`

func TestPlacementAndNamingDoNotCount(t *testing.T) {
	base := rounds{values: true}.trace(t)
	for what, other := range map[string]rounds{
		"moved buffers":  {values: true, spare: spare},
		"renamed things": {values: true, edits: []string{"%r12", "%r15", "LOOP", "AGAIN", "tile", "stage", "\n", "\n\n"}},
	} {
		expect(t, what, compare(t, base, other.trace(t), "addresses and values").Same, true)
	}
	k := compare(t, base, rounds{values: true, spare: spare, stray: 70}.trace(t)).Kernels[0]
	expect(t, "a stray among moved buffers", k.First.summary(),
		"address in block 1, warp 0, lane 6 at rounds.cu:2: loads 70 from x+0x118; loads 71 from x+0x11c")
	expect(t, "the bytes that differ", k.Output.Bytes, 1)
}

func TestFirstWrongValue(t *testing.T) {
	base := rounds{values: true}.trace(t)
	// Warp 0 reads the wrong value too, but only after the barrier.
	k := compare(t, base, rounds{values: true, stray: 2*64 + 33}.trace(t), "the first at y+0x810").Kernels[0]
	expect(t, "the first value", k.FirstValue.summary(),
		"value in block 2, warp 1, lane 1 at rounds.cu:2: loads 161 from x+0x284; loads 162 from x+0x288")
	expect(t, "the output", k.Output.Stores.A.Does+"; "+k.Output.Stores.B.Does,
		"stores 6440 to y+0x810; stores 6441 to y+0x810")

	k = compare(t, base, rounds{values: true, edits: []string{"add.u32 %r9", "sub.u32 %r9"}}.trace(t),
		"rounds.cu:5  add\n      compiled to other instructions").Kernels[0]
	expect(t, "the first difference", k.First.summary(), "none")
	expect(t, "the first value", k.FirstValue.summary(),
		"value in block 0, warp 0, lane 0 at rounds.cu:8: stores 1280 to y+0x0; stores 4294966016 to y+0x0")

	// The same results in another order, and then with one store left out.
	const first, second = "st.global.u32 [%rd4], %r9;", "st.global.u64 [%rd4+8], %rd3;"
	k = compare(t, base, rounds{values: true, edits: []string{first, second, second, first}}.trace(t),
		"no difference in what the launches store").Kernels[0]
	expect(t, "the kind", k.First.Kind, Sequence)
	compare(t, base, rounds{values: true, edits: []string{second, ""}}.trace(t),
		"4,096 bytes are stored only by A, the first at y+0x8", "stores nothing there")
	compare(t, base, rounds{}.trace(t), "only one trace was recorded with --values")
}

func TestWorkIsCounted(t *testing.T) {
	spread := []string{"%r6, %r2, 4", "%r6, %r2, 16", "%r7, %r7, 4", "%r7, %r7, 16", "[256]", "[1024]", "%r10, 4,", "%r10, 8,"}
	k := compare(t, rounds{}.trace(t), rounds{edits: spread}.trace(t), "static shared bytes: 256 -> 1,024").Kernels[0]
	const warps, passes = 16, 16 * 40
	expect(t, "A", k.Counts.A, Counts{
		Instructions: 19*warps + 14*passes, ThreadInstructions: 32 * (19*warps + 14*passes), Barriers: 2 * passes,
		GlobalRequests: passes + 2*warps, Sectors: 4*passes + 32*warps, SharedRequests: 2 * passes,
	})
	expect(t, "the findings", k.Findings, []Finding{
		{"bank conflicts", Pair[uint64]{0, 3 * 2 * passes}, 2},
		{"global sectors", Pair[uint64]{4*passes + 32*warps, 8*passes + 32*warps}, 1},
	})
	expect(t, "the footprint", k.Footprint, []Footprint{
		{Buffer: "x", Read: Pair[uint64]{2048, 4096}}, {Buffer: "y", Written: Pair[uint64]{8192, 8192}},
	})
	compare(t, rounds{}.trace(t), rounds{blocks: 4}.trace(t), "grid: 8x1x1 -> 4x1x1", "-50.0%")
}
