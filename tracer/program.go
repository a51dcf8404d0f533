package tracer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracer/internal/channel"
	"github.com/warpsim/warpsim/tracer/internal/cuda"
	"github.com/warpsim/warpsim/tracer/internal/fatbin"
	"github.com/warpsim/warpsim/tracer/internal/record"
	"github.com/warpsim/warpsim/tracer/internal/standin"
)

// GPU is the machine that a program believes it has: it has a Name and a ProductName, can Answer a query about an
// attribute or an occupancy, and estimates a kernel's Registers.
type GPU = cuda.GPU

// Timer returns the simulated nanoseconds between the ends of two operations, in a trace that now has a given size.
type Timer = cuda.Timer

// Selection chooses the launches to record, by Kernel and Launches, and can StopAfter some. The others still execute.
type Selection = record.Selection

// Range is the launch numbers from First to Last, with both.
type Range = record.Range

// Program is a Linux program that uses CUDA through shared libraries, or a script that starts such programs.
type Program struct {
	// Command is the program and its arguments.
	Command []string
	// Stdin, Stdout and Stderr are the program's, as in exec.Cmd. Stderr also gets the diagnoses of faults.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Signals are passed on to the program.
	Signals <-chan os.Signal

	GPU GPU
	// Device configures the executor. What kernels print goes to the program's own standard output.
	Device    functional.Options
	Selection Selection
	// Values also records the data that is loaded and stored.
	Values bool
	// Timer, if set, gives the time between a traced program's events.
	Timer Timer
}

// Exit is how a program ended.
type Exit struct {
	// Status is the exit status as a shell would give it, which is 128 more than a fatal signal's number.
	Status int
	// Signal is the one that ended the program, or nil.
	Signal os.Signal
	// Stopped says that Selection.StopAfter ended it.
	Stopped bool
	// Faults counts the launches that faulted, which the program may have ignored.
	Faults int
}

// Run runs the program to its end. The error is ours, never the program's.
func (p *Program) Run(ctx context.Context) (Exit, error) { return p.Trace(ctx, nil) }

// Trace is Run that also writes a trace. However the program ends, that holds every operation that finished. After
// an error, it is not whole.
func (p *Program) Trace(ctx context.Context, out io.Writer) (Exit, error) {
	command, err := p.prepare()
	if err != nil {
		return Exit{}, err
	}
	libraries, err := standin.Build(cuda.Libraries())
	if err != nil {
		return Exit{}, err
	}
	defer libraries.Release()
	listener, err := channel.Listen()
	if err != nil {
		return Exit{}, err
	}
	command.Env = append(os.Environ(), libraries.Environment(), listener.Environment())
	options := cuda.Options{
		Device: p.Device, GPU: p.GPU, Messages: command.Stderr, Trace: out, Values: p.Values, Selection: p.Selection,
	}
	if out != nil {
		options.Timer = p.Timer
	}
	server := cuda.NewServer(ctx, options)
	served := make(chan error)
	go func() { served <- listener.Serve(server.Serve) }()
	exit, err := p.supervise(command, server)
	listener.Close()
	err = cmp.Or(<-served, err)
	if err = cmp.Or(server.Close(), err); errors.Is(err, cuda.ErrStopped) {
		exit, err = Exit{Stopped: true}, nil
	}
	exit.Faults = server.Faults()
	return exit, err
}

func (p *Program) prepare() (*exec.Cmd, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("CUDA programs need Linux: here, compile the kernel with nvcc -ptx and describe its " +
			"launches in a launch file, or use WSL or a container")
	}
	if len(p.Command) == 0 || p.GPU == nil {
		return nil, errors.New("a program needs a command and a GPU")
	}
	name := p.Command[0]
	path, err := exec.LookPath(name)
	if _, missing := os.Stat(name); missing == nil && errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%s is not on PATH: write ./%[1]s to run the file in this folder", name)
	} else if err != nil && !errors.Is(err, exec.ErrDot) {
		return nil, fmt.Errorf("cannot run %s: %w", name, errors.Unwrap(err))
	}
	command := &exec.Cmd{Path: path, Args: p.Command, Stdin: p.Stdin, Stdout: p.Stdout, Stderr: p.Stderr}
	if _, isFile := p.Stderr.(*os.File); !isFile { // a goroutine copies to it while the server writes too
		command.Stderr = &lockedWriter{to: cmp.Or(p.Stderr, io.Discard)}
		if p.Stdout == p.Stderr {
			command.Stdout = command.Stderr
		}
	}
	command.WaitDelay = exitPatience
	return command, fatbin.CheckProgram(path)
}

// exitPatience is how long a program that must stop has to flush its files.
const exitPatience = time.Second

// supervise runs the program until it ends, or the server ends it.
func (p *Program) supervise(command *exec.Cmd, server *cuda.Server) (Exit, error) {
	if err := command.Start(); err != nil {
		return Exit{}, fmt.Errorf("cannot run %s: %w", p.Command[0], errors.Unwrap(err))
	}
	waited := make(chan error)
	go func() { waited <- command.Wait() }()
	stopping, ended := server.Stopping(), server.Ended()
	var overdue <-chan time.Time
	for {
		select {
		case signal := <-p.Signals:
			_ = command.Process.Signal(signal)
		case <-stopping:
			stopping, overdue = nil, time.After(exitPatience)
		case <-ended: // a launcher must not go on to its next command
			ended, _ = nil, command.Process.Kill()
		case <-overdue:
			_ = command.Process.Kill()
		case err := <-waited:
			if _, failed := errors.AsType[*exec.ExitError](err); err != nil && !failed && err != exec.ErrWaitDelay {
				return Exit{}, err
			}
			return exitOf(command.ProcessState), nil
		}
	}
}

func exitOf(state *os.ProcessState) Exit {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Exit{Status: 128 + int(status.Signal()), Signal: status.Signal()}
	}
	return Exit{Status: state.ExitCode()}
}

type lockedWriter struct {
	mutex sync.Mutex
	to    io.Writer
}

func (w *lockedWriter) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.to.Write(data)
}
