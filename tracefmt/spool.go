package tracefmt

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
)

// spoolBytes is how much a spool holds in memory.
const spoolBytes = 8 << 20

// spool keeps bytes that are ready before their turn in the trace. Past its budget they go to a temporary file.
type spool struct {
	mutex  sync.Mutex
	budget int
	file   *os.File
	// named is set if the file could not be unlinked while open.
	named bool
	// filed counts the parcels in the file, and end is where the next one goes.
	filed int
	end   int64
}

// parcel is the receipt for some bytes.
type parcel struct {
	data   []byte
	offset int64
	length int
}

func (s *spool) put(data []byte) (parcel, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(data) <= s.budget {
		s.budget -= len(data)
		return parcel{data: slices.Clone(data)}, nil
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "warpsim-spool-")
		if err != nil {
			return parcel{}, fmt.Errorf("spooling the trace: %w", err)
		}
		s.file, s.named = file, os.Remove(file.Name()) != nil
	}
	if _, err := s.file.WriteAt(data, s.end); err != nil {
		return parcel{}, fmt.Errorf("spooling the trace: %w", err)
	}
	p := parcel{offset: s.end, length: len(data)}
	s.end += int64(len(data))
	s.filed++
	return p, nil
}

// take returns a parcel's bytes, once.
func (s *spool) take(p parcel) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if p.length == 0 {
		s.budget += len(p.data)
		return p.data, nil
	}
	data := make([]byte, p.length)
	if _, err := s.file.ReadAt(data, p.offset); err != nil {
		return nil, fmt.Errorf("reading the spooled trace: %w", err)
	}
	if s.filed--; s.filed == 0 {
		s.end = 0
	}
	return data, nil
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if s.named {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}
