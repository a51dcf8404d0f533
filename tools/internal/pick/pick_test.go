package pick

import (
	"strings"
	"testing"

	"github.com/warpsim/warpsim/timing"
)

var all = []timing.Metric{
	{Name: "dram__bytes_read.sum", Unit: "byte", Meaning: "bytes read from DRAM"},
	{Name: "dram__bytes_write.sum", Unit: "byte", Meaning: "bytes written to DRAM"},
	{Name: "lts__hit_rate.pct", Unit: "%", Meaning: "L2 hits"},
	{Name: "lts__hit_rate.pct.peak", Unit: "%", Meaning: "the most L2 hits"},
}

func names(metrics []timing.Metric, err error) string {
	if err != nil {
		return err.Error()
	}
	var list []string
	for _, metric := range metrics {
		list = append(list, metric.Name)
	}
	return strings.Join(list, " ") + ";"
}

func TestSelect(t *testing.T) {
	for list, want := range map[string]string{
		"lts__hit_rate.pct":             "lts__hit_rate.pct;",
		"dram__bytes_read":              "dram__bytes_read.sum;",
		"dram__bytes_write.sum, dram_*": "dram__bytes_write.sum dram__bytes_read.sum;",
		"*_rea?.sum":                    "dram__bytes_read.sum;",
		"regex:w.{1,3}te|peak":          "dram__bytes_write.sum lts__hit_rate.pct.peak;",
		"regex:(":                       "error parsing regexp",
		"dram_bytes_wirte.sum":          `no metric matches "dram_bytes_wirte.sum"; did you mean dram__bytes_write.sum,`,
		"hitrate":                       `no metric matches "hitrate"; did you mean lts__hit_rate.pct,`,
		"":                              `no metric matches ""`,
	} {
		if got := names(Select(all, []string{list})); !strings.HasPrefix(got, want) {
			t.Errorf("%q selects %q, not %q", list, got, want)
		}
	}
}

func TestSearch(t *testing.T) {
	for words, want := range map[string]string{
		"l2 MOST": "lts__hit_rate.pct.peak;",
		"written": "dram__bytes_write.sum;",
		"dr*read": "dram__bytes_read.sum;",
		"wryte":   `no metric's name or meaning has "wryte"; the nearest are dram__bytes_write.sum,`,
	} {
		if got := names(Search(all, []string{words})); !strings.HasPrefix(got, want) {
			t.Errorf("%q finds %q, not %q", words, got, want)
		}
	}
}
