package plot

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestTicks(t *testing.T) {
	for want, c := range map[string]struct {
		axis   Axis
		values []float64
	}{
		"0 0.2 0.4 0.6 0.8":  {Axis{Include: []float64{0}}, []float64{0.3, 0.7}},
		"0 1k 2k 3k":         {Axis{Tight: true}, []float64{0, 3700}},
		"0.1 1 10 100":       {Axis{Log: true}, []float64{0.2, -1, 0, 90}},
		"5 6 7 8 9 10":       {Axis{}, []float64{5, 5, math.NaN(), math.Inf(1)}},
		"1 1.001 1.002":      {Axis{Tight: true}, []float64{1, 1.0029}},
		"20k 50k 100k":       {Axis{Log: true, Tight: true}, []float64{15e3, 150e3}},
		"first last":         {Axis{Ticks: []Tick{{1, "first"}, {2, "crowded"}, {100, "last"}}}, nil},
		"1 100k 10G 1P 100E": {Axis{Log: true}, []float64{1, 1e18}},
	} {
		var texts []string
		for _, tick := range c.axis.fit(c.values, 0, 250, 50).ticks {
			texts = append(texts, tick.Text)
		}
		if got := strings.Join(texts, " "); got != want {
			t.Errorf("%v has the ticks %s, not %s", c.values, got, want)
		}
	}
}

func TestPointsAndTextSurvive(t *testing.T) {
	const name = `</text><a b="c">&`
	chart := Chart{
		Title: name, Width: 100 + left + right, Height: 100 + top + bottom, X: Axis{Log: true, Tight: true},
		Series: []Series{{Name: name + "\x00", Points: []Point{{X: 1, Label: name, Tip: name}, {X: 10, Y: 1}, {X: 100, Y: 4}, {}}}},
		Y:      Axis{Tight: true},
	}
	type dot struct {
		X   float64 `xml:"cx,attr"`
		Y   float64 `xml:"cy,attr"`
		Tip string  `xml:"title"`
	}
	var drawn struct {
		Title string   `xml:"aria-label,attr"`
		Dots  []dot    `xml:"circle"`
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(chart.File()), &drawn); err != nil {
		t.Fatal(err)
	}
	want := []dot{{left, top + 100, name}, {left + 50, top + 75, ""}, {left + 100, top, ""}}
	if !slices.Equal(drawn.Dots, want) || drawn.Title != name || !slices.Contains(drawn.Texts, name) {
		t.Errorf("drawn: %+v", drawn)
	}
}

func TestAreasStack(t *testing.T) {
	area := Series{Style: Area, Points: []Point{{X: 0, Y: 1}, {X: 1, Y: 2}}}
	chart := Chart{Series: []Series{area, {Points: area.Points}, area, area}}
	if placed := chart.placed(); placed[1].Points[1].Y != 2 || placed[3].Points[1].Y != 6 || area.Points[1].Y != 2 {
		t.Errorf("placed at %v", placed)
	}
}
