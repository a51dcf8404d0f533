package cuda

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/warpsim/warpsim/functional"
)

// queue runs the work of all streams, one piece at a time, in the order that it was submitted. That order satisfies
// every dependency, and makes a run repeatable.
//
// A call normally returns after its work has run. Work that waits for the host lets calls return at once instead. A
// kernel parks, and all later work lines up behind it. A host function steps aside, and holds up only what depends on it.
type queue struct {
	// jobs are those that have not ended.
	jobs []*job
	// busyQueue says that a goroutine is running jobs.
	busyQueue bool
	// kernelUnlocked says that a kernel is running without the server's lock, and parked that calls do not wait for it.
	kernelUnlocked, parked bool
	changed                sync.Cond
	// blocked counts the calls that are waiting for the queue, and blockedSince is when the first of them began to.
	// deviceWanted counts those that need only a gap between two kernels.
	blocked, deviceWanted int
	blockedSince          time.Time
}

type job struct {
	process *process
	run     func()
	// A job without a stream follows all earlier ones, and holds up none. An opaque one may use any stream or event.
	stream *stream
	event  *event
	opaque bool
	// mayPark says that the job cannot run on the goroutine of a call, which would have to return meanwhile.
	mayPark bool

	started, done bool
	// err goes to the call that submitted the job, unless that has left.
	err  error
	left bool
}

// follows reports whether a job must wait for an earlier one.
func (j *job) follows(earlier *job) bool {
	switch {
	case j.stream == nil || j.opaque || earlier.opaque:
		return true
	case earlier.stream == nil:
		return false
	}
	return j.event != nil && j.event == earlier.event ||
		j.process == earlier.process && j.process.ordered(j.stream, earlier.stream)
}

// schedule queues a job, which may fail. It returns when that has run, or has to wait for the host.
func (c *call) schedule(j *job) *job {
	j.process, c.jobs = c.process, append(c.jobs, j)
	if len(c.jobs) == 1 && !c.busyQueue && !j.mayPark { // two switches of goroutines would double the cost of a call
		c.busyQueue = true
		c.runJob(j)
		c.busyQueue = false
	}
	for c.startQueue(); !j.done && c.busyQueue && !c.parked; {
		c.changed.Wait()
	}
	j.left = true
	must(j.err)
	return j
}

// enqueueBrief runs a function after all the work so far. It must not wait for the host.
func (c *call) enqueueBrief(run func()) *job { return c.schedule(&job{run: run}) }

func (s *server) startQueue() {
	if !s.busyQueue && len(s.jobs) > 0 {
		s.busyQueue = true
		go s.runJobs()
	}
}

func (s *server) runJobs() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for {
		for s.deviceWanted > 0 {
			s.changed.Wait()
		}
		j := s.nextJob()
		if j == nil {
			break
		}
		s.runJob(j)
	}
	s.busyQueue = false
	s.changed.Broadcast()
}

func (s *server) nextJob() *job {
	for i, j := range s.jobs {
		if !j.started && !slices.ContainsFunc(s.jobs[:i], j.follows) {
			return j
		}
	}
	return nil
}

func (s *server) runJob(j *job) {
	j.started = true
	if j.err = catch(func() error { j.run(); return nil }); j.err != nil && j.left {
		if code, isStatus := errors.AsType[status](j.err); isStatus {
			j.process.fault = code
		} else {
			j.process.abort(j.err)
		}
	}
	i := slices.Index(s.jobs, j)
	j.done, s.jobs = true, slices.Delete(s.jobs, i, i+1)
	s.changed.Broadcast()
}

// stepAside runs wait without the lock, while the jobs that do not depend on the running one go ahead.
func (s *server) stepAside(wait func()) {
	s.busyQueue = false
	s.startQueue()
	s.mutex.Unlock()
	wait()
	for s.mutex.Lock(); s.busyQueue; {
		s.changed.Wait()
	}
	s.busyQueue = true
}

// unlockKernel lets calls go on beside the running kernel, and with park, return before their work has run.
func (s *server) unlockKernel(park bool) {
	s.kernelUnlocked, s.parked = true, park
	s.changed.Broadcast()
	s.mutex.Unlock()
}

func (s *server) relockKernel() {
	s.mutex.Lock()
	s.kernelUnlocked, s.parked = false, false
}

// idleDevice returns the device, once no kernel is running on it.
func (c *call) idleDevice() *functional.Device {
	if c.kernelUnlocked {
		c.deviceWanted++
		defer func() { c.deviceWanted--; c.changed.Broadcast() }()
		c.await(func() bool { return !c.kernelUnlocked })
	}
	return c.device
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
