package tracefmt

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// The data that a launch moved is a second track of chunks beside that of its steps, so a replay never reads it.
// A body is a length and that many bytes for each step that moved any, and then a zero length.

// Values records the data of the step's accesses, if the launch has Values: for each access but a prefetch, the
// bytes of each lane in its mask, in order.
func (w *WarpWriter) Values(data []byte) {
	if len(data) == 0 {
		return
	}
	if w.plan == nil || !w.launch.stored.Launch.Values {
		w.fail("values in basic block %d are out of turn, or the launch has none", w.block)
		return
	}
	w.values.body = append(binary.AppendUvarint(w.values.body, uint64(len(data))), data...)
	if len(w.values.body) >= segmentBytes {
		w.values.body = append(w.values.body, 0)
		w.putAside(&w.values)
		w.values.body = w.values.body[:0]
	}
}

// ValueCursor reads the data that one warp loaded and stored, beside a Cursor on the same warp.
type ValueCursor struct {
	warpPlace
	bodies bodyList
	in     scanner
	kernel *Kernel
	values []string
}

// Values moves c to the start of a warp, in a launch that has Values.
func (r *Reader) Values(launch, block, warp int, c *ValueCursor) (err error) {
	c.warpPlace, c.in = warpPlace{r, launch, block, warp}, scanner{text: "\x00", end: 1}
	if c.bodies, err = c.find(valuesTrack); err != nil {
		return c.describe(err)
	}
	c.kernel = r.launches[launch].Kernel
	return nil
}

// Next returns the data of each access of step, which is the warp's next. That is MemoryUse.Bytes for each lane of the
// access's mask, in order: what a load or an atomic read, what a store wrote, or a reduction's operand. A prefetch has
// none. The list is valid until the next call.
func (c *ValueCursor) Next(step *Step) ([]string, error) {
	if c.kernel == nil {
		return nil, errors.New("the cursor is on no warp")
	}
	total := 0
	c.eachSize(step, func(bytes int) { total += bytes })
	var data string
	if total > 0 {
		var err error
		if data, err = c.read(); err == nil && len(data) != total {
			err = damaged("the values do not fit the steps")
		}
		if err != nil {
			return nil, c.describe(err)
		}
	}
	c.values = c.values[:0]
	c.eachSize(step, func(bytes int) { c.values, data = append(c.values, data[:bytes]), data[bytes:] })
	return c.values, nil
}

func (c *ValueCursor) eachSize(step *Step, visit func(bytes int)) {
	block, accesses := &c.kernel.Blocks[step.Block], step.Accesses
	for i := block.First; len(accesses) > 0; i++ {
		for j := range c.kernel.Instructions[i].Memory {
			if use := &c.kernel.Instructions[i].Memory[j]; use.Direction == Prefetch {
				visit(0)
			} else {
				visit(use.Bytes * bits.OnesCount32(accesses[0].Mask))
			}
			accesses = accesses[1:]
		}
	}
}

// read returns the next step's data, or "" if there is no more.
func (c *ValueCursor) read() (string, error) {
	for {
		if start, end := c.in.span(); start < end || c.in.bad {
			return c.in.text[start:end], nil
		}
		chunk, warp, err := c.bodies.next(c.reader.source)
		if chunk == nil {
			return "", err
		}
		c.in = chunk.body(warp)
	}
}
