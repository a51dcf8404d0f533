package tracer

import (
	"context"
	"io"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracefmt"
	"github.com/warpsim/warpsim/tracer/internal/launchfile"
)

// recorder runs launches on a device and writes what they do.
type recorder struct {
	out     *struct{ io.Writer }
	writer  *tracefmt.Writer
	device  *functional.Device
	sources *sources
	// kernels lets launches of one kernel share its description, which the trace then holds once.
	kernels map[string]*tracefmt.Kernel
}

func newRecorder(out io.Writer, device *functional.Device, sources *sources) *recorder {
	replaceable := &struct{ io.Writer }{out}
	return &recorder{replaceable, tracefmt.NewWriter(replaceable), device, sources, map[string]*tracefmt.Kernel{}}
}

// abandon frees what the writer holds, and keeps it from ending the trace, which would then pass for whole.
func (r *recorder) abandon() {
	r.out.Writer = io.Discard
	_ = r.writer.Close()
}

func (r *recorder) run(ctx context.Context, launch launchfile.Launch) error {
	writer, err := r.writer.Begin(r.describe(launch))
	if err != nil {
		return err
	}
	launch.Observer = launchObserver{writer}
	result, err := r.device.Run(ctx, launch.Launch)
	if err != nil {
		return err
	}
	return writer.End(tracefmt.Outcome{
		ResidentBlocks:     result.ResidentBlocks,
		WarpInstructions:   result.WarpInstructions,
		ThreadInstructions: result.ThreadInstructions,
	})
}

func (r *recorder) describe(launch launchfile.Launch) *tracefmt.Launch {
	name := launch.Kernel.Name
	if r.kernels[name] == nil {
		r.kernels[name] = describeKernel(launch.Kernel, r.sources)
	}
	described := &tracefmt.Launch{
		Kernel:      r.kernels[name],
		Grid:        tracefmt.Dim(launch.Grid),
		Block:       tracefmt.Dim(launch.Block),
		Cluster:     tracefmt.Dim(launch.ClusterSize()),
		SharedBytes: launch.SharedBytes,
		Registers:   launch.Registers,
		Windows: tracefmt.Windows{
			Shared: functional.SharedWindow, Local: functional.LocalWindow,
			Constant: functional.ConstWindow, Param: functional.ParamWindow, Bytes: functional.WindowBytes,
		},
	}
	for _, buffer := range r.device.Buffers() {
		described.Buffers = append(described.Buffers,
			tracefmt.Buffer{Name: buffer.Name, Address: buffer.Address, Bytes: uint64(len(buffer.Data))})
	}
	return described
}

type launchObserver struct{ writer *tracefmt.LaunchWriter }

func (o launchObserver) Block(index int) functional.BlockObserver {
	return blockObserver{o.writer.Block(index)}
}

type blockObserver struct{ writer *tracefmt.BlockWriter }

func (o blockObserver) End() error { return o.writer.End() }

func (o blockObserver) Step(warp int, step *functional.Step) {
	writer := o.writer.Warp(warp)
	writer.Step(step.Block, step.Mask)
	for _, guard := range step.Guards {
		writer.Guard(guard)
	}
	for i := range step.Accesses {
		if access := &step.Accesses[i]; access.Mask != 0 && access.Offsets == nil {
			writer.Scattered(access.Mask, access.Scattered)
		} else {
			writer.Access(access.Mask, access.Base, access.Offsets)
		}
	}
	for _, wait := range step.Waits {
		writer.Wait(tracefmt.Wait{
			Access: wait.Access, Space: tracefmt.Space(wait.Space), Address: wait.Address, Writes: wait.Writes,
		})
	}
	for i := range step.Transfers {
		t := &step.Transfers[i]
		writer.Transfer(tracefmt.Transfer{
			Instruction: t.Instruction, Kind: tracefmt.TransferKind(t.Kind), Continues: t.Continues, Blocks: t.Blocks,
			Barrier: t.Barrier, Bytes: t.Bytes, Box: tracefmt.Box(t.Box), TensorMap: t.TensorMap,
		})
	}
	if arrival := step.Arrival; arrival.Kind != functional.NoArrival {
		writer.Arrive(tracefmt.Arrival{
			Kind: tracefmt.ArrivalKind(arrival.Kind), Barrier: arrival.Barrier, Warps: arrival.Warps,
		})
	}
}
