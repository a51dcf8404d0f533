package sweep

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"
)

func sampleResult(key string) *result {
	return &result{Key: key, Launches: []map[string]float64{{"third": 1.0 / 3, "large": 1<<53 - 1}}}
}

func TestDamagedRecordsCountAsMissing(t *testing.T) {
	s := &store{folder: t.TempDir()}
	want := sampleResult("a")
	if unsaved, err := s.save(want); unsaved != nil || err != nil || !reflect.DeepEqual(s.load("a"), want) {
		t.Fatalf("saved with %v, %v, and loaded %v", unsaved, err, s.load("a"))
	}
	whole, _ := os.ReadFile(s.path("a"))
	for i := range whole {
		altered := slices.Clone(whole)
		altered[i] ^= 4
		for _, record := range [][]byte{whole[:i], altered} {
			if err := os.WriteFile(s.path("a"), record, 0o666); err != nil {
				t.Fatal(err)
			}
			if got := s.load("a"); got != nil && !reflect.DeepEqual(got, want) {
				t.Fatalf("damage at byte %d gives %v", i, got)
			}
		}
	}
	if err := os.WriteFile(s.path("b"), whole, 0o666); err != nil || s.load("b") != nil {
		t.Errorf("another key's record is taken: %v", err)
	}
}

func TestWritersShareAStore(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			s := &store{folder: folder}
			for range 20 {
				if unsaved, err := s.save(sampleResult("a")); unsaved != nil || err != nil || s.load("a") == nil {
					t.Errorf("a record is lost: %v, %v", unsaved, err)
				}
			}
		})
	}
	group.Wait()
	if left, _ := os.ReadDir(folder); len(left) != 1 {
		t.Errorf("the store holds %v", left)
	}
}
