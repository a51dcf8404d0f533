package sweep

import (
	"math"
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

func TestEffectsAndFront(t *testing.T) {
	baseline := &Score{Nanoseconds: []float64{8, 8}}
	point := func(value string, cost float64, nanoseconds ...float64) Score {
		score := Score{Settings: map[string]string{"k": value}, Cost: cost, Nanoseconds: nanoseconds}
		if score.compare(baseline); score.Speedup == 0 {
			score.Problem = "cannot run"
		}
		return score
	}
	points := []Score{
		point("a", 5, 1, 4), point("a", 1, 8, 8), point("b", 6, 4, 4), point("b", 0, 1, 0), point("c", 1, 16, 16),
	}
	got := effect(Axis{"k", []string{"a", "b", "c", "d"}}, points).Speedups
	if !slices.EqualFunc(got, []float64{2, 2, 0.5, 0}, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
		t.Errorf("the effect is %v", got)
	}
	if got := front(points); !slices.Equal(got, []int{1, 0}) {
		t.Errorf("the front is %v", got)
	}
}

func TestVersion1StoreOpens(t *testing.T) {
	s := &store{folder: filepath.Join("testdata", storeVersion, "0123456789abcdef01234567")}
	for _, want := range []*result{
		{Key: "0000000000000000000000000000000a", Launches: []map[string]float64{
			{"gpc__cycles_elapsed.max": 38904, timeMetric: 19648.484848484848}, {timeMetric: 2000},
		}},
		{Key: "0000000000000000000000000000000b", Problem: "launch 0 (k) cannot run on h100"},
	} {
		if got := s.load(want.Key); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
