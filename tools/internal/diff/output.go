package diff

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

const imagePageBytes = 1024

type byteState uint8

const (
	unwritten byteState = iota
	stored
	// unknown is a byte that an atomic or a bulk copy writes, or that two warps store different data in. The trace
	// does not say what is left there.
	unknown
)

// image is what a launch stores in global memory, by page, at A's addresses.
type image map[uint64]*imagePage

type imagePage struct {
	data  [imagePageBytes]byte
	state [imagePageBytes]byteState
	// warps holds the last warp to write each byte.
	warps [imagePageBytes]uint32
}

// write stores data, or makes so many bytes unknown if data is "".
func (m image) write(address uint64, bytes int, data string, warp uint32) {
	var page *imagePage
	for i := range bytes {
		at := (address + uint64(i)) % imagePageBytes
		if number := (address + uint64(i)) / imagePageBytes; page == nil || at == 0 {
			if page = m[number]; page == nil {
				page = new(imagePage)
				m[number] = page
			}
		}
		switch {
		case data == "" || page.state[at] == stored && page.warps[at] != warp && page.data[at] != data[i]:
			page.state[at] = unknown
		case page.state[at] != unknown:
			page.data[at], page.state[at], page.warps[at] = data[i], stored, warp
		}
	}
}

// write is one lane's write to global memory, or one row of a bulk copy, whose lane is -1.
type write struct {
	*event
	block, warp, lane int
	address           uint64
	bytes             int
}

// eachWrite visits the writes of one side's launch whose buffers both traces have.
func (c *comparer) eachWrite(p launchPair, side int, visit func(*write)) error {
	w, launch := &c.walkers[side], c.traces[side].Launches()[p.launch[side]]
	w.flow, w.values = false, true
	var at write
	report := func(lane int, address uint64, bytes int) {
		if address, shared := c.placement.inA(side, address); shared {
			at.lane, at.address, at.bytes = lane, address, bytes
			visit(&at)
		}
	}
	for index := range launch.Grid.Count() * launch.Warps() {
		at.block, at.warp = index/launch.Warps(), index%launch.Warps()
		w.start(c.traces[side], p.launch[side], at.block, at.warp)
		for at.event = w.peek(); at.kind != ended; at.event = w.peek() {
			eachPart(launch, at.event, report)
			w.skip()
		}
		if w.err != nil {
			return w.err
		}
	}
	return c.ctx.Err()
}

func eachPart(launch *tracefmt.Launch, e *event, report func(lane int, address uint64, bytes int)) {
	if t := e.transfer; t != nil && (t.Kind == tracefmt.SharedToGlobal || t.Kind == tracefmt.ReduceToGlobal) {
		for row := range t.Box.Rows() {
			report(-1, t.Box.Row(row), int(min(t.Box.RowBytes, t.Bytes)))
		}
	}
	if e.kind != accessed || e.use.Direction == tracefmt.Load || e.use.Direction == tracefmt.Prefetch {
		return
	}
	for lanes := e.mask; lanes != 0; lanes &= lanes - 1 {
		lane := bits.TrailingZeros32(lanes)
		if space, address := locate(launch, e.use, e.access.Address(lane)); space == tracefmt.Global {
			report(lane, address, e.use.Bytes)
		}
	}
}

// compareOutputs compares what two launches store, wherever and in whatever order they do it. It returns nil if no
// difference is known.
func (c *comparer) compareOutputs(p launchPair) (*Output, error) {
	images := [sides]image{{}, {}}
	for side, m := range images {
		err := c.eachWrite(p, side, func(w *write) {
			data := ""
			if w.lane >= 0 && w.use.Direction == tracefmt.Store {
				data = w.laneData(w.lane)
			}
			m.write(w.address, w.bytes, data, uint32(w.block*tracefmt.Lanes+w.warp))
		})
		if err != nil {
			return nil, err
		}
	}
	output := &Output{Launch: Pair[int]{p.launch[0], p.launch[1]}}
	first, found := c.compareImages(images, output)
	if !found {
		return nil, nil
	}
	output.At = c.placement.tables[0].describe(first)
	for side := range sides {
		err := c.eachWrite(p, side, func(w *write) {
			if first-w.address < uint64(w.bytes) {
				action := c.walkers[side].action(w.event, w.lane, &c.placement.tables[side])
				*output.Stores.at(side) = &Store{w.block, w.warp, w.lane, action}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return output, nil
}

// compareImages counts the bytes that differ in output, and returns the address of the lowest.
func (c *comparer) compareImages(images [sides]image, output *Output) (first uint64, found bool) {
	blank := new(imagePage)
	for side, m := range images {
		for number := range images[1-side] {
			if m[number] == nil {
				m[number] = blank
			}
		}
	}
	for _, number := range slices.Sorted(maps.Keys(images[0])) {
		a, b := images[0][number], images[1][number]
		for at := range uint64(imagePageBytes) {
			switch x, y := a.state[at], b.state[at]; {
			case x == stored && y == unwritten:
				output.Only.A++
			case x == unwritten && y == stored:
				output.Only.B++
			case x == stored && y == stored && a.data[at] != b.data[at] &&
				!c.placement.sameData(string(a.data[at&^7:][:8]), string(b.data[at&^7:][:8])):
				output.Bytes++
			default:
				continue
			}
			if !found {
				first, found = number*imagePageBytes+at, true
			}
		}
	}
	return first, found
}
