package cuda

import (
	"errors"
	"sync"
	"time"
)

// queue runs the work of all streams, one piece at a time, in the order that it was submitted. That order satisfies
// every dependency, and makes a run repeatable.
//
// A call normally returns after its work has run. Work that waits for the host parks instead: it gives the server's
// lock up, calls return at once, and their work lines up behind it.
type queue struct {
	// jobs[0] is running.
	jobs                 []*job
	parked, kernelParked bool
	changed              sync.Cond
	// blocked counts the calls that are waiting for parked work, and blockedSince is when the first of them began to.
	blocked      int
	blockedSince time.Time
}

type job struct {
	process *process
	run     func()
	done    bool
	// err goes to the call that submitted the job, unless that has left.
	err  error
	left bool
}

// enqueue queues a function, which may fail. It returns when that has run, or some work has parked.
func (c *call) enqueue(run func()) *job {
	j := &job{process: c.process, run: run}
	if c.jobs = append(c.jobs, j); len(c.jobs) == 1 {
		go c.runJobs()
	}
	for !j.done && !c.parked {
		c.changed.Wait()
	}
	j.left = true
	must(j.err)
	return j
}

// enqueueBrief is enqueue for a function that cannot park, which saves a switch of goroutines.
func (c *call) enqueueBrief(run func()) *job {
	if len(c.jobs) > 0 {
		return c.enqueue(run)
	}
	run()
	return &job{done: true}
}

func (s *server) runJobs() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for len(s.jobs) > 0 {
		j := s.jobs[0]
		if j.err = catch(func() error { j.run(); return nil }); j.err != nil && j.left {
			if code, isStatus := errors.AsType[status](j.err); isStatus {
				j.process.fault = code
			} else {
				j.process.abort(j.err)
			}
		}
		j.done, s.jobs = true, s.jobs[1:]
		s.changed.Broadcast()
	}
}

// park lets calls go on while the running work waits for the host. The work must unpark before it does anything else.
func (s *server) park(kernel bool) {
	s.parked, s.kernelParked = true, kernel
	s.changed.Broadcast()
	s.mutex.Unlock()
}

func (s *server) unpark() {
	s.mutex.Lock()
	s.parked, s.kernelParked = false, false
}

// await returns when a condition on the queue holds.
func (c *call) await(holds func() bool) {
	if holds() {
		return
	}
	require(!c.inCallback, errNotPermitted)
	if c.blocked++; c.blocked == 1 {
		c.blockedSince = time.Now()
	}
	for !holds() {
		c.changed.Wait()
	}
	c.blocked--
}

// hostPatience is how long a kernel may spin on the host's memory while the host waits for it. Another thread of the
// program could still release it, so this is no proof of a deadlock.
const hostPatience = 5 * time.Second

// hostMayWrite is asked by a parked kernel.
func (s *server) hostMayWrite() bool {
	return s.blocked == 0 || time.Since(s.blockedSince) < hostPatience
}

// flushOutput hands what kernels have printed to the program.
func (c *call) flushOutput() {
	output := c.output
	c.output = nil
	must(c.connection.Print(output))
}
