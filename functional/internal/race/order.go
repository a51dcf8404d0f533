// Package race finds accesses to shared memory that no synchronisation orders. Warps have vector clocks. The lanes of a
// warp are in order whenever they run together, so warp-synchronous code has no race.
package race

import "math/bits"

const lanes = 32

// clock holds, for each warp, the latest of its times that is known to have passed.
type clock []uint32

func (c clock) join(other clock) {
	for i, time := range other {
		c[i] = max(c[i], time)
	}
}

// Sync names something that warps synchronise through: a barrier or an address.
type Sync struct {
	Kind   uint8
	Number uint64
}

// Detector follows the warps of a cluster.
type Detector struct {
	warps []warp
	syncs map[Sync]clock
	// words has, for each thread block, the accesses to each word that a later one could still race with.
	words [][][]record
}

type warp struct {
	clock clock
	// mask is the lanes that are running.
	mask uint32
	// All lanes know of what any did up to the time floor. Since then, lane i has heard of lane j up to met[i][j].
	floor uint32
	met   [lanes][lanes]uint32
}

// New returns a detector for a number of thread blocks. Their warps are numbered together.
func New(blocks, warps, sharedBytes int) *Detector {
	d := &Detector{warps: make([]warp, warps), syncs: map[Sync]clock{}, words: make([][][]record, blocks)}
	for i := range d.warps {
		d.warps[i].clock = make(clock, warps)
	}
	for i := range d.words {
		d.words[i] = make([][]record, (sharedBytes+wordBytes-1)/wordBytes)
	}
	return d
}

// Reset prepares for another cluster.
func (d *Detector) Reset() {
	clear(d.syncs)
	for i := range d.warps {
		clear(d.warps[i].clock)
		d.warps[i] = warp{clock: d.warps[i].clock}
	}
	for _, words := range d.words {
		for i := range words {
			words[i] = words[i][:0]
		}
	}
}

// Step says that some of a warp's live lanes start to run together.
func (d *Detector) Step(index int, mask, live uint32) {
	w := &d.warps[index]
	parted := mask != live && mask != w.mask
	if parted {
		d.Meet(index, w.mask)
	}
	if w.clock[index]++; parted {
		d.Meet(index, mask)
	} else if mask == live {
		w.floor = w.clock[index]
	}
	w.mask = mask
}

// Meet orders what some lanes of a warp have done before what they do next.
func (d *Detector) Meet(index int, mask uint32) {
	w := &d.warps[index]
	if w.floor == w.clock[index] {
		return
	}
	var known [lanes]uint32
	for left := mask; left != 0; left &= left - 1 {
		lane := bits.TrailingZeros32(left)
		clock(known[:]).join(w.met[lane][:])
		known[lane] = w.clock[index]
	}
	for left := mask; left != 0; left &= left - 1 {
		w.met[bits.TrailingZeros32(left)] = known
	}
}

// Release hands what a warp has done and heard of to whichever acquires the same Sync later.
func (d *Detector) Release(index int, sync Sync) {
	if d.syncs[sync] == nil {
		d.syncs[sync] = make(clock, len(d.warps))
	}
	w := &d.warps[index]
	d.syncs[sync].join(w.clock)
	if w.floor == w.clock[index] {
		w.floor++
	}
	w.clock[index]++
}

// Acquire orders a warp after every release of a Sync so far, those of its own other lanes included.
func (d *Detector) Acquire(index int, sync Sync) {
	w := &d.warps[index]
	w.clock.join(d.syncs[sync])
	if released := d.syncs[sync]; released != nil {
		w.floor = max(w.floor, released[index])
	}
}

// Move passes the releases of one Sync on to another, and forgets them: a barrier's phase ends that way.
func (d *Detector) Move(from, to Sync) {
	d.syncs[to] = d.syncs[from]
	delete(d.syncs, from)
}

// precedes reports whether an earlier access is ordered before what a lane does now.
func (d *Detector) precedes(earlier *record, index, lane int) bool {
	w := &d.warps[index]
	if earlier.Warp != index {
		return earlier.time <= w.clock[earlier.Warp]
	}
	return earlier.time <= w.floor || w.mask>>earlier.Lane&1 != 0 || earlier.time <= w.met[lane][earlier.Lane]
}
