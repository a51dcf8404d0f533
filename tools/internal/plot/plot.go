// Package plot draws points, lines and stacked areas as SVG. Unlike the chart libraries it loads no font when the program
// starts, gives each point a tooltip, and takes its ink from the page around it.
package plot

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Style is how a series is drawn.
type Style int

// The styles.
const (
	Dots   Style = iota
	Curve        // dots on a line
	Line         // a line alone
	Dashed       // a guide for the eye
	Area         // stacked on the areas before it, whose points must have the same X
)

// Point is a place. Label stands beside it, and Tip shows when the pointer rests on its dot.
type Point struct {
	X, Y       float64
	Label, Tip string
	// LabelLeft puts the label on the left, if there is room.
	LabelLeft bool
}

// Series is points that belong together. It is in the legend if it has a Name, and has the text's ink if no Color.
type Series struct {
	Name, Color string
	Style       Style
	Points      []Point
}

// Chart is some series on two axes.
type Chart struct {
	// Title is for those who cannot see the picture, and stands above it too if Heading is set.
	Title         string
	Heading       bool
	Width, Height float64
	X, Y          Axis
	Series        []Series
}

var palette = []string{
	"#4269d0", "#f28e2b", "#3ca951", "#e8555a", "#a463f2", "#36b5b0", "#efc017", "#ff8ab7", "#9c6b4e", "#97bbf5",
	"#7a8b22", "#b0388f", "#1b6d85", "#c9a27e", "#9498a0", "#5d4a9c",
}

// Color returns the nth of some colours that are easy to tell apart.
func Color(n int) string { return palette[n%len(palette)] }

// In pixels.
const (
	letterWidth, lineHeight    = 6.4, 17.0
	left, right, top, bottom   = 58.0, 18.0, 10.0, 42.0
	xTickRoom, yTickRoom       = 52.0, 30.0
	mostLetters, swatchAndGaps = 40, 28
)

type canvas struct {
	strings.Builder
	*Chart
	x, y *scale
}

// text is what draw escapes.
type text string

func (t text) String() string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(t)) // a builder never fails
	return escaped.String()
}

func (c *canvas) draw(format string, args ...any) { _, _ = fmt.Fprintf(c, format+"\n", args...) }

// File returns the chart as a document of its own, on white.
func (c Chart) File() string { return c.svg(` color="#222" style="background:#fff"`) }

// Element returns the chart as part of a page.
func (c Chart) Element() string { return c.svg("") }

func (c Chart) svg(attributes string) string {
	c.Series = c.placed()
	var xs, ys []float64
	for _, series := range c.Series {
		for _, p := range series.Points {
			xs, ys = append(xs, p.X), append(ys, p.Y)
		}
	}
	legend := &canvas{Chart: &c}
	legendHeight := legend.legend()
	height := c.Height + legendHeight
	out := &canvas{Chart: &c}
	ceiling := top
	if c.Heading {
		ceiling += 1.5 * lineHeight
	}
	out.x, out.y = c.X.fit(xs, left, c.Width-right, xTickRoom), c.Y.fit(ys, c.Height-bottom, ceiling, yTickRoom)
	out.draw(`<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="%s" width="%g" height="%g" `+
		`viewBox="0 0 %[2]g %[3]g" font-family="system-ui,sans-serif" font-size="11.5" fill="currentColor"%s>`,
		text(c.Title), c.Width, height, attributes)
	if c.Heading {
		out.draw(`<text x="%g" y="%g" font-size="13">%s</text>`, left, top+12, text(c.Title))
	}
	out.axes()
	for _, series := range slices.Backward(c.Series) { // each area covers the lower part of the next
		if series.Style == Area {
			out.area(series)
		}
	}
	for _, series := range c.Series {
		out.marks(series)
	}
	return out.String() + legend.String() + "</svg>\n"
}

// placed returns the series with areas stacked, and without the points that the axes cannot hold.
func (c *Chart) placed() []Series {
	all := slices.Clone(c.Series)
	var below []Point
	for i := range all {
		points := slices.Clone(all[i].Points)
		if all[i].Style == Area {
			for j := range min(len(below), len(points)) {
				points[j].Y += below[j].Y
			}
			below = slices.Clone(points)
		}
		all[i].Points = slices.DeleteFunc(points, func(p Point) bool { return !c.X.holds(p.X) || !c.Y.holds(p.Y) })
		all[i].Color = cmp.Or(all[i].Color, "currentColor")
	}
	return all
}

func (c *canvas) axes() {
	const grid = `<path d="M%.1f %.1f%s%.1f" stroke="currentColor" opacity=".12"/>`
	for _, tick := range c.x.ticks {
		at := c.x.pixel(tick.Value)
		c.draw(grid, at, c.y.from, "V", c.y.to)
		c.draw(`<text x="%.1f" y="%g" text-anchor="middle" opacity=".7">%s</text>`, at, c.y.from+16, cut(tick.Text))
	}
	for _, tick := range c.y.ticks {
		at := c.y.pixel(tick.Value)
		c.draw(grid, c.x.from, at, "H", c.x.to)
		c.draw(`<text x="%g" y="%.1f" text-anchor="end" opacity=".7">%s</text>`, left-6, at+4, cut(tick.Text))
	}
	c.draw(`<text x="%g" y="%g" text-anchor="middle">%s</text>`, (c.x.from+c.x.to)/2, c.Height-8, text(c.X.Label))
	c.draw(`<text transform="translate(13 %g) rotate(-90)" text-anchor="middle">%s</text>`,
		(c.y.from+c.y.to)/2, text(c.Y.Label))
}

func (c *canvas) path(points []Point) string {
	var path []byte
	for _, p := range points {
		path = fmt.Appendf(path, "%.1f %.1f ", c.x.pixel(p.X), c.y.pixel(p.Y))
	}
	return string(path)
}

func (c *canvas) area(s Series) {
	if len(s.Points) > 0 {
		c.draw(`<path d="M%sV%gH%.1fZ" fill="%s"><title>%s</title></path>`,
			c.path(s.Points), c.y.from, c.x.pixel(s.Points[0].X), text(s.Color), text(s.Name))
	}
}

func (c *canvas) marks(s Series) {
	if s.Style != Dots && s.Style != Area && len(s.Points) > 1 {
		stroke := `stroke-width="1.8"`
		if s.Style == Dashed {
			stroke = `stroke-dasharray="4 4" opacity=".55"`
		}
		c.draw(`<path d="M%s" fill="none" stroke-linejoin="round" stroke="%s" %s/>`, c.path(s.Points), text(s.Color), stroke)
	}
	for _, p := range s.Points {
		x, y := c.x.pixel(p.X), c.y.pixel(p.Y)
		if s.Style == Dots || s.Style == Curve {
			c.draw(`<circle cx="%.1f" cy="%.1f" r="4" fill="%s" fill-opacity=".8"><title>%s</title></circle>`,
				x, y, text(s.Color), text(p.Tip))
		}
		if p.Label == "" {
			continue
		}
		anchor, shift := "start", 7.0
		if room := shift + width(cut(p.Label)); x+room > c.Width || p.LabelLeft && x-room > left {
			anchor, shift = "end", -shift
		}
		c.draw(`<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`, x+shift, max(y-5, top), anchor, cut(p.Label))
	}
}

// legend draws it below the chart, and returns its height.
func (c *canvas) legend() (height float64) {
	x := c.Width
	for _, s := range c.Series {
		if s.Name == "" {
			continue
		}
		room := width(cut(s.Name)) + swatchAndGaps
		if x+room > c.Width {
			x, height = left, height+lineHeight
		}
		y := c.Height + height - 5
		c.draw(`<rect x="%.1f" y="%g" width="10" height="10" rx="2" fill="%s"/><text x="%.1f" y="%g">%s</text>`,
			x, y-9, text(s.Color), x+14, y, cut(s.Name))
		x += room
	}
	return height
}

func cut(label string) text {
	if letters := []rune(label); len(letters) > mostLetters {
		return text(letters[:mostLetters-1]) + "…"
	}
	return text(label)
}

func width(label text) float64 { return letterWidth * float64(utf8.RuneCountInString(string(label))) }
