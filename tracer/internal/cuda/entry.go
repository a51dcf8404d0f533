package cuda

import "errors"

func init() {
	driverAPI.add(calls{
		"cuDriverGetVersion": anytime{getDriverVersion},
		// NVIDIA's own libraries reach the driver through undocumented tables, and ask for those first.
		"cuGetExportTable": anytime{func(*call) error {
			return errors.New("the program holds a statically linked CUDA runtime, one older than CUDA 12, or a closed " +
				"library such as cuFFT, and those need NVIDIA's driver: link with nvcc -cudart shared, " +
				"or build through warpsim build")
		}},
	})
}
