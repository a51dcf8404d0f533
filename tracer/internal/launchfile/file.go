// Package launchfile reads launch files, which docs/launch-files.md describes, and sets a device up as they say.
package launchfile

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracer/internal/jsontree"
)

// Limits on input.
const (
	maxLaunchFileBytes = 16 << 20
	MaxPTXBytes        = 256 << 20
)

// File is a launch file whose buffers are filled and whose launches are ready to run.
type File struct {
	Buffers  []*Buffer
	Launches []Launch
	// PTX is the path of the module.
	PTX string
	// Inputs are the paths of all the files that were read.
	Inputs []string
}

type loader struct {
	File
	files  Files
	path   string
	device *functional.Device
	module *functional.Module
	named  map[string]*Buffer
}

// Load reads a launch file and what it names. All of it is checked before the first buffer is filled, on jobs
// goroutines or, if that is 0, on all cores.
func Load(files Files, path string, device *functional.Device, jobs int) (*File, error) {
	document, err := parse(files, path)
	if err != nil {
		return nil, err
	}
	l := loader{files: files, path: path, device: device, named: map[string]*Buffer{}}
	l.Inputs = []string{path}
	if err := l.loadModule(document); err != nil {
		return nil, err
	}
	for _, spec := range document.Root.Get("buffers").Members() {
		buffer := l.readBuffer(spec)
		if document.Err() == nil {
			l.place(buffer)
		}
		if err := document.Err(); err != nil {
			return nil, err
		}
	}
	if err := l.readLaunches(document); err != nil {
		return nil, err
	}
	for _, buffer := range l.Buffers {
		if err := buffer.write(cmp.Or(jobs, runtime.GOMAXPROCS(0))); err != nil {
			return nil, err
		}
	}
	return &l.File, nil
}

func parse(files Files, path string) (*jsontree.Document, error) {
	text, err := files.Read(path, maxLaunchFileBytes)
	if err != nil {
		return nil, err
	}
	document, err := jsontree.Parse(path, text)
	if err != nil && !bytes.Contains(text[:min(len(text), 256)], []byte("{")) {
		return nil, fmt.Errorf("%s:1: not a launch file, which is JSON that names a PTX file, its buffers and "+
			"its launches (see docs/launch-files.md)", path)
	}
	return document, err
}

func (l *loader) loadModule(document *jsontree.Document) error {
	document.Root.Allow("ptx", "buffers", "launches", "$schema")
	name := document.Root.Need("ptx")
	l.PTX = l.input(name)
	if err := document.Err(); err != nil {
		return err
	}
	text, err := l.files.ReadRegular(l.PTX, MaxPTXBytes)
	if err != nil {
		return name.Errorf("%w", err)
	}
	l.module, err = l.device.Load(l.PTX, text)
	return err
}

// input returns the path of a file that the launch file names.
func (l *loader) input(name *jsontree.Value) string {
	if name.Text() == "" {
		name.Failf("the file name is empty")
	}
	path := l.files.Beside(l.path, name.Text())
	l.Inputs = append(l.Inputs, path)
	return path
}
