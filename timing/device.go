package timing

import (
	"context"
	"errors"

	"github.com/warpsim/warpsim/tracefmt"
)

// Device is a simulated GPU, with what its caches hold between launches.
type Device struct{ gpu GPU }

// NewDevice returns an idle GPU with empty caches, simulated by that many threads, or by all cores if jobs is 0.
func NewDevice(gpu *GPU, jobs int) (*Device, error) { return &Device{*gpu}, gpu.Validate() }

// Check says why the GPU cannot run a launch, if it cannot.
func (d *Device) Check(l *tracefmt.Launch) error {
	_, err := fit(&d.gpu, l, l.Registers)
	return err
}

// EmptyCaches forgets what earlier launches left behind.
func (d *Device) EmptyCaches() {}

// Run simulates one launch of a trace.
func (d *Device) Run(context.Context, *tracefmt.Reader, int, func(blocks int)) (*Result, error) {
	return nil, errors.ErrUnsupported
}
