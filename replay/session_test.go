package replay_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tracefmt"
)

const sleep = 10_000 // nanoseconds

var sleeper = &tracefmt.Kernel{
	Name: "sleeper", Language: "ptx", Blocks: []tracefmt.BasicBlock{{End: 3}}, RegisterBits: []byte{32},
	Instructions: []tracefmt.Instruction{
		{
			Op: "mov", Types: []string{"u32"}, Class: tracefmt.Move, Dst: []tracefmt.Operand{{Kind: tracefmt.Register}},
			Src: []tracefmt.Operand{{Kind: tracefmt.Immediate, Value: sleep}},
		},
		{Op: "nanosleep", Types: []string{"u32"}, Src: []tracefmt.Operand{{Kind: tracefmt.Register}}},
		{Op: "ret", Class: tracefmt.Exit},
	},
}

// launchSleeper records three one-warp blocks that sleep.
func launchSleeper(t *testing.T, w *tracefmt.Writer, order tracefmt.Order) {
	t.Helper()
	l := &tracefmt.Launch{Kernel: sleeper, Grid: tracefmt.Dim{3, 1, 1}, Block: tracefmt.Dim{32, 1, 1}}
	launch, err := w.BeginAfter(l, order)
	must(t, err)
	for index := range l.Grid.Count() {
		block := launch.Block(index)
		block.Warp(0).Step(0, 1)
		must(t, block.End())
	}
	must(t, launch.End(tracefmt.Outcome{}))
}

func sleepers(t *testing.T, orders ...tracefmt.Order) *tracefmt.Reader {
	t.Helper()
	var file bytes.Buffer
	w := tracefmt.NewWriter(&file)
	w.SetGPU("h100")
	w.Answer(tracefmt.Answer{Query: "MultiProcessorCount", Value: 132})
	for _, order := range orders {
		launchSleeper(t, w, order)
	}
	must(t, w.Close())
	trace, err := tracefmt.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	must(t, err)
	return trace
}

func h100(t *testing.T, settings ...string) *timing.GPU {
	t.Helper()
	gpu, err := timing.Load("h100")
	must(t, err)
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		must(t, gpu.Set(key, value))
	}
	return gpu
}

func run(t *testing.T, trace *tracefmt.Reader, gpu *timing.GPU, options replay.Options) *replay.Report {
	t.Helper()
	report, err := replay.Run(t.Context(), trace, gpu, options)
	must(t, err)
	return report
}

func TestStreamsOverlap(t *testing.T) {
	first, second := tracefmt.Order{Stream: 1}, tracefmt.Order{Stream: 2}
	for name, c := range map[string]struct {
		then     tracefmt.Order
		options  replay.Options
		settings []string
		sleeps   int
	}{
		"two streams":       {then: second, sleeps: 1},
		"one stream":        {then: first, sleeps: 2},
		"a dependency":      {then: tracefmt.Order{Stream: 2, After: []int{0}}, sleeps: 2},
		"cold":              {then: second, options: replay.Options{Cold: true}, sleeps: 2},
		"no room":           {then: second, settings: []string{"sm.count=3", "sm.max_blocks=1"}, sleeps: 2},
		"one is not chosen": {then: first, options: replay.Options{Select: func(i int, _ *tracefmt.Launch) bool { return i == 1 }}, sleeps: 1},
	} {
		report := run(t, sleepers(t, first, c.then), h100(t, c.settings...), c.options)
		if int(report.Nanoseconds/sleep) != c.sleeps || report.Launches[len(report.Launches)-1].Index != 1 {
			t.Errorf("%s: %v ns, want %d sleeps of %d and a little", name, report.Nanoseconds, c.sleeps, sleep)
		}
	}
}

type growingFile struct{ bytes.Buffer }

func (f *growingFile) ReadAt(data []byte, offset int64) (int, error) {
	return bytes.NewReader(f.Bytes()).ReadAt(data, offset)
}

func TestSessionFollowsAGrowingTrace(t *testing.T) {
	var file growingFile
	w, trace := tracefmt.NewWriter(&file), tracefmt.Follow(&file)
	session, err := replay.NewSession(h100(t), replay.Options{})
	must(t, err)
	var ends []float64
	for index := range 3 {
		launchSleeper(t, w, tracefmt.Order{})
		size, err := w.Flush()
		must(t, err)
		must(t, trace.Extend(size))
		end, err := session.Completed(t.Context(), trace, index)
		must(t, err)
		ends = append(ends, end)
	}
	for i, launch := range run(t, trace, h100(t), replay.Options{}).Launches {
		if launch.End != ends[i] {
			t.Errorf("launch %d ends at %v ns in a session, and at %v in one replay", i, ends[i], launch.End)
		}
	}
}

func TestOtherAnswersAreNoted(t *testing.T) {
	trace := sleepers(t, tracefmt.Order{})
	if notes := run(t, trace, h100(t), replay.Options{}).Notes; len(notes) != 0 {
		t.Errorf("the same GPU has notes %q", notes)
	}
	notes := run(t, trace, h100(t, "sm.count=7"), replay.Options{}).Notes
	if len(notes) != 1 || !strings.Contains(notes[0], "MultiProcessorCount was 132 and is 7") {
		t.Errorf("got %q", notes)
	}
}

func TestTimelineAddsUpAndChangesNothing(t *testing.T) {
	watched := timing.WarpName{Block: 2}
	for _, trace := range []*tracefmt.Reader{counting(t, 64, 96), sleepers(t, tracefmt.Order{Stream: 1}, tracefmt.Order{Stream: 2})} {
		plain := run(t, trace, h100(t), replay.Options{})
		for i, launch := range run(t, trace, h100(t), replay.Options{Timeline: &timing.Watch{Warps: []timing.WarpName{watched}}}).Launches {
			if !reflect.DeepEqual(launch.Metrics, plain.Launches[i].Metrics) {
				t.Error("watching changes the metrics")
			}
			var sampled uint64
			for _, sample := range launch.Timeline.Samples {
				sampled += sample.Cycles()
			}
			if want := launch.Metrics["smsp__warps_active.sum"]; float64(sampled) != want {
				t.Errorf("the samples hold %d warp cycles, of %v", sampled, want)
			}
			stay := launch.Timeline.Blocks[watched.Block]
			cycle := stay.Start
			for _, span := range launch.Timeline.Warps[watched] {
				if span.Start != cycle {
					t.Errorf("a span starts in cycle %d, and the last ended in %d", span.Start, cycle)
				}
				cycle = span.Start + span.Cycles
			}
			if cycle == stay.Start || cycle > stay.End {
				t.Errorf("the warp ends in cycle %d, and its block stays for %+v", cycle, stay)
			}
		}
	}
}
