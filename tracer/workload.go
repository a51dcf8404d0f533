// Package tracer feeds the executor from a launch file or a CUDA program, and records what the kernels do as a trace.
package tracer

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracer/internal/launchfile"
	"github.com/warpsim/warpsim/tracer/internal/record"
)

// Workload is a launch file set up on a device of its own. Running it changes its buffers.
type Workload struct {
	// Progress, if set, is told how many thread blocks have ended, out of those of all launches.
	Progress func(done, total int64)
	// Values makes Trace record the data that is loaded and stored too.
	Values bool

	// Selection chooses the launches that Trace records, and may stop Run and Trace early.
	Selection Selection

	device *functional.Device
	files  launchfile.Files
	file   *launchfile.File
}

// Open reads a launch file, checks all of it and fills its buffers. The caller must close the workload.
func Open(path string, options functional.Options) (*Workload, error) {
	return open(launchfile.Files{}, path, options)
}

// OpenFS is Open for a launch file that lies in fsys, with everything that it names.
func OpenFS(fsys fs.FS, path string, options functional.Options) (*Workload, error) {
	return open(launchfile.Files{FS: fsys}, path, options)
}

func open(files launchfile.Files, path string, options functional.Options) (*Workload, error) {
	device := functional.NewDevice(options)
	file, err := launchfile.Load(files, path, device, options.Jobs)
	if err != nil {
		return nil, errors.Join(err, device.Close())
	}
	return &Workload{device: device, files: files, file: file}, nil
}

// Close frees the buffers.
func (w *Workload) Close() error { return w.device.Close() }

// Inputs returns the paths of the launch file and of the files that it names.
func (w *Workload) Inputs() []string { return w.file.Inputs }

// Buffer returns the bytes of one of the launch file's buffers. They are valid until Close.
func (w *Workload) Buffer(name string) (data []byte, found bool) {
	for _, buffer := range w.file.Buffers {
		if buffer.Name == name {
			return buffer.Data, true
		}
	}
	return nil, false
}

// Run executes the launches in order.
func (w *Workload) Run(ctx context.Context) error {
	return w.eachLaunch(func(launch launchfile.Launch, _ bool) error {
		_, err := w.device.Run(ctx, launch.Launch)
		return err
	})
}

// Trace executes the launches in order and writes their trace. After an error, the trace is not whole.
func (w *Workload) Trace(ctx context.Context, out io.Writer) error {
	recorder := record.New(out, w.device, record.Options{Values: w.Values, Files: w.files, PTX: w.file.PTX})
	err := w.eachLaunch(func(launch launchfile.Launch, chosen bool) error {
		_, _, err := recorder.Run(ctx, record.Launch{Launch: launch.Launch, Registers: launch.Registers, Skip: !chosen})
		return err
	})
	if err != nil {
		recorder.Abandon()
		return err
	}
	return recorder.Close()
}

func (w *Workload) eachLaunch(run func(launch launchfile.Launch, chosen bool) error) error {
	blocks := func(l launchfile.Launch) int64 { return int64(l.Grid.Count()) }
	var before, total int64
	for _, launch := range w.file.Launches {
		total += blocks(launch)
	}
	chooser := record.Chooser{Selection: w.Selection}
	for _, launch := range w.file.Launches {
		if chooser.Finished() {
			break
		}
		if w.Progress != nil {
			launch.Progress = func(done int) { w.Progress(before+int64(done), total) }
		}
		if err := run(launch, chooser.Next(launch.Kernel.Name, true)); err != nil {
			return err
		}
		before += blocks(launch)
	}
	return nil
}
