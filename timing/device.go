package timing

import (
	"context"
	"runtime"

	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/dram"
	"github.com/warpsim/warpsim/timing/internal/l2"
	"github.com/warpsim/warpsim/timing/internal/lower"
	"github.com/warpsim/warpsim/timing/internal/network"
	"github.com/warpsim/warpsim/timing/internal/sm"
	"github.com/warpsim/warpsim/tracefmt"
)

// Device is a simulated GPU, with what its L2 holds between launches. It runs one launch at a time.
type Device struct {
	gpu  GPU
	jobs int
	// window is the cycles for which SMs run without hearing from the rest of the GPU.
	window   int64
	programs map[lowering]*lower.Program
	// machine is nil until a launch needs it.
	machine *machine
}

// lowering is what a lowered kernel depends on, beside the GPU.
type lowering struct {
	kernel    *tracefmt.Kernel
	registers int
}

// machine is the state of the hardware.
type machine struct {
	now     int64
	events  count.Events
	l2      *l2.Cache
	network *network.Network
	// sms are made when they first get a thread block.
	sms []*sm.SM
}

// longestWindow keeps the requests of a window, and their sorting, small.
const longestWindow = 512

// NewDevice returns an idle GPU with empty caches, simulated by that many threads, or by all cores if jobs is 0.
func NewDevice(gpu *GPU, jobs int) (*Device, error) {
	if err := gpu.Validate(); err != nil {
		return nil, err
	}
	if jobs <= 0 {
		jobs = runtime.GOMAXPROCS(0)
	}
	// Nothing that an SM does in a window can come back to it, as a reply or a new block, before the window ends.
	window := min(gpu.L2.Latency, gpu.Launch.BlockLatency, longestWindow)
	if window > sm.Meeting {
		window -= window % sm.Meeting
	}
	return &Device{gpu: *gpu, jobs: jobs, window: int64(window), programs: map[lowering]*lower.Program{}}, nil
}

// Check says why the GPU cannot run a launch, if it cannot.
func (d *Device) Check(l *tracefmt.Launch) error {
	_, _, err := d.prepare(l)
	return err
}

func (d *Device) prepare(l *tracefmt.Launch) (*lower.Program, occupancy, error) {
	key := lowering{l.Kernel, l.Registers}
	program := d.programs[key]
	if program == nil {
		var err error
		if program, err = lower.Kernel(l.Kernel, sm.Target(&d.gpu, l.Registers)); err != nil {
			return nil, occupancy{}, err
		}
		d.programs[key] = program
	}
	registers := l.Registers
	if registers == 0 {
		registers = min(program.Registers, mostRegisters(&d.gpu, l))
	}
	o, err := fit(&d.gpu, l, registers)
	return program, o, err
}

// EmptyCaches forgets all that earlier launches left behind, so that the next runs as if it were the first.
func (d *Device) EmptyCaches() { d.machine = nil }

func newMachine(g *GPU) *machine {
	m := &machine{sms: make([]*sm.SM, g.SM.Count)}
	m.l2 = l2.New(g, dram.New(g, &m.events), &m.events)
	m.network = network.New(g, m.l2)
	return m
}

// Run simulates one launch of a trace. progress, if it is not nil, is told now and then how many thread blocks have
// ended. After an error the caches are empty.
func (d *Device) Run(ctx context.Context, trace *tracefmt.Reader, index int, progress func(blocks int)) (*Result, error) {
	traced := trace.Launches()[index]
	program, o, err := d.prepare(traced)
	if err != nil {
		return nil, err
	}
	if d.machine == nil {
		d.machine = newMachine(&d.gpu)
	}
	start := d.machine.now
	e := newEngine(d, sm.NewLaunch(&d.gpu, trace, index, program, o.carveout), traced.Grid.Count(), o.blocks)
	if err := e.run(ctx, progress); err != nil {
		d.EmptyCaches()
		return nil, err
	}
	result := &Result{Limiter: o.limiter}
	t := tally{gpu: &d.gpu, launch: traced, occupancy: o, cycles: d.machine.now - start}
	t.events, result.Instructions = e.finish()
	for i := range result.Instructions {
		t.total.Add(&result.Instructions[i])
	}
	result.Metrics = t.metrics()
	return result, nil
}
