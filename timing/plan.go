package timing

import "math"

const (
	// leastLeft is the waves that must be left of a launch for a sample to save anything.
	leastLeft = 12
	// What is measured is a share of the grid, within these waves. An uneven grid gets a wave more than the fewest.
	measuredShare          = 1.0 / 48
	fewestWaves, mostWaves = 3, 64
	// An even grid is measured in evenStretches that follow each other, and checked by probes from further on.
	evenStretches, probes, unevenStretches = 4, 3, 12
	// evenWithin is how far from the mean the parts of an even grid weigh, and balancedWithin how far a sample may.
	evenWithin, balancedWithin = 0.08, 0.05
	// dominant is the share of the launch beyond which one warp's length may decide when it ends.
	dominant = 1.0 / 6
)

// plan is the stretches that are replayed after a launch's first blocks. A stretch that follows a gap lacks what its
// neighbours would have left in the caches, so an even grid is measured before the first gap. An uneven one has to be
// measured all over. The grid's end is always replayed.
type plan struct {
	// The first unbroken of the stretches follow the first blocks without a gap.
	stretches         []stretch
	unbroken          int
	even              bool
	replayed, skipped work
}

// stretch is consecutive blocks from first on.
type stretch struct {
	first int
	work
	role role
}

// role is what a stretch's time is used for.
type role uint8

const (
	unused role = iota
	measured
	probe
)

func (s *stretch) end() int { return s.first + int(s.blocks) }

// newPlan plans the rest of a grid of which some blocks have been sent, or returns nil if no sample can stand for it.
func newPlan(grid *survey, sent, wave int) *plan {
	all := grid.of(0, len(grid.cells))
	// While the longest block runs, this many others do.
	outlasted := float64(all.longest) * float64(wave) / float64(all.chains) * float64(all.blocks)
	if all.polls || outlasted > dominant*float64(all.blocks) {
		return nil
	}
	blocks := max(min(int(float64(all.blocks)*measuredShare), mostWaves*wave), fewestWaves*wave, int(outlasted/2))
	first, end := sent/grid.cellBlocks+1, grid.lastWave(wave)
	if end-first < unevenStretches {
		return nil
	}
	p := &plan{even: grid.isEven(first, end), replayed: grid.of(0, first)}
	cells := func(blocks, parts int) int { return ceilDiv(blocks, parts*grid.cellBlocks) }
	take := func(first, cells int, role role) int {
		p.stretches = append(p.stretches, stretch{first * grid.cellBlocks, grid.of(first, first+cells), role})
		p.replayed.add(p.stretches[len(p.stretches)-1].work)
		return first + cells
	}
	// The buffer keeps what follows the first gap from sharing SMs with what is measured before it.
	before, buffer := 0, cells(wave, 1)
	parts, length, role := unevenStretches, cells(max(blocks, (fewestWaves+1)*wave), unevenStretches), measured
	if p.even {
		before, buffer = cells(blocks, evenStretches), cells(wave, 2)
		parts, length, role = probes, cells(max(blocks/4, wave), probes), probe
	}
	if 2*(evenStretches*before+buffer+parts*length) > end-first {
		return nil
	}
	for i := 0; p.even && i < evenStretches; i++ {
		first = take(first, before, measured)
	}
	first = take(first, buffer, unused)
	p.unbroken = len(p.stretches)
	pitch := (end - first) / parts
	offset, off := grid.balance(first, pitch, length, parts)
	if !p.even && off > balancedWithin {
		return nil
	}
	for i := range parts {
		take(first+i*pitch+offset, length, role)
	}
	take(end, len(grid.cells)-end, unused)
	p.skipped = all.without(p.replayed)
	return p
}

// lastWave returns the first cell of the grid's end, which is at least a wave. A light end must still give the heavy
// blocks before it their time to finish, so it also weighs nearly as much as a mean wave.
func (s *survey) lastWave(wave int) int {
	all, first := s.of(0, len(s.cells)), len(s.cells)
	for end := (work{}); first > 0 && (end.blocks < int64(wave) || float64(end.weight) < (1-evenWithin)*all.meanWeight()*float64(wave)); {
		first--
		end.add(s.cells[first])
	}
	return first
}

func (s *survey) isEven(first, end int) bool {
	whole := s.of(first, end)
	for i := range unevenStretches {
		part := s.of(first+i*(end-first)/unevenStretches, first+(i+1)*(end-first)/unevenStretches)
		if part.differsBy(whole) > evenWithin {
			return false
		}
	}
	return true
}

// balance places some stretches of one length a pitch apart, from the cell first on. It returns the offset at which
// they weigh most like all that they stand for, the middle one if that will do, and how far they are off.
func (s *survey) balance(first, pitch, length, parts int) (offset int, off float64) {
	const worthMoving = 0.002
	whole, offsets := s.of(first, first+parts*pitch), pitch-length+1
	off = math.Inf(1)
	for try := range offsets {
		at := (offsets/2 + try) % offsets
		var sample work
		for i := range parts {
			sample.add(s.of(first+i*pitch+at, first+i*pitch+at+length))
		}
		if by := sample.differsBy(whole); by < off-worthMoving {
			offset, off = at, by
		}
	}
	return offset, off
}
