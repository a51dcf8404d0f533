package l1

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/warpsim/warpsim/timing/internal/cache"
	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/tracefmt"
)

const (
	wordBytes = 4
	lineWords = config.LineBytes / wordBytes
)

// layout says how the lanes of an access meet memory.
type layout uint8

const (
	cached      layout = iota // global memory: lines, and the banks of the L1
	updated                   // global atomics: lines, and the lanes that meet in them
	banked                    // shared memory: lanes on one word share a pass
	serial                    // shared atomics: lanes on one word take turns
	broadcast                 // constants: a pass for each address
	interleaved               // local memory: each word of a thread has a line, which the warp's lanes share
)

// shapeKey is all that a shape depends on.
type shapeKey struct {
	pattern tracefmt.Pattern
	shapeDetail
}

type shapeDetail struct {
	mask uint32
	// offset is the base's place in its line, or in its word where only that matters.
	offset, bytes uint8
	layout        layout
}

// shape is what coalescing and bank analysis make of an access.
type shape struct {
	shapeKey
	// passes is the cycles for which the access holds its unit, and conflicts how many of them could be avoided.
	passes, conflicts int32
	sectors           uint64
	pieces            []piece
}

// piece is the part of an access that falls in one line, which counts from the base's.
type piece struct {
	line  int64
	words uint32
	// sectors are those that it touches, and whole those of which it has every byte.
	sectors, whole uint8
	// repeats counts the further steps that an atomic takes because lanes have the same address.
	repeats uint8
}

// Shapes works out shapes and remembers recent ones. Each thread has its own; what it remembers changes no result.
type Shapes struct {
	banks, tagBanks int
	seed            maphash.Seed
	table           [1024]shape
	// last has the shape that each traced instruction had last.
	last []*shape

	offsets [tracefmt.Lanes]int64
	// index finds a line among the pieces being gathered. It holds their positions plus one.
	index [256]uint8
	spare []piece
	// scatters is nil until a copy passes the L1 by.
	scatters map[scatterKey][]piece
}

// NewShapes returns an empty memory of shapes for a kernel of that many instructions.
func NewShapes(g *config.GPU, instructions int) *Shapes {
	return &Shapes{
		banks: g.Shared.Banks, tagBanks: g.L1.TagBanks, seed: maphash.MakeSeed(),
		last: make([]*shape, instructions),
	}
}

// of returns a shape, which is valid until the next call.
func (m *Shapes) of(source int32, pattern tracefmt.Pattern, detail shapeDetail) *shape {
	s := m.last[source]
	if s != nil && s.shapeDetail == detail && s.pattern == pattern {
		return s
	}
	packed := uint64(detail.mask) | uint64(detail.offset)<<32 | uint64(detail.bytes)<<40 | uint64(detail.layout)<<48
	s = &m.table[(maphash.String(m.seed, string(pattern))^packed)*0x9e3779b97f4a7c15>>32%uint64(len(m.table))]
	if s.shapeDetail != detail || s.pattern != pattern {
		s.shapeKey = shapeKey{pattern, detail}
		m.analyse(s)
	}
	m.last[source] = s
	return s
}

func (m *Shapes) analyse(s *shape) {
	s.pattern.Offsets(&m.offsets)
	s.pieces = m.gather(s.pieces[:0], s, s.mask)
	words := 0
	s.sectors = 0
	for i := range s.pieces {
		p := &s.pieces[i]
		p.sectors, p.whole = cache.Touched(p.words), cache.Covered(p.words)
		if s.bytes < wordBytes && p.whole != 0 {
			p.whole &= m.filled(s, p.line)
		}
		s.sectors += cache.Count(p.sectors)
		words += bits.OnesCount32(p.words)
	}
	if s.layout == updated && words < bits.OnesCount32(s.mask)*s.laneWords() {
		m.countRepeats(s)
	}
	var passes, fewest int
	switch s.layout {
	case broadcast:
		passes = words / s.laneWords()
	case serial:
		passes, fewest = m.turns(s), (words+m.banks-1)/m.banks
	default:
		passes, fewest = m.passes(s)
		if s.layout != banked {
			passes = max(passes, m.tagPasses(s.pieces))
		}
	}
	s.passes, s.conflicts = int32(passes), int32(passes-fewest)
}

func (s *shape) laneWords() int { return min(max(int(s.bytes)/wordBytes, 1), 8) }

// gather appends the pieces of some of a shape's lanes, in the order that their lines first appear.
func (m *Shapes) gather(pieces []piece, s *shape, lanes uint32) []piece {
	clear(m.index[:])
	run := uint32(1)<<s.laneWords() - 1
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := bits.TrailingZeros32(lanes) % tracefmt.Lanes
		word := m.word(s, lane)
		if s.layout != interleaved {
			pieces = m.add(pieces, word>>5, run<<(word&(lineWords-1)))
			continue
		}
		// The index has room for four words of every lane.
		for i := range int64(min(s.laneWords(), 4)) {
			pieces = m.add(pieces, word+i, 1<<lane)
		}
	}
	return pieces
}

func (m *Shapes) add(pieces []piece, line int64, words uint32) []piece {
	slot := uint8(uint64(line) * 0x9e3779b97f4a7c15 >> 56)
	for ; m.index[slot] != 0; slot++ {
		if p := &pieces[m.index[slot]-1]; p.line == line {
			p.words |= words
			return pieces
		}
	}
	m.index[slot] = uint8(len(pieces) + 1)
	return append(pieces, piece{line: line, words: words})
}

// filled returns the sectors of a line that have enough lanes of less than a word to be whole. In local memory each
// lane has a word of its own, so there are none.
func (m *Shapes) filled(s *shape, line int64) (sectors uint8) {
	var bytes [config.LineBytes / config.SectorBytes]uint8
	for lanes := s.mask; lanes != 0 && s.layout != interleaved; lanes &= lanes - 1 {
		if word := m.word(s, bits.TrailingZeros32(lanes)); word>>5 == line {
			sector := word & (lineWords - 1) >> 3
			if bytes[sector] += s.bytes; bytes[sector] >= config.SectorBytes {
				sectors |= 1 << sector
			}
		}
	}
	return sectors
}

// countRepeats works out the repeats of an atomic. A step updates any words of one sector, each once.
func (m *Shapes) countRepeats(s *shape) {
	const sectorWords = config.SectorBytes / wordBytes
	for i := range s.pieces {
		p := &s.pieces[i]
		var updates [lineWords]uint8
		for lanes := s.mask; lanes != 0; lanes &= lanes - 1 {
			if word := m.word(s, bits.TrailingZeros32(lanes)); word>>5 == p.line {
				updates[word&(lineWords-1)]++
			}
		}
		for sector := range slices.Chunk(updates[:], sectorWords) {
			p.repeats += max(slices.Max(sector), 1) - 1
		}
	}
}

// word returns where a lane's access starts, in words from the base's line.
func (m *Shapes) word(s *shape, lane int) int64 {
	return (m.offsets[lane%tracefmt.Lanes] + int64(s.offset)) >> 2
}

// passes counts the trips through the banks. Wide accesses go half or a quarter of a warp at a time, and twice as
// many lanes fit if neighbours ask for the same address in shared memory.
func (m *Shapes) passes(s *shape) (passes, fewest int) {
	group := tracefmt.Lanes / s.laneWords()
	if s.layout == banked && group < tracefmt.Lanes && (m.paired(s.mask, 1) || m.paired(s.mask, 2)) {
		group *= 2
	}
	if group == tracefmt.Lanes || s.layout == interleaved {
		return m.depth(s.pieces)
	}
	for lanes := uint32(1)<<group - 1; lanes != 0; lanes <<= group {
		if s.mask&lanes != 0 {
			m.spare = m.gather(m.spare[:0], s, s.mask&lanes)
			deep, least := m.depth(m.spare)
			passes, fewest = passes+deep, fewest+least
		}
	}
	return passes, fewest
}

// tagPasses counts the cycles in which lines are looked up. Each bank of tags looks up one in a cycle. A line's bank
// is the XOR of its digits, so that lines at a power-of-two stride do not meet.
func (m *Shapes) tagPasses(pieces []piece) int {
	if len(pieces) == 1 || m.tagBanks == 1 {
		return len(pieces)
	}
	var inBank [tracefmt.Lanes]uint8
	var most uint8
	digit := bits.Len(uint(m.tagBanks - 1))
	lowest := min(pieces[0].line, pieces[len(pieces)-1].line)
	for _, p := range pieces {
		bank := uint64(p.line - lowest)
		for shift := digit; shift < 32; shift *= 2 {
			bank ^= bank >> shift
		}
		n := &inBank[bank&uint64(m.tagBanks-1)%tracefmt.Lanes]
		*n++
		most = max(most, *n)
	}
	return int(most)
}

// paired reports whether every two active lanes that differ by this bit have one address.
func (m *Shapes) paired(mask uint32, bit int) bool {
	for lane, offset := range &m.offsets {
		if other := lane ^ bit; mask>>lane&(mask>>other)&1 != 0 && m.offsets[other%tracefmt.Lanes] != offset {
			return false
		}
	}
	return true
}

// depth returns the most words that fall in one bank, and the least that could.
func (m *Shapes) depth(pieces []piece) (deepest, fewest int) {
	var inBank [lineWords]uint8
	var most uint8
	words := 0
	for _, p := range pieces {
		for rest := p.words; rest != 0; rest &= rest - 1 {
			n := &inBank[bits.TrailingZeros32(rest)&(m.banks-1)%lineWords]
			*n++
			most, words = max(most, *n), words+1
		}
	}
	return int(most), (words + m.banks - 1) / m.banks
}

// turns is depth where lanes on one word do not share a pass.
func (m *Shapes) turns(s *shape) int {
	var inBank [lineWords]int
	most := 0
	for lanes := s.mask; lanes != 0; lanes &= lanes - 1 {
		word := m.word(s, bits.TrailingZeros32(lanes))
		for i := range s.laneWords() {
			n := &inBank[(int(word)+i)&(m.banks-1)%lineWords]
			*n++
			most = max(most, *n)
		}
	}
	return most
}
