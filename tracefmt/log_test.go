package tracefmt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"testing"
)

func addLaunch(t fataler, w *Writer, s *script, order Order) {
	l, err := w.BeginAfter(&s.launch, order)
	must(t, err)
	for block := range s.launch.Grid.Count() {
		b := l.Block(block)
		s.recordBlock(b, block)
		must(t, b.End())
	}
	must(t, l.End(s.launch.Outcome))
}

func addOperation(t fataler, w *Writer, kind OperationKind, stream int, after ...int) {
	_, err := w.Add(Operation{Kind: kind, Order: Order{stream, after}})
	must(t, err)
}

func TestOperationsFormAPlainGraph(t *testing.T) {
	var file bytes.Buffer
	w, s := NewWriter(&file), streaming(1, 1, 1)
	w.SetGPU("h100")
	answer := Answer{Query: ActiveBlocks, Kernel: "k", Threads: 256, Value: 8}
	w.Answer(answer)
	pitched := Operation{Kind: Copy, Direction: DeviceToDevice, From: 1, To: 2, Bytes: 3, Rows: 4, ToPitch: 5}
	_, err := w.Add(pitched)
	must(t, err)
	addLaunch(t, w, s, Order{})
	addOperation(t, w, EventRecord, 0)
	addOperation(t, w, SkippedLaunch, 1)
	addLaunch(t, w, s, Order{1, []int{3, 2}})
	addOperation(t, w, HostWait, NoStream, 2)
	addOperation(t, w, Memset, 1)
	addOperation(t, w, Memset, 1)
	addOperation(t, w, Marker, NoStream)
	w.Answer(answer)
	must(t, w.Close())

	r := openTrace(t, file.Bytes())
	var after [][]int
	for _, operation := range r.Operations() {
		after = append(after, operation.After)
	}
	if got := fmt.Sprint(after); got != "[[] [0] [1] [] [2 3] [2] [4 5] [6] [5]]" {
		t.Errorf("the dependencies are %s", got)
	}
	if got := r.Operations()[0]; !reflect.DeepEqual(got, pitched) || got.TotalBytes() != 12 {
		t.Errorf("the copy is %+v", got)
	}
	if r.Operations()[4].Launch != 1 || r.Launches()[1].Number != 2 {
		t.Errorf("the second launch is %+v, with the number %d", r.Operations()[4], r.Launches()[1].Number)
	}
	if r.GPU() != "h100" || !slices.Equal(r.Answers(), []Answer{answer}) {
		t.Errorf("%q answered %v", r.GPU(), r.Answers())
	}
}

func TestWrongOperationsAreRefused(t *testing.T) {
	for want, operation := range map[string]Operation{
		"recorded by Begin":  {},
		"unknown kind":       {Kind: Marker + 1},
		"not an earlier one": {Kind: Marker, Order: Order{After: []int{0}}},
		"stream -2":          {Kind: Marker, Order: Order{Stream: -2}},
		"more than":          {Kind: Copy, Bytes: 1 << 32, Rows: 1 << 32},
	} {
		_, err := NewWriter(io.Discard).Add(operation)
		wantError(t, err, want)
	}
}

func TestBuffersAreStoredAsChanges(t *testing.T) {
	const launches, live = 300, 1000
	at := func(launch int) (buffers []Buffer) {
		for i := launch / 2; i < launch/2+live; i++ {
			buffers = append(buffers, Buffer{fmt.Sprint("buffer ", i), uint64(i%live) << 20, uint64(i)})
		}
		return buffers
	}
	var file bytes.Buffer
	w, s := NewWriter(&file), streaming(1, 1, 1)
	for launch := range launches {
		w.SetBuffers(at(launch))
		addLaunch(t, w, s, Order{})
	}
	must(t, w.Close())
	r := openTrace(t, file.Bytes())
	for _, launch := range []int{0, 1, 2, launches - 1, 77, 78} {
		if !slices.Equal(r.Buffers(launch), slices.SortedFunc(slices.Values(at(launch)), byAddress)) {
			t.Errorf("launch %d has the wrong buffers", launch)
		}
	}
	if file.Len() > 250*launches {
		t.Errorf("%d launches take %d bytes", launches, file.Len())
	}
}

func TestRepeatedLaunchesAreStoredOnce(t *testing.T) {
	const rounds = 50
	scripts := slices.Repeat([]*script{varied(), streaming(3, 4, 2)}, rounds)
	once, file := writeTrace(t, scripts[:2]...), writeTrace(t, scripts...)
	checkTrace(t, file, scripts...)
	if each := (len(file) - len(once)) / (2*rounds - 2); each > 120 {
		t.Errorf("a repeated launch takes %d bytes", each)
	}
}

// growing is a file that counts the bytes read from it.
type growing struct {
	bytes.Buffer
	read int
}

func (g *growing) ReadAt(p []byte, offset int64) (int, error) {
	g.read += len(p)
	return bytes.NewReader(g.Bytes()).ReadAt(p, offset)
}

func TestFollowingReadsOnlyWhatIsNew(t *testing.T) {
	var file growing
	w, r, s := NewWriter(&file), Follow(&file), varied()
	for launch := range 20 {
		abandoned, err := w.Begin(&s.launch)
		must(t, errors.Join(err, abandoned.Abandon()))
		addLaunch(t, w, s, Order{})
		addOperation(t, w, EventRecord, 0)
		size, err := w.Flush()
		must(t, errors.Join(err, r.Extend(size)))
		if len(r.Launches()) != launch+1 || len(r.Operations()) != 2*launch+2 {
			t.Fatalf("after launch %d there are %d, and %d operations", launch, len(r.Launches()), len(r.Operations()))
		}
	}
	if file.read > file.Len() {
		t.Errorf("following %d bytes reads %d", file.Len(), file.read)
	}
	must(t, r.Warp(19, 1, 1, new(Cursor)))
	must(t, w.Close())
	if whole := openTrace(t, file.Bytes()).Digest(); whole != r.Digest() || len(whole) != 64 ||
		whole == openTrace(t, writeTrace(t, s)).Digest() {
		t.Errorf("the digest is %s, and %s while following", whole, r.Digest())
	}
}
