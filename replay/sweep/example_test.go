package sweep_test

import (
	"context"
	"fmt"
	"log"

	"github.com/warpsim/warpsim/replay/sweep"
)

func Example() {
	plan, err := sweep.NewPlan(sweep.Study{
		Traces: []string{"app.trace"},
		Vary:   []sweep.Axis{{Key: "l2.size", Values: []string{"4MiB..64MiB:x2"}}},
	}, "results")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = plan.Close() }()
	if _, err := plan.Run(context.Background(), sweep.Options{}); err != nil {
		log.Fatal(err)
	}
	for row, err := range plan.Rows(sweep.Shard{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(plan.Points[row.Point].Label, row.Kernel, row.Metrics["dram__bytes_read.sum"])
	}
}
