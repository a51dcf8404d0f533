package tracer

import (
	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracer/internal/launchfile"
)

// LoadPTX loads a PTX file into a device, under the limits that hold for a launch file's.
func LoadPTX(device *functional.Device, path string) (*functional.Module, error) {
	text, err := launchfile.Files{}.ReadRegular(path, launchfile.MaxPTXBytes)
	if err != nil {
		return nil, err
	}
	return device.Load(path, text)
}
