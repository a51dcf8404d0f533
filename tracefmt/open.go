package tracefmt

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// Open opens a trace file.
func Open(path string) (*Reader, error) { return openFile(path, NewReader) }

// OpenPartial is Open for a file that may be cut short or damaged. It checks every record, and the reader holds the
// launches that are whole before the first fault, which Damage reports.
func OpenPartial(path string) (*Reader, error) { return openFile(path, NewPartialReader) }

func openFile(path string, read func(io.ReaderAt, int64) (*Reader, error)) (*Reader, error) {
	// Opening a pipe could take for ever, and a trace is read out of order.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: a trace must be a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var r *Reader
	info, err := file.Stat()
	if err == nil {
		r, err = read(file, info.Size())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	r.file = file
	return r, nil
}

// NewReader reads a trace of size bytes.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{source: source{file, size}, kernels: map[int64]loadedKernel{}}
	index, err := r.source.index()
	if err != nil {
		return nil, err
	}
	previous := int64(0)
	for _, offset := range index.Logs {
		if offset <= previous {
			return nil, damaged("the index is out of order")
		}
		if err := r.loadLog(offset); err != nil {
			return nil, err
		}
		previous = offset
	}
	r.digest = index.Digest
	return r, nil
}

// NewPartialReader is to NewReader as OpenPartial is to Open.
func NewPartialReader(file io.ReaderAt, size int64) (*Reader, error) {
	r := Follow(file)
	r.source.size = size
	if err := r.source.header(); err != nil {
		return nil, err
	}
	err := r.walk(true)
	if err == nil {
		var index *storedIndex
		if index, err = r.source.index(); err == nil && !bytes.Equal(index.Digest, r.digest) {
			err = damaged("the records up to byte %d are not those that the index sums up", r.walked)
		}
	}
	if err != nil && !errors.Is(err, ErrDamaged) {
		return nil, err
	}
	r.damage = err
	return r, nil
}

// Damage returns what ends a partial reader's trace early, or nil if the trace is whole.
func (r *Reader) Damage() error { return r.damage }

// Follow returns a reader for a trace that is still being written. It holds nothing until Extend is called.
func Follow(file io.ReaderAt) *Reader {
	return &Reader{
		source: source{file: file}, kernels: map[int64]loadedKernel{}, walked: int64(headerBytes), frames: sha256.New(),
	}
}

// Extend takes in what a followed trace has gained, up to a size that Writer.Flush returned. Launches, operations and
// answers are only ever added. The call must not overlap another use of the reader.
func (r *Reader) Extend(size int64) error {
	if r.frames == nil || size < r.source.size {
		return errors.New("the trace is not being followed, or has shrunk")
	}
	r.source.size = size
	if err := r.source.header(); err != nil {
		return err
	}
	return r.walk(false)
}

// walk goes from record to record, up to the index or the end of the file.
func (r *Reader) walk(verify bool) error {
	defer func() { r.digest = r.frames.Sum(nil) }()
	for r.walked < r.source.size {
		frame, err := r.source.frame(r.walked)
		if err != nil || frame.kind() == indexRecord {
			return err
		}
		if frame.kind() == logRecord {
			err = r.loadLog(r.walked)
		} else if verify {
			_, err = r.source.stored(frame, r.walked)
		}
		if err != nil {
			return err
		}
		r.frames.Write(frame)
		r.walked += frameBytes + frame.storedBytes()
	}
	return nil
}

// Digest identifies the trace's content, in hexadecimal, without reading it: it is a hash of the records' checksums.
func (r *Reader) Digest() string { return hex.EncodeToString(r.digest) }

func (s source) header() error {
	header, err := s.read(0, min(s.size, int64(headerBytes)))
	switch {
	case err != nil:
		return err
	case s.size == 0:
		return errors.New("not a warpsim trace: the file is empty")
	case !strings.HasPrefix(openingMagic, string(header[:min(len(header), len(openingMagic))])):
		return errors.New("not a warpsim trace; warpsim trace records one")
	case len(header) < headerBytes:
		return s.cut()
	}
	if version := le.Uint32(header[len(openingMagic):]); version != Version {
		return fmt.Errorf("the trace has format version %d, and this program reads version %d", version, Version)
	}
	return nil
}

func (s source) cut() error { return damaged("it is cut short at %d bytes", s.size) }

// index checks both ends of the file and reads its last record.
func (s source) index() (*storedIndex, error) {
	if err := s.header(); err != nil {
		return nil, err
	}
	if s.size < int64(headerBytes+trailerBytes) {
		return nil, s.cut()
	}
	trailer, err := s.read(s.size-int64(trailerBytes), int64(trailerBytes))
	if err != nil {
		return nil, err
	}
	if string(trailer[8:]) != closingMagic {
		return nil, fmt.Errorf("%w, or its end is overwritten", s.cut())
	}
	return readMetadata[storedIndex](s, indexRecord, int64(le.Uint64(trailer)))
}
