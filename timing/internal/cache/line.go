package cache

// NumberBits is the width of a line's number.
const NumberBits = 56

// Line is the state of 128 bytes, packed so that four fit in a line of the host's cache.
type Line struct {
	// state is the number, then a bit for each arriving sector, and one for each valid sector.
	state uint64
	// arrives is the low half of the cycle by which the arriving sectors, which are among the valid ones, are there.
	arrives uint32
	// Written has a bit for each word that memory does not have yet.
	Written uint32
}

// NewLine returns a line without sectors.
func NewLine(number uint64) Line { return Line{state: number << 8} }

// Number returns the line's address divided by 128.
func (l *Line) Number() uint64 { return l.state >> 8 }

// Valid returns the sectors that are there or on their way.
func (l *Line) Valid() uint8 { return uint8(l.state) & 0xf }

// Add makes sectors valid at once.
func (l *Line) Add(sectors uint8) { l.state |= uint64(sectors) }

// Drop makes sectors invalid.
func (l *Line) Drop(sectors uint8) { l.state &^= uint64(sectors * 0x11) }

// Wait returns the cycles from now until all of these sectors that are on their way are there.
func (l *Line) Wait(sectors uint8, now int64) int64 {
	const longest = 1 << 28 // a wait that seems longer lies in the past
	wait := l.arrives - uint32(now)
	if wait > longest {
		l.state &^= 0xf0
	}
	if uint8(l.state)>>4&sectors == 0 {
		return 0
	}
	return int64(wait)
}

// Expect makes sectors valid from a cycle on.
func (l *Line) Expect(sectors uint8, now, cycle int64) {
	l.arrives = uint32(max(cycle, now+l.Wait(0xf, now)))
	l.state |= uint64(sectors * 0x11)
}

// Touched returns the sectors that hold any of a line's words.
func Touched(words uint32) uint8 {
	tops := (words&0x7f7f7f7f + 0x7f7f7f7f | words) & 0x80808080
	return uint8(tops * 0x00204081 >> 28)
}

// Covered returns the sectors whose every word is among these.
func Covered(words uint32) uint8 { return Touched(^words) ^ 0xf }

// Whole reports whether these words leave no sector partly filled.
func Whole(words uint32) bool { return Covered(words) == Touched(words) }

// Count returns the number of sectors in a mask.
func Count(sectors uint8) uint64 { return 0x4332322132212110 >> (sectors % 16 * 4) & 15 }
