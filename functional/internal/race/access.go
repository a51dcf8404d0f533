package race

const wordBytes = 4

// Access is one thread's use of shared memory.
type Access struct {
	Warp, Lane  int
	Instruction int32
	Writes      bool
	// Strong marks atomic and volatile accesses, which never race with each other.
	Strong bool
}

type record struct {
	Access
	time uint32
	// bytes has a bit for each byte of the word.
	bytes uint8
}

// Record notes an access to a range of a thread block's memory, and returns an earlier one that it races with, if any.
// A write that is idle leaves the bytes as an earlier write did. It cannot change what any thread reads, so it races
// with no earlier access, and with later ones as a read would.
func (d *Detector) Record(a Access, block int, offset, bytes uint64, idle bool) (earlier Access, found bool) {
	a.Writes = a.Writes && !idle
	for end := offset + bytes; offset < end; {
		count := min(wordBytes-offset%wordBytes, end-offset)
		r := record{a, d.warps[a.Warp].clock[a.Warp], uint8(1<<count-1) << (offset % wordBytes)}
		word := &d.words[block][offset/wordBytes]
		if rival := d.rival(*word, &r); rival != nil && !idle {
			return rival.Access, true
		}
		d.add(word, r)
		offset += count
	}
	return Access{}, false
}

func (d *Detector) rival(word []record, r *record) *record {
	for i := len(word) - 1; i >= 0; i-- {
		switch old := &word[i]; {
		case old.bytes&r.bytes == 0:
		case !old.Writes && !r.Writes:
			// If this warp has read the bytes, or written the same, no write before that can change what it reads.
			if old.Warp == r.Warp && !old.Strong && old.bytes&r.bytes == r.bytes && d.precedes(old, r.Warp, r.Lane) {
				return nil
			}
		case old.Strong && r.Strong:
		case !d.precedes(old, r.Warp, r.Lane):
			return old
		}
	}
	return nil
}

// add keeps a record in place of those that could only race with an access which races with it too.
func (d *Detector) add(word *[]record, r record) {
	kept := (*word)[:0]
	for _, old := range *word {
		if (r.Writes || !old.Writes) && (!r.Strong || old.Strong) && d.precedes(&old, r.Warp, r.Lane) {
			old.bytes &^= r.bytes
		}
		if old.bytes != 0 {
			kept = append(kept, old)
		}
	}
	*word = append(kept, r)
}
