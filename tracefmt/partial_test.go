package tracefmt

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

// checkPartial returns how many launches of a damaged file are whole, after comparing every step of them.
func checkPartial(t *testing.T, file []byte, scripts []*script) int {
	r, err := NewPartialReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return 0
	}
	if !errors.Is(r.Damage(), ErrDamaged) {
		t.Fatalf("the damage is %v", r.Damage())
	}
	checkLaunches(t, r, scripts[:len(r.Launches())]...)
	return len(r.Launches())
}

func TestDamagedTracesKeepTheLaunchesBeforeTheDamage(t *testing.T) {
	long := gathering(straightKernel(3, 2), 1, func(int) int { return 200 }) // has segments
	scripts := []*script{varied(), streaming(3, 4, 2), varied(), long}
	var out bytes.Buffer
	var ends []int
	w := NewWriter(&out)
	for _, s := range scripts {
		addLaunch(t, w, s, Order{})
		size, err := w.Flush()
		must(t, err)
		ends = append(ends, int(size))
	}
	must(t, w.Close())
	intact, random := out.Bytes(), rand.New(rand.NewPCG(3, 4))
	r, err := NewPartialReader(bytes.NewReader(intact), int64(len(intact)))
	must(t, errors.Join(err, r.Damage()))
	checkLaunches(t, r, scripts...)
	for i := range 1000 {
		// Each launch, and the index, is hit equally often.
		bounds := slices.Concat([]int{0}, ends, []int{len(intact)})[i/2%5:]
		at := bounds[0] + random.IntN(bounds[1]-bounds[0])
		file := intact[:at]
		if i%2 == 1 {
			file = slices.Clone(intact)
			file[at] ^= 1 << random.IntN(8)
		}
		if err := readAll(t, file); err == nil {
			t.Fatalf("damage %d at byte %d is not noticed", i, at)
		}
		if whole := checkPartial(t, file, scripts); whole != i/2%5 {
			t.Fatalf("damage %d at byte %d leaves %d whole launches, which end at %v", i, at, whole, ends)
		}
	}
}
