// Package sweeptext writes a sweep's results: rows for programs, and a summary for people.
package sweeptext

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/warpsim/warpsim/replay/sweep"
	"github.com/warpsim/warpsim/timing"
)

// Rows are the rows of a shard of a plan, with some of their metrics.
type Rows struct {
	Plan    *sweep.Plan
	Shard   sweep.Shard
	Metrics []timing.Metric
}

// WriteCSV writes a heading and the rows. Numbers read back as the same bits.
func (r Rows) WriteCSV(out io.Writer) error {
	writer, record := csv.NewWriter(out), []string{"point"}
	for _, axis := range r.Plan.Axes {
		record = append(record, axis.Key)
	}
	record = append(record, "trace", "launch", "kernel")
	for _, metric := range r.Metrics {
		record = append(record, asText(metric.Name))
	}
	_ = writer.Write(append(record, "notes", "error")) // the writer keeps its first error
	for row, err := range r.Plan.Rows(r.Shard) {
		if err != nil {
			return err
		}
		_ = writer.Write(r.record(row))
	}
	writer.Flush()
	return writer.Error()
}

func (r Rows) record(row sweep.Row) []string {
	point, record := r.Plan.Points[row.Point], []string{strconv.Itoa(row.Point)}
	for _, value := range point.Values {
		record = append(record, asText(value))
	}
	record = append(record, asText(row.Trace), strconv.Itoa(row.Launch), asText(row.Kernel))
	for _, metric := range r.Metrics {
		cell := ""
		if value, measured := row.Metrics[metric.Name]; measured {
			cell = strconv.FormatFloat(value, 'f', -1, 64)
		}
		record = append(record, cell)
	}
	return append(record, asText(strings.Join(point.Notes, "; ")), asText(row.Problem))
}

// asText puts an apostrophe before what a spreadsheet would take for a formula.
func asText(cell string) string {
	if strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r\n") == 0 {
		return "'" + cell
	}
	return cell
}

type line struct {
	Point    int                `json:"point"`
	Settings map[string]string  `json:"settings"`
	Trace    string             `json:"trace"`
	Launch   int                `json:"launch"`
	Kernel   string             `json:"kernel"`
	Metrics  map[string]float64 `json:"metrics"`
	Notes    []string           `json:"notes,omitempty"`
	Problem  string             `json:"error,omitempty"`
}

// WriteJSONLines writes an object for each row.
func (r Rows) WriteJSONLines(out io.Writer) error {
	buffered := bufio.NewWriter(out)
	encoder := json.NewEncoder(buffered)
	for row, err := range r.Plan.Rows(r.Shard) {
		if err != nil {
			return err
		}
		point, settings, metrics := r.Plan.Points[row.Point], map[string]string{}, map[string]float64{}
		for i, axis := range r.Plan.Axes {
			settings[axis.Key] = point.Values[i]
		}
		for _, metric := range r.Metrics {
			if value, measured := row.Metrics[metric.Name]; measured {
				metrics[metric.Name] = value
			}
		}
		object := line{row.Point, settings, row.Trace, row.Launch, row.Kernel, metrics, point.Notes, row.Problem}
		if err := encoder.Encode(object); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
