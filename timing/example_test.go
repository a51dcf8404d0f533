package timing_test

import (
	"fmt"
	"log"

	"github.com/warpsim/warpsim/timing"
)

func ExampleGPU() {
	gpu, err := timing.Load("h100")
	if err != nil {
		log.Fatal(err)
	}
	half := *gpu
	if err := half.Set("sm.count", "66"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(gpu.Number("sm.count"), half.Number("sm.count"), half.Number("sm.f32_peak")/gpu.Number("sm.f32_peak"))
	fmt.Println(gpu.Number("sm.scheduler"), gpu.Number("sm.cuont"))
	// Output:
	// 132 66 0.5
	// NaN NaN
}
