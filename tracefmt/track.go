package tracefmt

import (
	"errors"
	"fmt"
	"sort"
	"weak"
)

// A launch has a track of chunks for its steps, and may have another for its values.
const (
	stepsTrack = iota
	valuesTrack
	tracks
)

// trackIndex says where the chunks of a track are.
type trackIndex struct {
	places []chunkPlace
	// loaded holds each chunk until the garbage collector finds it unused.
	loaded []weak.Pointer[foundChunk]
}

func newTrackIndex(places []chunkPlace) trackIndex {
	return trackIndex{places, make([]weak.Pointer[foundChunk], len(places))}
}

// warpPlace names a warp of a trace.
type warpPlace struct {
	reader              *Reader
	launch, block, warp int
}

func (p warpPlace) describe(err error) error {
	err = fmt.Errorf("launch %d, thread block %d, warp %d: %w", p.launch, p.block, p.warp, err)
	if file := p.reader.file; file != nil {
		err = fmt.Errorf("%s: %w", file.Name(), err)
	}
	return err
}

// find returns the warp's bodies in one track.
func (p warpPlace) find(track int) (bodyList, error) {
	r := p.reader
	if uint(p.launch) >= uint(len(r.indexes)) ||
		uint(p.block) >= uint(r.indexes[p.launch].blocks) || uint(p.warp) >= uint(r.indexes[p.launch].warps) {
		return bodyList{}, errors.New("the trace has no such warp")
	}
	found := r.latest[track].Load()
	if found == nil || found.launch != p.launch || p.block < found.first || p.block >= found.end {
		var err error
		if found, err = p.findChunk(track); err != nil {
			return bodyList{}, err
		}
	}
	warp := (p.block-found.first)*r.indexes[p.launch].warps + p.warp
	return bodyList{found.earlier(warp), found.chunk, warp}, nil
}

// foundChunk holds a launch's thread blocks from first up to end.
type foundChunk struct {
	*chunk
	launch, first, end int
}

func (p warpPlace) findChunk(track int) (found *foundChunk, err error) {
	launch := &p.reader.indexes[p.launch]
	index := &launch.tracks[track]
	if len(index.places) == 0 {
		return nil, errors.New("the launch was recorded without values")
	}
	number := sort.Search(len(index.places), func(i int) bool { return p.block < index.places[i].End })
	r := p.reader
	loading := &r.loading[number%len(r.loading)]
	loading.Lock()
	defer loading.Unlock()
	if found = index.loaded[number].Value(); found != nil {
		return found, nil
	}
	found = &foundChunk{launch: p.launch, end: index.places[number].End}
	if number > 0 {
		found.first = index.places[number-1].End
	}
	found.chunk, _, err = r.source.chunk(blocksRecord, index.places[number].Offset, (found.end-found.first)*launch.warps)
	if err != nil {
		return nil, err
	}
	index.loaded[number] = weak.Make(found)
	r.latest[track].Store(found)
	r.recent[r.loads.Add(1)%uint32(len(r.recent))].Store(found)
	return found, nil
}

// bodyList is what is left of a warp: the earlier segments, and then last.warps[lastWarp] unless last is nil.
type bodyList struct {
	earlier  chain
	last     *chunk
	lastWarp int
}

// next returns the chunk that holds the next body and the body's warp in it, or nil at the end.
func (l *bodyList) next(s source) (*chunk, int, error) {
	if l.earlier.segments == 0 {
		last := l.last
		l.last = nil
		return last, l.lastWarp, nil
	}
	segment, next, err := s.chunk(segmentRecord, l.earlier.offset, 1)
	l.earlier = chain{l.earlier.segments - 1, next}
	return segment, 0, err
}

func (c *chunk) body(warp int) scanner {
	return scanner{text: c.text, at: int(c.warps[warp].start), end: int(c.warps[warp].end)}
}
