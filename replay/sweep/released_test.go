package sweep

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// released holds a study, and the store and rows that version 1 made of it. No release may change those files.
const released = "testdata/v1"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func releasedRows() (heading []string, rows [][]string) {
	records := must(csv.NewReader(bytes.NewReader(must(os.ReadFile(released + "/rows.csv")))).ReadAll())
	return records[0], records[1:]
}

func TestVersion1StudyRunsBesideItsOldResults(t *testing.T) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(released+"/store")); err != nil {
		t.Fatal(err)
	}
	p := must(NewPlan(*must(ReadStudy(released + "/study.toml")), folder))
	defer func() { _ = p.Close() }()
	// Another executable is another model, so nothing old may pass for its result.
	if outcome := must(p.Run(t.Context(), Options{})); outcome.Kept != 0 || outcome.Ran != 5 {
		t.Errorf("the run ends with %+v", outcome)
	}
	heading, want := releasedRows()
	var got [][]string
	for row, err := range p.Rows(Shard{}) {
		must(row, err)
		got = append(got, slices.Concat([]string{strconv.Itoa(row.Point)}, p.Points[row.Point].Values,
			[]string{filepath.Base(row.Trace), strconv.Itoa(row.Launch), row.Kernel, fmt.Sprint(row.Problem == "")}))
	}
	for i, row := range want {
		want[i] = append(row[:slices.Index(heading, "kernel")+1], fmt.Sprint(row[len(row)-1] == ""))
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the rows are of\n%q, want\n%q", got, want)
	}
	if s := must(p.Summarize()); s.Baseline.Label != "sm.max_warps=32 l2.size=5MiB" || s.Points[1].Cost != 84 {
		t.Errorf("the summary is %+v", s)
	}
	for _, old := range must(fs.Glob(os.DirFS(released+"/store"), "*/*/*")) {
		if !bytes.Equal(must(os.ReadFile(filepath.Join(folder, old))), must(os.ReadFile(released+"/store/"+old))) {
			t.Errorf("%s has changed", old)
		}
	}
}

func TestVersion1StoreHoldsItsRows(t *testing.T) {
	stored := map[string]bool{}
	for _, path := range must(filepath.Glob(released + "/store/v1/*/*.json.gz")) {
		r := (&store{folder: filepath.Dir(path)}).load(strings.TrimSuffix(filepath.Base(path), ".json.gz"))
		if r == nil {
			t.Fatalf("%s does not open", path)
		}
		for launch, metrics := range r.Launches {
			stored[fmt.Sprint(launch, metrics[timeMetric], metrics["dram__bytes_read.sum"])] = true
		}
	}
	heading, rows := releasedRows()
	for _, row := range rows {
		number := func(column string) float64 { return must(strconv.ParseFloat(row[slices.Index(heading, column)], 64)) }
		if row[len(row)-1] == "" && !stored[fmt.Sprint(number("launch"), number(timeMetric), number("dram__bytes_read.sum"))] {
			t.Errorf("no record has %q", row)
		}
	}
}
