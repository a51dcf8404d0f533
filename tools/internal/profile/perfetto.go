package profile

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/metricname"
	"github.com/warpsim/warpsim/tools/internal/report"
)

// Viewers group tracks by process. Each SM is one, numbered from firstSM.
const (
	streamsProcess = 1 + iota
	warpsProcess
	firstSM
)

// event is one of the Trace Event Format. Times are in microseconds.
type event struct {
	Phase     string    `json:"ph"`
	Name      string    `json:"name"`
	Process   int       `json:"pid"`
	Thread    int       `json:"tid"`
	Time      float64   `json:"ts"`
	Duration  float64   `json:"dur"`
	Arguments arguments `json:"args,omitzero"`
}

type arguments struct {
	Name        string   `json:"name,omitzero"`
	Launch      *int     `json:"launch,omitzero"`
	Block       *int     `json:"block,omitzero"`
	Cycles      int64    `json:"cycles,omitzero"`
	Instruction string   `json:"instruction,omitzero"`
	Source      string   `json:"source,omitzero"`
	Value       *float64 `json:"value,omitzero"`
}

// track is a row whose slices follow each other.
type track struct {
	thread int
	end    float64
}

// timeline writes events as they come.
type timeline struct {
	out       *bufio.Writer
	err       error
	separator string
	// tracks holds the rows of one name in one process. There are as many as overlap.
	tracks    map[trackName][]*track
	threads   int
	processes map[int]bool
}

type trackName struct {
	process int
	name    string
}

// WritePerfetto writes a replay's streams, and what its launches' timelines hold, as JSON that Perfetto opens.
func WritePerfetto(out io.Writer, outcome *replay.Report) error {
	t := &timeline{out: bufio.NewWriter(out), tracks: map[trackName][]*track{}, processes: map[int]bool{}}
	t.separator = `{"displayTimeUnit": "ns", "traceEvents": [`
	t.nameProcess(streamsProcess, outcome.GPU)
	for o, launch := range report.Operations(outcome) {
		e := event{Name: o.Kind}
		if launch != nil {
			e = event{Name: launch.Traced.Kernel.DisplayName(), Arguments: arguments{Launch: &launch.Index}}
			t.blocks(launch)
			t.warps(launch)
			t.counters(launch, o.Stream)
		}
		t.slice(trackName{streamsProcess, fmt.Sprint("stream ", o.Stream)}, e, o.Start, o.End)
	}
	_, _ = t.out.WriteString("\n]}\n") // Flush has any error
	return cmp.Or(t.err, t.out.Flush())
}

func (t *timeline) write(e event) {
	text, err := json.Marshal(e)
	_, _ = fmt.Fprintf(t.out, "%s\n%s", t.separator, text)
	t.err, t.separator = cmp.Or(t.err, err), ","
}

func (t *timeline) nameProcess(process int, name string) {
	if !t.processes[process] {
		t.processes[process] = true
		t.write(event{Phase: "M", Name: "process_name", Process: process, Arguments: arguments{Name: name}})
	}
}

// slice puts an event on the first row of that name that is free. Viewers count whole nanoseconds, so its ends are
// rounded here, where neighbours round alike.
func (t *timeline) slice(name trackName, e event, start, end float64) {
	start, end = math.Round(start), math.Round(end)
	rows := t.tracks[name]
	at := slices.IndexFunc(rows, func(row *track) bool { return row.end <= start })
	if at < 0 {
		t.threads++
		at, rows = len(rows), append(rows, &track{thread: t.threads})
		t.tracks[name] = rows
		t.write(event{Phase: "M", Name: "thread_name", Process: name.process, Thread: t.threads, Arguments: arguments{Name: name.name}})
	}
	rows[at].end = end
	e.Phase, e.Process, e.Thread, e.Time, e.Duration = "X", name.process, rows[at].thread, start/1000, (end-start)/1000
	t.write(e)
}

// nanoseconds returns the time of one of a launch's cycles.
func nanoseconds(launch *replay.Launch, cycle int64) float64 {
	return launch.Start + float64(cycle)*1e9/launch.Metrics[metricname.Clock]
}

func (t *timeline) blocks(launch *replay.Launch) {
	stays := launch.Timeline.Blocks
	order := make([]int, len(stays))
	for block := range order {
		order[block] = block
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(stays[a].Start, stays[b].Start) })
	name := launch.Traced.Kernel.DisplayName()
	for _, block := range order {
		stay := stays[block]
		t.nameProcess(firstSM+stay.SM, fmt.Sprint("SM ", stay.SM))
		e := event{Name: name, Arguments: arguments{Launch: &launch.Index, Block: &block, Cycles: stay.End - stay.Start}}
		t.slice(trackName{firstSM + stay.SM, "blocks"}, e, nanoseconds(launch, stay.Start), nanoseconds(launch, stay.End))
	}
}

func (t *timeline) warps(launch *replay.Launch) {
	kernel := launch.Traced.Kernel
	for _, warp := range slices.SortedFunc(maps.Keys(launch.Timeline.Warps), func(a, b timing.WarpName) int {
		return cmp.Or(a.Block-b.Block, a.Warp-b.Warp)
	}) {
		t.nameProcess(warpsProcess, "watched warps")
		name := trackName{warpsProcess, fmt.Sprintf("block %d, warp %d", warp.Block, warp.Warp)}
		for _, span := range launch.Timeline.Warps[warp] {
			instruction := &kernel.Instructions[span.Instruction]
			path, line, _ := kernel.Place(int(span.Instruction))
			e := event{Name: span.Stall.String(), Arguments: arguments{
				Cycles: span.Cycles, Instruction: strings.Join(strings.Fields(instruction.Text), " "),
				Source: fmt.Sprintf("%s:%d", path, line),
			}}
			if span.Issued {
				e.Name = instruction.Op
			}
			t.slice(name, e, nanoseconds(launch, span.Start), nanoseconds(launch, span.Start+span.Cycles))
		}
	}
}

// counters writes rates over time, on tracks of the launch's stream, as other launches may run meanwhile.
func (t *timeline) counters(launch *replay.Launch, stream int) {
	perSecond := launch.Metrics[metricname.Clock]
	for _, counter := range []struct {
		name  string
		count func(*timing.Sample) float64
	}{
		{"instructions a cycle", func(s *timing.Sample) float64 { return float64(s.Issued) }},
		{"resident warps", func(s *timing.Sample) float64 { return float64(s.Cycles()) }},
		{"DRAM GB/s", func(s *timing.Sample) float64 { return float64(s.DRAMBytes) * perSecond / 1e9 }},
	} {
		name := fmt.Sprintf("stream %d: %s", stream, counter.name)
		set := func(cycle int64, value float64) {
			t.write(event{
				Phase: "C", Name: name, Process: streamsProcess, Time: math.Round(nanoseconds(launch, cycle)) / 1000,
				Arguments: arguments{Value: &value},
			})
		}
		var start int64
		for _, sample := range launch.Timeline.Samples {
			set(start, counter.count(&sample)/float64(max(sample.End-start, 1)))
			start = sample.End
		}
		set(start, 0)
	}
}
