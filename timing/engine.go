package timing

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/sm"
)

// engine runs one launch, a window at a time: first each SM alone, then the memory system and the dispatcher on what
// the SMs did.
type engine struct {
	*Device
	launch     *sm.Launch
	dispatcher *dispatcher
	board      sm.Board
	workers    []*sm.Worker
	// active lists the SMs that have work, in order, and due those of them that have some in this window.
	active []int
	due    []*sm.SM
	begun  []bool
}

const (
	// smsPerJob is the fewest SMs in a window that are worth a thread.
	smsPerJob = 4
	// reportEvery is the SM windows between two looks at the caller.
	reportEvery = 4096
)

func newEngine(d *Device, launch *sm.Launch, blocks, perSM int) *engine {
	return &engine{
		Device: d, launch: launch, begun: make([]bool, d.gpu.SM.Count), workers: []*sm.Worker{launch.NewWorker(&d.gpu)},
		dispatcher: newDispatcher(&d.gpu, blocks, perSM, d.machine.now+int64(d.gpu.Launch.Overhead)),
	}
}

// run simulates until every block has ended and every request has been answered, and moves the machine's time there.
func (e *engine) run(ctx context.Context, progress func(blocks int)) error {
	if progress == nil {
		progress = func(int) {}
	}
	work := reportEvery
	for start := e.next(0); start != clock.Never; {
		if work += len(e.active); work >= reportEvery {
			if err := ctx.Err(); err != nil {
				return err
			}
			progress(e.dispatcher.ended)
			work = 0
		}
		end := start + e.window
		e.runSMs(end)
		if err := e.exchange(start, end); err != nil {
			return err
		}
		start = e.next(end)
	}
	if e.dispatcher.ended < e.dispatcher.total {
		return e.deadlock()
	}
	progress(e.dispatcher.ended)
	e.machine.now = max(e.dispatcher.last, e.machine.network.LastReply())
	return nil
}

// next returns the start of the next window in which anything happens, from a cycle on.
func (e *engine) next(from int64) int64 {
	next := e.dispatcher.next()
	for _, i := range e.active {
		if next = min(next, e.machine.sms[i].Next(), e.machine.network.Port(i).Next()); next <= from {
			return from
		}
	}
	if e.window >= sm.Meeting {
		next -= next % sm.Meeting
	}
	return max(next, from)
}

func (e *engine) runSMs(end int64) {
	e.due = e.due[:0]
	for _, i := range e.active {
		if s := e.machine.sms[i]; s.Next() < end {
			e.due = append(e.due, s)
		}
	}
	jobs := min(e.jobs, len(e.due)/smsPerJob)
	if jobs <= 1 {
		for _, s := range e.due {
			s.Run(e.workers[0], end)
		}
		return
	}
	for len(e.workers) < jobs {
		e.workers = append(e.workers, e.launch.NewWorker(&e.gpu))
	}
	// Each thread starts on its own share, whose state its core is likely to hold, and then helps the others.
	shares := make([]struct {
		taken atomic.Int32
		_     [60]byte
	}, jobs)
	work := func(job int) {
		for i := range jobs {
			share := (job + i) % jobs
			sms := e.due[share*len(e.due)/jobs : (share+1)*len(e.due)/jobs]
			for n := shares[share].taken.Add(1); int(n) <= len(sms); n = shares[share].taken.Add(1) {
				sms[n-1].Run(e.workers[job], end)
			}
		}
	}
	var group sync.WaitGroup
	for job := 1; job < jobs; job++ {
		group.Go(func() { work(job) })
	}
	work(0)
	group.Wait()
}

// exchange is the serial part of a window.
func (e *engine) exchange(start, end int64) error {
	e.machine.network.Exchange(e.active, start, end)
	busy := e.active[:0]
	for _, i := range e.active {
		s := e.machine.sms[i]
		if err := s.Err(); err != nil {
			return err
		}
		s.Post(&e.board)
		e.dispatcher.collect(s)
		if s.Busy() {
			busy = append(busy, i)
		}
	}
	e.active = busy
	e.dispatcher.dispatch(end, e.assign)
	return nil
}

func (e *engine) assign(seat sm.Seat, block int) {
	s := e.machine.sms[seat.SM]
	if s == nil {
		s = sm.New(&e.gpu, seat.SM, e.machine.network.Port(seat.SM))
		e.machine.sms[seat.SM] = s
	}
	if !e.begun[seat.SM] {
		s.Begin(e.launch)
		e.begun[seat.SM] = true
	}
	if at, found := slices.BinarySearch(e.active, seat.SM); !found {
		e.active = slices.Insert(e.active, at, seat.SM)
	}
	s.Assign(seat, block)
}

// deadlock says who waits for what, when nothing more can happen.
func (e *engine) deadlock() error {
	const listed = 8
	var polling, atBarriers []string
	for _, i := range e.active {
		polls, barriers := e.machine.sms[i].Waits(&e.board)
		polling, atBarriers = append(polling, polls...), append(atBarriers, barriers...)
	}
	waits := slices.Concat(polling, atBarriers)
	if len(waits) > listed {
		waits = append(waits[:listed], fmt.Sprintf("and %d more warps", len(waits)-listed))
	}
	d := e.dispatcher
	return fmt.Errorf("no warp can go on, with %d of %d blocks ended and %d not started:\n  %s",
		d.ended, d.total, d.total-d.sent, strings.Join(waits, "\n  "))
}

// finish gathers the launch's counts.
func (e *engine) finish() (count.Events, []Cost) {
	m := e.machine
	events := m.events
	m.events = count.Events{}
	events[count.L2Cycles], events[count.GPCCycles] = m.l2.TakeBusy(), m.network.TakeBusy()
	for i, begun := range e.begun {
		if begun {
			m.sms[i].Finish(&events)
		}
	}
	costs := e.workers[0].Costs
	for _, w := range e.workers[1:] {
		for i := range costs {
			costs[i].Add(&w.Costs[i])
		}
	}
	return events, costs
}
