package page

import (
	"fmt"
	"math"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/metricname"
	"github.com/warpsim/warpsim/tools/internal/plot"
	"github.com/warpsim/warpsim/tools/internal/report"
)

// level is a box of the memory hierarchy, with the traffic between it and the box before it.
type level struct {
	Name          string
	Facts         []string
	Use           bar
	Read, Written flow
}

// flow is an arrow, whose Thickness in pixels grows with its Bytes.
type flow struct{ Bytes, Thickness float64 }

func hierarchy(launch *replay.Launch) []level {
	const (
		l1       = "l1tex__t_sectors_pipe_lsu_mem_"
		l2       = "lts__t_sectors_srcunit_tex_op_"
		thickest = 22
	)
	m := launch.Metrics
	pipes, memory := report.PipeUses(launch), report.MemoryUses(launch)
	use := func(uses []report.Use, label string) bar {
		for _, u := range uses {
			if u.Label == label {
				return plainBar(u.Percent, plot.Color(0), percentText(u.Percent))
			}
		}
		return bar{}
	}
	sectors := func(names ...string) (f flow) {
		for _, name := range names {
			f.Bytes += sectorBytes * m[name+".sum"]
		}
		return f
	}
	levels := []level{
		{Name: "Warps", Use: use(pipes, "lsu"), Facts: []string{
			figures.Short(m["l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"]) + " global loads",
			figures.Short(m["l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"]) + " global stores",
		}},
		{"L1 and shared", l1Facts(launch), use(memory, "L1/shared"),
			sectors(l1+"global_op_ld", l1+"local_op_ld"), sectors(l1+"global_op_st", l1+"local_op_st")},
		{"L2", []string{percentText(m["lts__t_sector_hit_rate.pct"]) + " hits",
			figures.Size(sectors("lts__t_sectors_srcunit_ltcfabric").Bytes) + " between partitions"}, use(memory, "L2"),
			sectors(l2 + "read"), sectors(l2+"write", "warpsim__l2_atomic_sectors")},
		{"DRAM", []string{figures.Quantity(dramBytes(launch)/runningSeconds(launch), "B/s")}, use(memory, "DRAM"),
			flow{Bytes: m["dram__bytes_read.sum"]}, flow{Bytes: m["dram__bytes_write.sum"]}},
	}
	most := 0.0
	for _, l := range levels {
		most = max(most, l.Read.Bytes, l.Written.Bytes)
	}
	for i := range levels {
		for _, f := range []*flow{&levels[i].Read, &levels[i].Written} {
			f.Thickness = math.Ceil(thickest * figures.Ratio(f.Bytes, most))
		}
	}
	return levels
}

func l1Facts(launch *replay.Launch) []string {
	m := launch.Metrics
	facts := []string{percentText(m["l1tex__t_sector_hit_rate.pct"]) + " hits"}
	if passes, conflicts := report.SharedPasses(launch); passes > 0 {
		facts = append(facts, fmt.Sprintf("%s shared passes", figures.Short(passes)),
			percentText(figures.Percent(conflicts, passes))+" for bank conflicts")
	}
	if bulk := m["warpsim__bulk_copy_bytes.sum"]; bulk > 0 {
		facts = append(facts, figures.Size(bulk)+" of bulk copies")
	}
	return facts
}

func dramBytes(launch *replay.Launch) float64 {
	return launch.Metrics["dram__bytes_read.sum"] + launch.Metrics["dram__bytes_write.sum"]
}

// runningSeconds leaves out the launch's overhead, as the use of each unit does.
func runningSeconds(launch *replay.Launch) float64 {
	m := launch.Metrics
	return m[metricname.Time] / 1e9 * figures.Ratio(max(m[metricname.Cycles]-m[metricname.Overhead], 1), m[metricname.Cycles])
}
