package tracetext

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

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
	texts   map[*tracefmt.Kernel][]string
	buffers map[uint64]tracefmt.Buffer
	cursor  tracefmt.Cursor
	data    tracefmt.ValueCursor
	step    tracefmt.Step
}

// Dump writes the selected warps instruction by instruction, with each kernel's code before its first launch. The
// text depends only on what the trace records, not on how it is stored.
func Dump(w io.Writer, r *tracefmt.Reader, selection Selection) error {
	numbers, err := selection.launches(r.Launches())
	if err != nil {
		return err
	}
	d := dumper{
		printer: printer{bufio.NewWriter(w)}, reader: r,
		texts: map[*tracefmt.Kernel][]string{}, buffers: map[uint64]tracefmt.Buffer{},
	}
	if selection == (Selection{All, All, All}) {
		d.operations(r)
	}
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
	d.summary(number, launch, d.newBuffers(d.reader.Buffers(number)))
	for block, end := span(selection.Block, launch.Grid.Count()); block < end; block++ {
		for warp, end := span(selection.Warp, launch.Warps()); warp < end; warp++ {
			if err := d.warp(number, block, warp); err != nil {
				return err
			}
		}
	}
	return nil
}

// newBuffers returns the buffers that have not been listed, or whose address another has had since.
func (d *dumper) newBuffers(buffers []tracefmt.Buffer) (unlisted []tracefmt.Buffer) {
	for _, buffer := range buffers {
		if d.buffers[buffer.Address] != buffer {
			d.buffers[buffer.Address] = buffer
			unlisted = append(unlisted, buffer)
		}
	}
	return unlisted
}

func (d *dumper) listing(kernel *tracefmt.Kernel) {
	texts := make([]string, len(kernel.Instructions))
	d.texts[kernel] = texts
	d.printf("kernel %s\n", Printable(kernel.Name))
	for number, block := range kernel.Blocks {
		d.printf("  B%d", number)
		if block.Function != "" && block.Function != kernel.Name {
			d.printf(" in %s", Printable(block.Function))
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
			texts[i] = Printable(in.Text)
			d.printf("%7d  %s  // %s:%d", i, texts[i], Printable(kernel.File), in.Line)
			for _, source := range in.Source {
				d.printf(", %s:%d", Printable(kernel.SourceFiles[source.File].Path), source.Line)
			}
			d.printf("\n")
		}
	}
}

func (d *dumper) warp(launch, block, warp int) error {
	if err := d.reader.Warp(launch, block, warp, &d.cursor); err != nil {
		return err
	}
	l := d.reader.Launches()[launch]
	if l.Values {
		if err := d.reader.Values(launch, block, warp, &d.data); err != nil {
			return err
		}
	}
	d.printf("launch %d block %d warp %d", launch, block, warp)
	if l.ClusterBlocks() > 1 {
		d.printf(" (rank %d, at %d)", l.Rank(block), l.Position(block))
	}
	d.printf("\n")
	for d.cursor.Next(&d.step) {
		var values []string
		if l.Values {
			var err error
			if values, err = d.data.Next(&d.step); err != nil {
				return err
			}
		}
		d.instructions(l.Kernel, &d.step, values)
		// An empty write reports any earlier failure, such as a full disk.
		if _, err := d.Write(nil); err != nil {
			return err
		}
	}
	return d.cursor.Err()
}
