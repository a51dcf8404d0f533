package tracetext

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math/bits"

	"github.com/warpsim/warpsim/tracefmt"
)

// All selects every launch, block or warp.
const All = -1

// Selection picks warps by their numbers.
type Selection struct{ Launch, Block, Warp int }

// span returns the selected part of the numbers below count.
func span(selected, count int) (first, end int) {
	switch {
	case selected == All:
		return 0, count
	case selected < 0 || selected >= count:
		return 0, 0
	}
	return selected, selected + 1
}

// launches returns the numbers of the launches that have a selected warp, or says which part of s is out of range.
func (s Selection) launches(all []*tracefmt.Launch) ([]int, error) {
	first, end := span(s.Launch, len(all))
	if first == end && s.Launch != All {
		return nil, fmt.Errorf("no launch %d: the trace has %d, counted from 0", s.Launch, len(all))
	}
	var numbers []int
	var missing error
	for number := first; number < end; number++ {
		blocks, warps := all[number].Grid.Count(), all[number].Warps()
		if _, end := span(s.Block, blocks); end == 0 {
			missing = fmt.Errorf("no block %d: launch %d has %d, counted from 0", s.Block, number, blocks)
		} else if _, end := span(s.Warp, warps); end == 0 {
			missing = fmt.Errorf("no warp %d: a block of launch %d has %d, counted from 0", s.Warp, number, warps)
		} else {
			numbers = append(numbers, number)
		}
	}
	if numbers == nil {
		return nil, missing
	}
	return numbers, nil
}

type dumper struct {
	printer
	reader *tracefmt.Reader
	// texts holds the printable instructions of each kernel that has been listed.
	texts  map[*tracefmt.Kernel][]string
	cursor tracefmt.Cursor
	step   tracefmt.Step
}

// Dump writes the selected warps instruction by instruction, with each kernel's code before its first launch. The
// text depends only on what the trace records, not on how it is stored.
func Dump(w io.Writer, r *tracefmt.Reader, selection Selection) error {
	numbers, err := selection.launches(r.Launches())
	if err != nil {
		return err
	}
	d := dumper{printer: printer{bufio.NewWriter(w)}, reader: r, texts: map[*tracefmt.Kernel][]string{}}
	for _, number := range numbers {
		if err = d.launch(number, selection); err != nil {
			break
		}
	}
	return cmp.Or(err, d.Flush())
}

func (d *dumper) launch(number int, selection Selection) error {
	launch := d.reader.Launches()[number]
	if d.texts[launch.Kernel] == nil {
		d.listing(launch.Kernel)
	}
	d.printf("launch %d: %s\n", number, printable(launch.Kernel.Name))
	d.summary(launch, d.reader.Buffers(number))
	for block, end := span(selection.Block, launch.Grid.Count()); block < end; block++ {
		for warp, end := span(selection.Warp, launch.Warps()); warp < end; warp++ {
			if err := d.warp(number, block, warp); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *dumper) listing(kernel *tracefmt.Kernel) {
	texts := make([]string, len(kernel.Instructions))
	d.texts[kernel] = texts
	d.printf("kernel %s\n", printable(kernel.Name))
	for number, block := range kernel.Blocks {
		d.printf("  B%d", number)
		if block.Function != "" && block.Function != kernel.Name {
			d.printf(" in %s", printable(block.Function))
		}
		if len(block.Successors) > 0 {
			d.printf(" ->")
		}
		for _, successor := range block.Successors {
			d.printf(" B%d", successor)
		}
		d.printf("\n")
		for i := block.First; i < block.End; i++ {
			in := &kernel.Instructions[i]
			texts[i] = printable(in.Text)
			d.printf("%7d  %s  // %s:%d", i, texts[i], printable(kernel.File), in.Line)
			for _, source := range in.Source {
				d.printf(", %s:%d", printable(kernel.SourceFiles[source.File].Path), source.Line)
			}
			d.printf("\n")
		}
	}
}

func (d *dumper) warp(launch, block, warp int) error {
	if err := d.reader.Warp(launch, block, warp, &d.cursor); err != nil {
		return err
	}
	d.printf("launch %d block %d warp %d", launch, block, warp)
	if l := d.reader.Launches()[launch]; l.ClusterBlocks() > 1 {
		d.printf(" (rank %d, at %d)", l.Rank(block), l.Position(block))
	}
	d.printf("\n")
	for d.cursor.Next(&d.step) {
		d.instructions(d.reader.Launches()[launch].Kernel, &d.step)
		// An empty write reports any earlier failure, such as a full disk.
		if _, err := d.Write(nil); err != nil {
			return err
		}
	}
	return d.cursor.Err()
}

func (d *dumper) instructions(kernel *tracefmt.Kernel, step *tracefmt.Step) {
	d.printf("  B%d  %08x\n", step.Block, step.Mask)
	block, texts := kernel.Blocks[step.Block], d.texts[kernel]
	guards, transfers, access := step.Guards, step.Transfers, int32(0)
	for i := block.First; i < block.End; i++ {
		in, mask := &kernel.Instructions[i], step.Mask
		if in.Guard.Kind != tracefmt.NoOperand {
			mask, guards = guards[0], guards[1:]
		}
		d.printf("%7d  %08x  %s", i, mask, texts[i])
		for use := range in.Memory {
			if use > 0 {
				d.printf("  and")
			}
			d.addresses(&step.Accesses[access], mask)
			d.waits(step.Waits, access)
			access++
		}
		d.printf("\n")
		for ; len(transfers) > 0 && transfers[0].Instruction <= i; transfers = transfers[1:] {
			d.transfer(&transfers[0])
		}
	}
	d.arrival(step.Arrival)
}

func (d *dumper) addresses(access *tracefmt.Access, executed uint32) {
	if access.Mask != executed {
		d.printf("  lanes %08x", access.Mask)
	}
	if access.Mask == 0 {
		return
	}
	d.printf("  at %#x", access.Base)
	if stride, linear := access.Pattern.Stride(); linear {
		if stride != 0 {
			d.printf(" stride %d", stride)
		}
		return
	}
	var offsets [tracefmt.Lanes]int64
	access.Pattern.Offsets(&offsets)
	d.printf(" offsets")
	for rest := access.Mask; rest != 0; rest &= rest - 1 {
		d.printf(" %d", offsets[bits.TrailingZeros32(rest)])
	}
}

var spaceNames = [...]string{
	tracefmt.Generic: "generic", tracefmt.Global: "global", tracefmt.Shared: "shared",
	tracefmt.Local: "local", tracefmt.Constant: "constant", tracefmt.Param: "param",
}

func (d *dumper) waits(waits []tracefmt.Wait, access int32) {
	for _, wait := range waits {
		if wait.Access == access {
			d.printf("  after write %d to %s %#x", wait.Writes, spaceNames[wait.Space], wait.Address)
		}
	}
}

var transferNames = [...]string{
	tracefmt.GlobalToShared: "loads", tracefmt.SharedToGlobal: "stores", tracefmt.ReduceToGlobal: "reduces",
	tracefmt.SharedToShared: "sends", tracefmt.GlobalToCache: "prefetches",
}

func (d *dumper) transfer(t *tracefmt.Transfer) {
	d.printf("%19s%s %d bytes", "", transferNames[t.Kind], t.Bytes)
	if box := &t.Box; box.RowBytes > 0 {
		d.printf("  at %#x row %d", box.Address, box.RowBytes)
		for i, count := range box.Counts {
			if count > 1 {
				d.printf(" x %d stride %d", count, box.Strides[i])
			}
		}
	}
	if t.TensorMap != 0 {
		d.printf("  map %#x", t.TensorMap)
	}
	if t.Continues {
		d.printf("  continues")
	} else if t.Blocks != 0 {
		d.printf("  signals %#x in blocks %04x", t.Barrier, t.Blocks)
	}
	d.printf("\n")
}

func (d *dumper) arrival(arrival tracefmt.Arrival) {
	switch arrival.Kind {
	case tracefmt.NoArrival:
		return
	case tracefmt.ArriveAndWait, tracefmt.WaitOnly:
		d.printf("  waits at")
	case tracefmt.ArriveAndContinue:
		d.printf("  passes")
	}
	if arrival.Barrier == tracefmt.ClusterBarrier {
		d.printf(" the cluster's barrier\n")
		return
	}
	d.printf(" barrier %d", arrival.Barrier)
	if arrival.Warps > 0 {
		d.printf(", which counts to %d", arrival.Warps)
	}
	d.printf("\n")
}
