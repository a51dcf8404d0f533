// Package table prints rows of text in columns.
package table

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Print aligns each run of rows with several cells; a row of one cell is a plain line. Control characters, which a
// name may hold, become spaces.
func Print(out io.Writer, rows [][]string) error {
	writer := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.Map(graphic, cell)
		}
		if _, err := fmt.Fprintln(writer, strings.TrimRight(strings.Join(cells, "\t"), "\t")); err != nil {
			return err
		}
	}
	return writer.Flush()
}

func graphic(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return ' '
}
