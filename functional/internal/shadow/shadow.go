// Package shadow keeps a flag for each byte of a range of memory.
package shadow

import "sync/atomic"

const wordBits = 64

// Bytes is the flags, which start clear. It is safe for concurrent use. Ranges are cut off at its end.
type Bytes struct{ words []atomic.Uint64 }

// New returns flags for a number of bytes.
func New(bytes int) *Bytes { return &Bytes{make([]atomic.Uint64, (bytes+wordBits-1)/wordBits)} }

// Set raises the flags of a range.
func (b *Bytes) Set(offset, bytes uint64) {
	b.each(offset, bytes, func(word *atomic.Uint64, mask uint64) { word.Or(mask) })
}

// Clear lowers the flags of a range.
func (b *Bytes) Clear(offset, bytes uint64) {
	b.each(offset, bytes, func(word *atomic.Uint64, mask uint64) {
		if word.Load()&mask != 0 {
			word.And(^mask)
		}
	})
}

// All reports whether every flag of a range is raised.
func (b *Bytes) All(offset, bytes uint64) bool {
	all := true
	b.each(offset, bytes, func(word *atomic.Uint64, mask uint64) { all = all && word.Load()&mask == mask })
	return all
}

func (b *Bytes) each(offset, bytes uint64, visit func(word *atomic.Uint64, mask uint64)) {
	for end := min(offset+bytes, uint64(len(b.words))*wordBits); offset < end; {
		first := offset % wordBits
		count := min(wordBits-first, end-offset)
		visit(&b.words[offset/wordBits], ^uint64(0)>>(wordBits-count)<<first)
		offset += count
	}
}
