package cuda

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracefmt"
	"github.com/warpsim/warpsim/tracer/internal/channel"
	"github.com/warpsim/warpsim/tracer/internal/record"
)

// GPU is the machine that a program believes it has.
type GPU interface {
	// Name is what a trace calls the GPU, and ProductName what a program does.
	Name() string
	ProductName() string
	// Answer gives the value of a query, whose own Value is ignored. It need know only what differs between GPUs.
	Answer(query tracefmt.Answer) (value int64, known bool)
	// Registers estimates how many registers each thread of a kernel has.
	Registers(kernel *tracefmt.Kernel) (int, error)
}

// Timer returns the simulated nanoseconds between the ends of two operations, in a trace that now has size bytes.
type Timer func(ctx context.Context, size int64, from, to int) (float64, error)

// Options configure a Server.
type Options struct {
	Device functional.Options
	GPU    GPU
	// Messages gets the diagnoses of faults, and warnings.
	Messages io.Writer
	// Trace, if set, gets a trace of the launches that Selection chooses. Values adds the data to it.
	Trace     io.Writer
	Values    bool
	Selection record.Selection
	// Timer, if set, gives the time between events. Otherwise that comes from counts of instructions and bytes.
	Timer Timer
}

// ErrStopped is the reason for stopping a program that has made the launches that were asked for.
var ErrStopped = errors.New("stopped after the chosen launches")

// Server is one GPU, which all processes of a program share.
type Server struct{ server }

type server struct {
	options Options
	// ctx ends, with the reason as its cause, when the programs must stop.
	ctx  context.Context
	stop context.CancelCauseFunc
	// ended is closed once a process has obeyed the order to stop.
	ended   chan struct{}
	endOnce sync.Once

	// mutex guards all the rest, and every process and thread.
	mutex sync.Mutex
	queue
	// device may be used only by running work, or through call.idleDevice.
	device *functional.Device
	// recorder is nil unless there is a trace.
	recorder  *record.Recorder
	chooser   record.Chooser
	processes []*process
	loans     handles[loan]
	// linking is the call for which the device is placing a module's variables.
	linking *call
	// printed is what the running kernel has printed.
	printed bytes.Buffer
	warned  map[string]bool
	// clock is in nanoseconds.
	clock                              float64
	lastHandle                         handle
	streamCount, allocationCount       int
	faults                             int
	nextShared, nextConstantAddress    uint64
	nextGraphOffset, nextVirtualOffset uint64
	// physicalBytes is the memory from cuMemCreate, which the device does not count.
	physicalBytes int64
}

// NewServer returns a GPU with nothing on it. The caller must close it.
func NewServer(ctx context.Context, options Options) *Server {
	s := &Server{server{
		options: options, ended: make(chan struct{}), chooser: record.Chooser{Selection: options.Selection},
		warned: map[string]bool{}, lastHandle: firstHandle, nextShared: sharedMemory, nextConstantAddress: constantAliases,
	}}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	s.changed.L = &s.mutex
	options.Device.Stdout, options.Device.Managed = &s.printed, s.placeManagedVariable
	// Programs size arrays by this answer, and index them by %smid.
	sms, _ := options.GPU.Answer(tracefmt.Answer{Query: string(multiprocessors)})
	options.Device.SMs = int(sms)
	s.device = functional.NewDevice(options.Device)
	if options.Trace != nil {
		s.recorder = record.New(options.Trace, s.device, record.Options{GPU: options.GPU.Name(), Values: options.Values})
	}
	return s
}

// These ranges are free in an ordinary process, and clear of the device's own addresses.
const (
	graphAddresses   = 0x4400_0000_0000
	virtualAddresses = 0x4800_0000_0000
	constantAliases  = 0x4100_0000_0000
	firstHandle      = 0x4200_0000_0000
	sharedMemory     = 0x4300_0000_0000
)

// Serve answers one thread's calls until it ends.
func (s *Server) Serve(connection *channel.Thread) {
	t := &thread{process: s.processOf(connection), connection: connection}
	if t.process == nil {
		return
	}
	if connection.First {
		var watching sync.WaitGroup
		watching.Go(func() { // this thread may be waiting for a launch that will never end
			connection.AwaitClose()
			t.cancel()
		})
		defer t.end()
		defer watching.Wait()
	}
	var request channel.Request
	for err := connection.Welcome(t.number); err == nil && connection.Receive(&request) == nil; {
		if request.OffersService() {
			t.runCallbacks()
			return
		}
		var value uint64
		if s.ctx.Err() == nil {
			value = t.answer(&request)
		}
		if s.ctx.Err() != nil {
			connection.Exit(int(oneIf(!errors.Is(context.Cause(s.ctx), ErrStopped))))
			s.endOnce.Do(func() { close(s.ended) })
			return
		}
		err = connection.Return(value)
	}
}

// Stopping is closed when the server has decided to end the program, and Ended when a process has obeyed.
func (s *Server) Stopping() <-chan struct{} { return s.ctx.Done() }
func (s *Server) Ended() <-chan struct{}    { return s.ended }

// Faults counts the launches that have faulted. It must follow the last Serve.
func (s *Server) Faults() int { return s.faults }

// Close must follow the last Serve. It ends the trace, and returns the reason that the server stopped the program, if
// it did. After any reason but ErrStopped, the trace is not whole.
func (s *Server) Close() error {
	err := context.Cause(s.ctx)
	s.stop(nil)
	if s.recorder != nil && (err == nil || errors.Is(err, ErrStopped)) {
		if failed := s.recorder.Close(); failed != nil {
			err = failed
		}
		s.warnOfEmptyRange()
	} else if s.recorder != nil {
		s.recorder.Abandon()
	}
	if failed := s.device.Close(); failed != nil {
		return failed
	}
	return err
}

// warn tells the user something, once.
func (s *server) warn(format string, args ...any) {
	const mostWarnings = 100
	if message := fmt.Sprintf(format, args...); !s.warned[message] && len(s.warned) < mostWarnings {
		s.warned[message] = true
		s.tell(message)
	}
}

func (s *server) tell(message string) {
	_, _ = fmt.Fprintf(s.options.Messages, "warpsim: %s\n", message)
}

// record adds an operation to the trace, and returns its index or noOperation. Only running work may call it.
func (s *server) record(operation tracefmt.Operation) int {
	// Rough, but repeatable: a microsecond for anything, and a copy at the speed of a PCIe link.
	s.clock += 1000 + float64(operation.TotalBytes())/50
	if s.recorder == nil {
		return noOperation
	}
	index, err := s.recorder.Add(operation)
	must(err)
	return index
}

const noOperation = -1

// mark records an operation that takes no time, and only joins its dependencies.
func (s *server) mark(order tracefmt.Order) int {
	return s.record(tracefmt.Operation{Kind: tracefmt.Marker, Order: order})
}
