package validate

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/metricname"
	"github.com/warpsim/warpsim/tools/internal/table"
)

// mainCounters follow the work from the scheduler to DRAM, and get a column each.
var mainCounters = []struct{ heading, metric string }{
	{"instructions", "smsp__inst_executed.sum"},
	{"L1 loads", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"},
	{"shared loads", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"},
	{"L2 reads", "lts__t_sectors_srcunit_tex_op_read.sum"},
	{"DRAM reads", "dram__bytes_read.sum"},
}

func percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

// signed gives an error the direction of the sum's.
func (c Comparison) signed() string {
	if c.Predicted < c.Measured {
		return "-" + percent(c.Error)
	}
	return "+" + percent(c.Error)
}

// Headline sums up the cycles.
func (r *Report) Headline() string {
	failed := ""
	if r.Failed > 0 {
		failed = fmt.Sprintf(", of which %d failed and count as 100%%", r.Failed)
	}
	return fmt.Sprintf("%s on %s%s: cycle error mean %s, median %s, worst %s", english.Plural(len(r.Cases), "case", ""),
		r.GPU, failed, percent(r.Cycles.Mean), percent(r.Cycles.Median), percent(r.Cycles.Worst))
}

// WriteText writes a row for each case and one for each counter, or else every counter of every case.
func (r *Report) WriteText(out io.Writer, everyCounter bool) error {
	var rows [][]string
	if everyCounter {
		rows = r.counterRows()
	} else {
		rows = r.caseRows()
	}
	if len(r.Cases) > 1 && len(r.Counters) > 0 {
		rows = append(rows, []string{"counter", "cases", "median", "mean", "worst", "in"})
		for _, s := range r.Counters {
			rows = append(rows, []string{
				s.Metric, strconv.Itoa(s.Cases), percent(s.Median), percent(s.Mean), percent(s.Worst), s.WorstCase,
			})
		}
		rows = append(rows, nil)
	}
	for _, score := range r.Cases {
		if score.Problem != "" {
			rows = append(rows, []string{score.Name + " failed: " + score.Problem})
		}
	}
	return table.Print(out, append(rows, []string{r.Headline()}))
}

func (r *Report) ran() []Score {
	return slices.DeleteFunc(slices.Clone(r.Cases), func(s Score) bool { return s.Problem != "" })
}

func (r *Report) caseRows() [][]string {
	rows := [][]string{{"case", "cycles", "measured", "error"}}
	for _, counter := range mainCounters {
		rows[0] = append(rows[0], counter.heading)
	}
	for _, score := range r.ran() {
		cycles := score.Metrics[metricname.Cycles]
		row := []string{score.Name, figures.Count(cycles.Predicted), figures.Count(cycles.Measured), cycles.signed()}
		for _, counter := range mainCounters {
			cell := "-"
			if comparison, judged := score.Metrics[counter.metric]; judged {
				cell = comparison.signed()
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return append(rows, nil)
}

func (r *Report) counterRows() (rows [][]string) {
	for _, score := range r.ran() {
		rows = append(rows, []string{score.Name, "predicted", "measured", "error"})
		for _, s := range append([]Spread{r.Cycles}, r.Counters...) {
			if c, judged := score.Metrics[s.Metric]; judged {
				rows = append(rows, []string{"  " + s.Metric, figures.Value(c.Predicted), figures.Value(c.Measured), c.signed()})
			}
		}
		rows = append(rows, nil)
	}
	return rows
}
