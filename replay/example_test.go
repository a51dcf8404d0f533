package replay_test

import (
	"context"
	"fmt"
	"log"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tracefmt"
)

func ExampleRun() {
	trace, err := tracefmt.Open("app.trace")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = trace.Close() }()
	gpu, err := timing.Load("h100")
	if err != nil {
		log.Fatal(err)
	}
	if err := gpu.Set("l2.size", "6MiB"); err != nil {
		log.Fatal(err)
	}
	report, err := replay.Run(context.Background(), trace, gpu, replay.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, launch := range report.Launches {
		fmt.Println(launch.Kernel, launch.End-launch.Start, launch.Metrics["dram__bytes_read.sum"])
	}
}
