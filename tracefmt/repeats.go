package tracefmt

// A program that loops launches the same work again and again. The writer remembers recent launches and small chunks,
// and refers to them in place of writing them again.
const (
	repeatedLaunches   = 4096
	repeatedChunkBytes = 64 << 10
	repeatsBytes       = 4 << 20
)

type repeats struct {
	// launches holds the index of each, and count is the index of the next.
	launches map[Launch]int
	count    int
	// chunks holds the offset of each content, and bytes their total length.
	chunks map[string]int64
	bytes  int
}

// shorten makes a launch refer to an earlier one that is the same but for its chunks and buffers, if there is one.
func (r *repeats) shorten(stored *storedLaunch) {
	r.count++
	if earlier, found := r.launches[stored.Launch]; found {
		stored.Like, stored.Launch, stored.KernelOffset = earlier+1, Launch{}, 0
		return
	}
	if r.launches == nil || len(r.launches) == repeatedLaunches {
		r.launches = map[Launch]int{}
	}
	r.launches[stored.Launch] = r.count - 1
}

// writeChunk returns the offset of a chunk with the content.
func (w *Writer) writeChunk(content []byte) (int64, error) {
	if len(content) > repeatedChunkBytes {
		return w.writeRecord(blocksRecord, content)
	}
	r := &w.repeats
	if offset, found := r.chunks[string(content)]; found {
		return offset, nil
	}
	offset, err := w.writeRecord(blocksRecord, content)
	if r.bytes += len(content); r.chunks == nil || r.bytes > repeatsBytes {
		r.chunks, r.bytes = map[string]int64{}, len(content)
	}
	r.chunks[string(content)] = offset
	return offset, err
}
