// Package metricname names the metrics that every report reads.
package metricname

// The metrics of a launch's duration.
const (
	Cycles   = "gpc__cycles_elapsed.max"
	Time     = "gpu__time_duration.sum"
	Overhead = "warpsim__launch_overhead.sum"
	Clock    = "sm__cycles_elapsed.avg.per_second"
)
