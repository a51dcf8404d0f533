package cuda

import (
	"time"

	"github.com/warpsim/warpsim/tracefmt"
)

func init() {
	runtimeAPI.add(calls{
		"cudaLaunchHostFunc": func(c *call, s handle, function, data uint64) {
			c.submit(c.stream(s), c.newHostWork(function, data))
		},
		"cudaStreamAddCallback": addCallback,
	})
}

func addCallback(c *call, s handle, function, data uint64, flags uint32) {
	require(flags == 0, errInvalidValue)
	c.submit(c.stream(s), c.newHostWork(function, uint64(s), 0, data))
}

// hostWork calls a function of the program, on a thread that does nothing else.
type hostWork struct {
	function  uint64
	arguments []uint64
}

func (c *call) newHostWork(function uint64, arguments ...uint64) hostWork {
	require(function != 0, errInvalidValue)
	if c.callbacks == nil {
		c.callbacks = make(chan func(*thread))
		must(c.connection.Spawn())
	}
	return hostWork{function, arguments}
}

// runCallbacks serves the thread that newHostWork started.
func (t *thread) runCallbacks() {
	t.mutex.Lock()
	callbacks := t.callbacks
	t.inCallback = true
	t.mutex.Unlock()
	for {
		select {
		case run := <-callbacks:
			run(t)
		case <-t.alive.Done():
			return
		}
	}
}

// callbackPatience is how long a host function keeps its submitter waiting. A slower one may be waiting for it.
const callbackPatience = 50 * time.Millisecond

func (w hostWork) run(p *process, order tracefmt.Order) int {
	output, done := p.output, make(chan struct{})
	p.output = nil
	invoke := func(t *thread) {
		defer close(done)
		if t.connection.Print(output) == nil {
			_, _ = t.connection.Call(t.answer, w.function, w.arguments...) // it fails only as the process ends
		}
	}
	p.mutex.Unlock() // the function may make calls, and its thread has yet to connect
	go func() {      // an earlier function that has stepped aside may still have the thread
		select {
		case p.callbacks <- invoke:
		case <-p.alive.Done():
			close(done)
		}
	}()
	select {
	case <-done:
		p.mutex.Lock()
	case <-time.After(callbackPatience):
		p.mutex.Lock()
		p.stepAside(func() { <-done })
	}
	return p.mark(order)
}
