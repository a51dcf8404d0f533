// Package page draws replays, sweeps and comparisons as HTML. A page is one file with no script, and loads nothing.
package page

import (
	"bufio"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"

	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/plot"
)

//go:embed templates
var templates embed.FS

// The widths of charts that take half a row and all of it, and their height, in pixels.
const halfWidth, fullWidth, chartHeight = 520, 1090, 270

// write fills in the template of that name. All text goes through html/template, or through plot for a chart.
func write[T any](out io.Writer, name string, view T) error {
	all, err := template.New("").Funcs(template.FuncMap{
		"svg":   func(chart *plot.Chart) template.HTML { return template.HTML(chart.Element()) },
		"count": figures.Count[float64],
		"size":  figures.Size,
	}).ParseFS(templates, "templates/*")
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(out)
	return cmp.Or(all.ExecuteTemplate(buffered, name, view), buffered.Flush())
}

// tile is a figure at the top of a section.
type tile struct{ Label, Value, Note string }

// bar is a length made of coloured parts, with a figure beside it.
type bar struct {
	Parts  []part
	Figure string
}

// part takes a percentage of a bar's room.
type part struct {
	Percent    float64
	Color, Tip string
}

// barRow is a bar with a name, and with a second one where two things are compared.
type barRow struct {
	Label, Note string
	Bars        []bar
}

func plainBar(percent float64, color, figure string) bar {
	return bar{[]part{{Percent: min(round(percent), 100), Color: color}}, figure}
}

// state is what a warp does in a cycle.
type state struct {
	name, meaning, color string
	cycles               func(*timing.Cost) uint64
}

// states returns issuing and each reason to stall. A state has the same colour on every page.
func states() []state {
	known := map[string]int{"long_scoreboard": 0, "short_scoreboard": 5, "mio_throttle": 1, "lg_throttle": 3, "barrier": 4}
	all := []state{{"issue", "issuing an instruction", plot.Color(2), func(c *timing.Cost) uint64 { return c.Issued }}}
	next := len(known) + 1
	for reason := range timing.Stalls {
		color, isKnown := known[reason.String()]
		if !isKnown {
			color, next = next, next+1
		}
		cycles := func(c *timing.Cost) uint64 { return c.Stalled[reason] }
		all = append(all, state{reason.String(), reason.Meaning(), plot.Color(color), cycles})
	}
	return all
}

func round(x float64) float64 { return float64(int64(10*x+0.5)) / 10 }

func percentText(percent float64) string {
	if percent > 0 && percent < 9.95 {
		return fmt.Sprintf("%.1f%%", percent)
	}
	return fmt.Sprintf("%.0f%%", percent)
}
