package report

import (
	"iter"

	"github.com/warpsim/warpsim/replay"
)

// Operations yields a replay's copies and memsets, each with nil, and the operations of the launches that it reports.
func Operations(outcome *replay.Report) iter.Seq2[replay.Operation, *replay.Launch] {
	return func(yield func(replay.Operation, *replay.Launch) bool) {
		launches, index := outcome.Launches, -1
		for _, o := range outcome.Operations {
			var launch *replay.Launch
			if o.Kind == "launch" {
				if index++; len(launches) > 0 && launches[0].Index == index {
					launch, launches = &launches[0], launches[1:]
				}
			}
			if (launch != nil || o.Kind == "copy" || o.Kind == "memset") && !yield(o, launch) {
				return
			}
		}
	}
}
