// Package report says in one screen how long a replay's launches take, and why.
package report

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/warpsim/warpsim/tracefmt"
)

const columns = 80

// page collects lines that fit the screen.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) {
	p.WriteString(strings.TrimRight(fit(fmt.Sprintf(format, args...), columns), " ") + "\n")
}

func (p *page) row(label, format string, args ...any) {
	p.line("%-11s%s", label, fmt.Sprintf(format, args...))
}

// fit cuts or pads text to a number of columns. Control characters, which a trace may hold, become spaces.
func fit(text string, room int) string {
	var out []rune
	used, usedAtCut, cut := 0, 0, 0
	for _, r := range text {
		if !unicode.IsGraphic(r) {
			r = ' '
		}
		out, used = append(out, r), used+1
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			used++
		}
		if used < room {
			usedAtCut, cut = used, len(out)
		} else if used > room {
			out, used = append(out[:cut], '…'), usedAtCut+1
			break
		}
	}
	return string(out) + strings.Repeat(" ", room-used)
}

func shape(d tracefmt.Dim) string {
	return strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%dx%dx%d", d[0], d[1], d[2]), "x1"), "x1")
}
