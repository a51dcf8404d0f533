package crew

import (
	"sync"
	"sync/atomic"
	"time"
)

// bell lets threads wait for a condition: awake at first, and then asleep until it rings.
type bell struct {
	sleepers atomic.Int32
	mutex    sync.Mutex
	rung     sync.Cond
}

func (b *bell) init() { b.rung.L = &b.mutex }

// await returns once done does. While it is awake, it calls pause now and then.
func (b *bell) await(patience time.Duration, pause func(), done func() bool) {
	const polls = 500
	for start := time.Now(); time.Since(start) < patience; pause() {
		for range polls {
			if done() {
				return
			}
		}
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for b.sleepers.Add(1); !done(); {
		b.rung.Wait()
	}
	b.sleepers.Add(-1)
}

// ring follows a change that may end a wait.
func (b *bell) ring() {
	if b.sleepers.Load() > 0 {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.rung.Broadcast()
	}
}
