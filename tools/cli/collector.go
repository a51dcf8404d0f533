package cli

import (
	"runtime"
	"runtime/metrics"
	"time"
)

// collector keeps a long replay's memory level. A replay builds its state at the start, when collecting would be
// wasted, and then drops only the chunks of the trace, which Go's own pace would let pile up to several times that.
type collector struct {
	// It does nothing before due, and collects once the heap has outgrown kept, which is 0 at first.
	due  time.Time
	kept uint64
}

func newCollector() *collector { return &collector{due: time.Now().Add(150 * time.Millisecond)} }

func (c *collector) tidy() {
	const (
		leastGrowth = 4 << 20
		// rest is the time between collections, in units of what one takes.
		rest = 16
	)
	start := time.Now()
	if start.Before(c.due) {
		return
	}
	if heap := heapBytes(); c.kept == 0 {
		c.kept = heap
	} else if heap > c.kept+max(c.kept/8, leastGrowth) {
		runtime.GC()
		c.kept, c.due = heapBytes(), start.Add(rest*time.Since(start))
	}
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
