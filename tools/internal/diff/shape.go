package diff

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/tracefmt"
)

const (
	sectorBytes = 32
	banks       = 32
	bankBytes   = 4
)

// shape is how an access falls on sectors or banks. Each instruction keeps its latest, as most repeat it.
type shape struct {
	space   tracefmt.Space
	mask    uint32
	phase   uint64
	pattern tracefmt.Pattern
	// sectors are those of a global access, counted from the one that holds the base.
	sectors   []int64
	conflicts uint64
}

// fit makes the shape that of a global or shared access.
func (s *shape) fit(space tracefmt.Space, access *tracefmt.Access, bytes int) {
	phase := access.Base % sectorBytes
	if s.space == space && s.mask == access.Mask && s.phase == phase && s.pattern == access.Pattern {
		return
	}
	s.space, s.mask, s.phase, s.pattern = space, access.Mask, phase, tracefmt.Pattern(strings.Clone(string(access.Pattern)))
	var offsets [tracefmt.Lanes]int64
	access.Pattern.Offsets(&offsets)
	if space == tracefmt.Global {
		s.sectors = units(s.sectors, &offsets, access.Mask, int64(phase), bytes, sectorBytes)
		return
	}
	// Wide accesses are served a part of the warp at a time.
	s.conflicts = 0
	for lanes, first := max(banks*bankBytes/max(bytes, bankBytes), 1), 0; first < tracefmt.Lanes; first += lanes {
		s.sectors = units(s.sectors, &offsets, access.Mask&uint32((1<<lanes-1)<<first), int64(phase), bytes, bankBytes)
		var load [banks]uint64
		for _, word := range s.sectors {
			load[word&(banks-1)]++
		}
		s.conflicts += max(slices.Max(load[:]), 1) - 1
	}
}

// units lists, in list's memory, the distinct aligned units that some lanes touch.
func units(list []int64, offsets *[tracefmt.Lanes]int64, mask uint32, phase int64, bytes int, unit uint) []int64 {
	list, shift := list[:0], bits.TrailingZeros(unit)
	for ; mask != 0; mask &= mask - 1 {
		start := phase + offsets[bits.TrailingZeros32(mask)]
		for i := range (start&int64(unit-1)+int64(max(bytes, 1))-1)>>shift + 1 {
			list = append(list, start>>shift+i)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// sectorSet is a sparse set of sector numbers.
type sectorSet struct {
	pages  map[uint64]*sectorPage
	latest *sectorPage
	count  uint64
}

const pageSectors = 1 << 12

type sectorPage struct {
	number uint64
	bits   [pageSectors / 64]uint64
}

func (s *sectorSet) add(sector uint64) {
	if number := sector / pageSectors; s.latest == nil || s.latest.number != number {
		if s.pages == nil {
			s.pages = map[uint64]*sectorPage{}
		}
		if s.latest = s.pages[number]; s.latest == nil {
			s.latest = &sectorPage{number: number}
			s.pages[number] = s.latest
		}
	}
	word := &s.latest.bits[sector%pageSectors/64]
	s.count += ^*word >> (sector % 64) & 1
	*word |= 1 << (sector % 64)
}
