package compatibility_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tracefmt"
)

// smallGPU starts quickly.
func smallGPU(t testing.TB) *timing.GPU {
	gpu, err := timing.Load("h100")
	must(t, err)
	must(t, errors.Join(gpu.Set("sm.count", "16"), gpu.Set("l2.size", "1MiB")))
	return gpu
}

func replayBytes(ctx context.Context, file []byte, gpu *timing.GPU) (*replay.Report, error) {
	r, err := openBytes(file)
	if err != nil {
		return nil, err
	}
	return replay.Run(ctx, r, gpu, replay.Options{Jobs: 1})
}

func TestCutsAndFlipsGiveTheIntactResultOrARefusal(t *testing.T) {
	gpu, file := smallGPU(t), readFile(t, filepath.Join(released, "values.trace"))
	intact, err := replayBytes(t.Context(), file, gpu)
	must(t, err)
	random, refused, partial := rand.New(rand.NewPCG(1, 2)), 0, 0
	for i := range 1000 {
		damaged, at := slices.Clone(file), random.IntN(len(file))
		if damaged[at] ^= 1 << random.IntN(8); i%2 == 0 {
			damaged = damaged[:at]
		}
		if report, err := replayBytes(t.Context(), damaged, gpu); err != nil {
			refused++
		} else if !sameMetrics(report.Launches, intact.Launches) {
			t.Fatalf("damage at byte %d changes the result", at)
		}
		r, err := tracefmt.NewPartialReader(bytes.NewReader(damaged), int64(len(damaged)))
		if err != nil || len(r.Launches()) == 0 {
			continue
		}
		partial++
		report, err := replay.Run(t.Context(), r, gpu, replay.Options{Jobs: 1})
		if err != nil || !sameMetrics(report.Launches, intact.Launches[:len(r.Launches())]) {
			t.Fatalf("damage at byte %d changes the launches before it (%v)", at, err)
		}
	}
	if t.Logf("%d were refused, and %d had whole launches", refused, partial); refused < 500 || partial == 0 {
		t.Fail()
	}
}

func sameMetrics(a, b []replay.Launch) bool {
	return slices.EqualFunc(a, b, func(a, b replay.Launch) bool { return reflect.DeepEqual(a.Metrics, b.Metrics) })
}

// editBytes is the length of one edit: what to change, two bytes for where, and the new value.
const editBytes = 4

// change makes one edit anywhere below a value. Strings and lists take another from the launch, so they stay plausible.
func change(value reflect.Value, random *rand.Rand, to byte, words []string) {
	switch value.Kind() {
	case reflect.Pointer:
		change(value.Elem(), random, to, words)
	case reflect.Struct:
		change(value.Field(random.IntN(value.NumField())), random, to, words)
	case reflect.Array:
		change(value.Index(random.IntN(value.Len())), random, to, words)
	case reflect.Slice:
		switch length := value.Len(); {
		case length == 0 || random.IntN(8) == 0:
			value.Set(reflect.Append(value, reflect.Zero(value.Type().Elem())))
			change(value.Index(length), random, to, words)
		case random.IntN(8) == 0:
			value.SetLen(length - 1)
		default:
			change(value.Index(random.IntN(length)), random, to, words)
		}
	case reflect.String:
		if value.Type() == reflect.TypeFor[string]() {
			value.SetString(words[random.IntN(len(words))])
		}
	case reflect.Bool:
		value.SetBool(!value.Bool())
	default:
		number := []uint64{uint64(to), uint64(to % 8), 1 << (to % 64), 1<<(to%64) - 1}[random.IntN(4)]
		if value.CanUint() {
			value.SetUint(number)
		} else if value.CanInt() {
			value.SetInt(int64(number))
		}
	}
}

// FuzzReplay replays well-formed traces of launches that no executor would have recorded.
func FuzzReplay(f *testing.F) {
	var files [][]byte
	var words []string
	random := rand.New(rand.NewPCG(3, 4))
	for i, path := range storedTraces(f) {
		files = append(files, readFile(f, path))
		r, err := openBytes(files[i])
		must(f, err)
		for _, in := range r.Launches()[0].Kernel.Instructions {
			words = slices.Concat(words, in.Types, in.Modifiers, []string{in.Op})
		}
		for range 4 {
			edits := make([]byte, 2*editBytes)
			for j := range edits {
				edits[j] = byte(random.Uint32())
			}
			f.Add(uint8(i), edits)
		}
	}
	slices.Sort(words)
	words = slices.Compact(words)
	gpu := smallGPU(f)
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		r, err := openBytes(files[int(which)%len(files)])
		must(t, err)
		l := readLaunch(t, r, 0)
		for edit := range slices.Chunk(edits[:len(edits)/editBytes*editBytes], editBytes) {
			random := rand.New(rand.NewPCG(uint64(edit[1]), uint64(edit[2])))
			code := l.Kernel.Instructions
			if len(code) == 0 {
				return
			}
			in, step := reflect.ValueOf(&code[random.IntN(len(code))]), reflect.ValueOf(&l.Steps[random.IntN(len(l.Steps))].Step)
			change([]reflect.Value{in, in, step, reflect.ValueOf(&l.Launch)}[edit[0]%4], random, edit[3], words)
		}
		const mostBlocks = 1 << 10
		if slices.Max(l.Grid[:]) > mostBlocks || l.Grid.Count() > mostBlocks {
			return
		}
		file, err := l.write()
		if err != nil {
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		report, err := replayBytes(ctx, file, gpu)
		if ctx.Err() != nil {
			t.Fatal("the replay does not end")
		}
		if _, bad := json.Marshal(report); err == nil && (bad != nil || report.Nanoseconds < 0 || report.Nanoseconds > math.MaxInt64) {
			t.Fatalf("the replay takes %v ns (%v)", report.Nanoseconds, bad)
		}
	})
}
