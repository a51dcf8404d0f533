package tracefmt

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"sort"
	"strings"
	"sync"
	"weak"
)

// Reader gives access to any warp of a trace. It holds the kernels and launches in memory, and reads chunks of warps
// as they are needed, so damage to a chunk shows only then. It is safe for concurrent use.
type Reader struct {
	source   source
	file     *os.File
	launches []*Launch
	indexes  []launchIndex

	mutex sync.Mutex
	// recent keeps the latest chunks alive between one cursor's end and the next one's start.
	recent [4]*chunk
	loads  int
}

type launchIndex struct {
	plan          *plan
	blocks, warps int
	places        []chunkPlace
	// loaded holds each chunk for as long as some cursor does.
	loaded []weak.Pointer[chunk]
}

// Open opens a trace file.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var r *Reader
	info, err := file.Stat()
	if err == nil {
		r, err = NewReader(file, info.Size())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	r.file = file
	return r, nil
}

// NewReader reads a trace of size bytes.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{source: source{file, size}}
	index, err := r.source.index()
	if err != nil {
		return nil, err
	}
	kernels, previous := map[int64]loadedKernel{}, int64(0)
	for i, offset := range index.LaunchOffsets {
		if offset <= previous {
			return nil, damaged("the index has launch %d out of order", i)
		}
		if err := r.loadLaunch(offset, kernels); err != nil {
			return nil, fmt.Errorf("launch %d: %w", i, err)
		}
		previous = offset
	}
	return r, nil
}

// index checks both ends of the file and reads its last record.
func (s source) index() (*storedIndex, error) {
	header, err := s.read(0, min(s.size, int64(headerBytes)))
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(string(header), openingMagic) {
		return nil, errors.New("not a warpsim trace")
	}
	if s.size < int64(headerBytes+trailerBytes) {
		return nil, damaged("it is cut short at %d bytes", s.size)
	}
	if version := le.Uint32(header[len(openingMagic):]); version != Version {
		return nil, fmt.Errorf("the trace has format version %d, and this program reads version %d", version, Version)
	}
	trailer, err := s.read(s.size-int64(trailerBytes), int64(trailerBytes))
	if err != nil {
		return nil, err
	}
	if string(trailer[8:]) != closingMagic {
		return nil, damaged("it is cut short at %d bytes, or its end is overwritten", s.size)
	}
	return readMetadata[storedIndex](s, indexRecord, int64(le.Uint64(trailer)))
}

type loadedKernel struct {
	kernel *Kernel
	plan   *plan
}

func (r *Reader) loadLaunch(offset int64, kernels map[int64]loadedKernel) error {
	stored, err := readMetadata[storedLaunch](r.source, launchRecord, offset)
	if err != nil {
		return err
	}
	if err := stored.validate(); err != nil {
		return damaged("%v", err)
	}
	loaded, ok := kernels[stored.KernelOffset]
	if !ok {
		code, err := readMetadata[storedKernel](r.source, kernelRecord, stored.KernelOffset)
		if err != nil {
			return err
		}
		loaded.kernel = code.kernel()
		if err := loaded.kernel.validate(); err != nil {
			return damaged("%v", err)
		}
		loaded.plan = newPlan(loaded.kernel)
		kernels[stored.KernelOffset] = loaded
	}
	stored.Launch.Kernel = loaded.kernel
	r.launches = append(r.launches, &stored.Launch)
	r.indexes = append(r.indexes, launchIndex{
		plan:   loaded.plan,
		blocks: stored.Launch.Grid.Count(),
		warps:  stored.Launch.Warps(),
		places: stored.Chunks,
		loaded: make([]weak.Pointer[chunk], len(stored.Chunks)),
	})
	return nil
}

func (s *storedLaunch) validate() error {
	if err := s.Launch.validate(); err != nil {
		return err
	}
	var previous chunkPlace
	for _, place := range s.Chunks {
		most := (chunkWarps-1)/s.Launch.Warps() + 1
		if place.End <= previous.End || place.End-previous.End > most || place.Offset <= previous.Offset {
			return errors.New("its chunks are out of order or too large")
		}
		previous = place
	}
	if previous.End != s.Launch.Grid.Count() {
		return fmt.Errorf("its chunks hold %d of %d thread blocks", previous.End, s.Launch.Grid.Count())
	}
	return nil
}

// Close closes the file, if Open opened it.
func (r *Reader) Close() error {
	if r.file == nil {
		return nil
	}
	return r.file.Close()
}

// Size returns the length of the trace in bytes.
func (r *Reader) Size() int64 { return r.source.size }

// Launches returns the launches in order. They must not be changed. Launches of one kernel share its *Kernel.
func (r *Reader) Launches() []*Launch { return r.launches }

// Warp moves c to the start of a warp. After an error, c has no steps.
func (r *Reader) Warp(launch, block, warp int, c *Cursor) error {
	c.reader, c.place = r, [...]int{launch, block, warp}
	if uint(launch) >= uint(len(r.indexes)) ||
		uint(block) >= uint(r.indexes[launch].blocks) || uint(warp) >= uint(r.indexes[launch].warps) {
		c.fail(errors.New("the trace has no such warp"))
		return c.err
	}
	index, warps := &r.indexes[launch], r.indexes[launch].warps
	number := sort.Search(len(index.places), func(i int) bool { return block < index.places[i].End })
	first := 0
	if number > 0 {
		first = index.places[number-1].End
	}
	chunk, err := r.chunk(index, number, (index.places[number].End-first)*warps)
	if err != nil {
		c.fail(err)
		return c.err
	}
	c.start(index.plan, chunk, (block-first)*warps+warp)
	return c.err
}

func (r *Reader) chunk(index *launchIndex, number, warps int) (*chunk, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if c := index.loaded[number].Value(); c != nil {
		return c, nil
	}
	c, _, err := r.source.chunk(blocksRecord, index.places[number].Offset, warps)
	if err != nil {
		return nil, err
	}
	index.loaded[number] = weak.Make(c)
	r.recent[r.loads%len(r.recent)] = c
	r.loads++
	return c, nil
}

// WarpStep is a step, and the warp that took it.
type WarpStep struct {
	ThreadBlock, Warp int
	Step
}

// Steps visits every step of a launch: each warp from start to end, in order of thread block and warp. A step and
// its slices are valid until the next one. An error is the last thing yielded.
func (r *Reader) Steps(launch int) iter.Seq2[*WarpStep, error] {
	return func(yield func(*WarpStep, error) bool) {
		if launch < 0 || launch >= len(r.launches) {
			yield(nil, fmt.Errorf("the trace has no launch %d", launch))
			return
		}
		var cursor Cursor
		var step WarpStep
		for block := range r.indexes[launch].blocks {
			for warp := range r.indexes[launch].warps {
				step.ThreadBlock, step.Warp = block, warp
				_ = r.Warp(launch, block, warp, &cursor) // the cursor keeps the error
				for cursor.Next(&step.Step) {
					if !yield(&step, nil) {
						return
					}
				}
				if err := cursor.Err(); err != nil {
					yield(nil, err)
					return
				}
			}
		}
	}
}
