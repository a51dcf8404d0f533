package sweep

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
)

// storeVersion names the folder of the present layout and record.
const storeVersion = "v1"

// store keeps each result in a file of its own, FOLDER/VERSION/EXECUTABLE/KEY.json.gz. A file gets its name when it is
// whole, and one that fails its checksum counts as missing, so neither kills nor other writers need a lock.
type store struct {
	folder string
	// unsaved holds the records that are not on disk, by key.
	unsaved sync.Map
}

// result is the outcome of one trace at one point.
type result struct {
	Key      string               `json:"key"`
	Problem  string               `json:"problem,omitempty"`
	Launches []map[string]float64 `json:"launches"`
}

// executableDigest stands for the model, and for any policies that are linked to it.
var executableDigest = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)[:12]), cmp.Or(err, file.Close())
})

func openStore(folder string) (*store, error) {
	if folder == "" {
		return &store{}, nil
	}
	executable, err := executableDigest()
	if err != nil {
		return nil, fmt.Errorf("hashing this program, which results are kept under: %w", err)
	}
	return &store{folder: filepath.Join(folder, storeVersion, executable)}, nil
}

func (s *store) path(key string) string { return filepath.Join(s.folder, key+".json.gz") }

// load returns nil if the result is missing or damaged.
func (s *store) load(key string) *result {
	var record []byte
	if held, found := s.unsaved.Load(key); found {
		record = held.([]byte)
	} else if s.folder != "" {
		record, _ = os.ReadFile(s.path(key)) // what is not read fails below
	}
	reader, err := gzip.NewReader(bytes.NewReader(record))
	if err != nil {
		return nil
	}
	var r result
	if text, err := io.ReadAll(reader); err != nil || json.Unmarshal(text, &r) != nil || r.Key != key {
		return nil
	}
	return &r
}

// save holds a result in memory if the disk refuses it, and then says why as unsaved.
func (s *store) save(r *result) (unsaved, err error) {
	var record bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&record, gzip.BestSpeed) // the level is valid
	if err := cmp.Or(json.NewEncoder(writer).Encode(r), writer.Close()); err != nil {
		return nil, err
	}
	if s.folder != "" {
		if unsaved = s.write(s.path(r.Key), record.Bytes()); unsaved == nil {
			return nil, nil
		}
	}
	s.unsaved.Store(r.Key, record.Bytes())
	return unsaved, nil
}

func (s *store) write(path string, record []byte) error {
	if err := os.MkdirAll(s.folder, 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(s.folder, rand.Text()+".partial")
	defer func() { _ = os.Remove(temporary) }()
	if err := os.WriteFile(temporary, record, 0o666); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
