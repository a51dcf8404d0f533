// Package record runs launches on a device and writes what they do as a trace.
package record

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracefmt"
	"github.com/warpsim/warpsim/tracer/internal/launchfile"
)

// Options configure a Recorder.
type Options struct {
	// GPU names the GPU that answers a program's queries.
	GPU string
	// Values also records the data that is loaded and stored.
	Values bool
	// Source files are looked for in Files: at the path that the compiler wrote, and then by their base name. Relative
	// paths start beside the file PTX, or in the working folder if that is "".
	Files launchfile.Files
	PTX   string
}

// Launch is a launch, and what the trace says of it besides.
type Launch struct {
	functional.Launch
	// Registers is the assembler's count for each thread, or 0 if it is not known.
	Registers int
	Order     tracefmt.Order
	// Skip runs the launch, and records only its place in the order.
	Skip bool
}

// Recorder writes one trace. Its calls must not overlap.
type Recorder struct {
	out     *struct{ io.Writer }
	writer  *tracefmt.Writer
	device  *functional.Device
	values  bool
	sources *sources
	// kernels lets launches of one kernel share its description, which the trace then holds once.
	kernels map[*functional.Kernel]*tracefmt.Kernel
	// buffers are those that the writer was last given.
	buffers []*functional.Buffer
}

// New starts a trace of what runs on device.
func New(out io.Writer, device *functional.Device, options Options) *Recorder {
	r := &Recorder{
		out: &struct{ io.Writer }{out}, device: device, values: options.Values,
		sources: &sources{files: options.Files, ptx: options.PTX, lines: map[string][]string{}},
		kernels: map[*functional.Kernel]*tracefmt.Kernel{},
	}
	r.writer = tracefmt.NewWriter(r.out)
	r.writer.SetGPU(options.GPU)
	return r
}

// Add records an operation other than a launch, and returns its index.
func (r *Recorder) Add(operation tracefmt.Operation) (int, error) { return r.writer.Add(operation) }

// Answer records what the program was told about its GPU.
func (r *Recorder) Answer(answer tracefmt.Answer) { r.writer.Answer(answer) }

// Flush writes out every operation so far, and returns the size to pass to tracefmt.Reader.Extend.
func (r *Recorder) Flush() (size int64, err error) { return r.writer.Flush() }

// Close ends the trace, which holds every operation that finished.
func (r *Recorder) Close() error { return r.writer.Close() }

// Abandon frees what the recorder holds, and keeps it from ending the trace, which would then pass for whole.
func (r *Recorder) Abandon() {
	r.out.Writer = io.Discard
	_ = r.writer.Close()
}

// Run executes a launch and returns the index of its operation. A launch that fails is left out of the trace, and
// the recorder can go on.
func (r *Recorder) Run(ctx context.Context, launch Launch) (operation int, result functional.Result, err error) {
	if launch.Skip {
		if result, err = r.device.Run(ctx, launch.Launch); err == nil {
			operation, err = r.writer.Add(tracefmt.Operation{Kind: tracefmt.SkippedLaunch, Order: launch.Order})
		}
		return operation, result, err
	}
	if err := launch.Validate(); err != nil {
		return 0, result, err
	}
	r.updateBuffers()
	writer, err := r.writer.BeginAfter(r.describe(launch), launch.Order)
	if err != nil {
		return 0, result, err
	}
	launch.Observer, launch.Values = launchObserver{writer}, r.values
	if result, err = r.device.Run(ctx, launch.Launch); err != nil {
		if abandoned := writer.Abandon(); abandoned != nil {
			err = errors.Join(err, abandoned)
		}
		return 0, result, err
	}
	err = writer.End(tracefmt.Outcome{
		ResidentBlocks:     result.ResidentBlocks,
		WarpInstructions:   result.WarpInstructions,
		ThreadInstructions: result.ThreadInstructions,
	})
	return r.writer.Operations() - 1, result, err
}

func (r *Recorder) updateBuffers() {
	current := r.device.Buffers()
	if slices.Equal(current, r.buffers) {
		return
	}
	described := make([]tracefmt.Buffer, len(current))
	for i, buffer := range current {
		described[i] = tracefmt.Buffer{Name: buffer.Name, Address: buffer.Address, Bytes: uint64(len(buffer.Data))}
	}
	r.buffers = current
	r.writer.SetBuffers(described)
}

func (r *Recorder) describe(launch Launch) *tracefmt.Launch {
	if r.kernels[launch.Kernel] == nil {
		r.kernels[launch.Kernel] = describeKernel(launch.Kernel, r.sources)
	}
	return &tracefmt.Launch{
		Kernel:      r.kernels[launch.Kernel],
		Grid:        tracefmt.Dim(launch.Grid),
		Block:       tracefmt.Dim(launch.Block),
		Cluster:     tracefmt.Dim(launch.ClusterSize()),
		SharedBytes: launch.SharedBytes,
		Registers:   launch.Registers,
		Values:      r.values,
		Windows: tracefmt.Windows{
			Shared: functional.SharedWindow, Local: functional.LocalWindow,
			Constant: functional.ConstWindow, Param: functional.ParamWindow, Bytes: functional.WindowBytes,
		},
	}
}
