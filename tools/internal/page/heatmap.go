package page

import (
	"fmt"
	"math"

	"github.com/warpsim/warpsim/replay/sweep"
	"github.com/warpsim/warpsim/tools/internal/plot"
)

// heatMap is the speed-up by two keys, one Down and one Across.
type heatMap struct {
	Down, Across string
	Columns      []string
	Rows         []heatRow
}

type heatRow struct {
	Value string
	Cells []heatCell
}

// heatCell is empty where no point ran.
type heatCell struct{ Text, Color string }

// thin returns at most mostCells of some values, evenly from the first to the last.
func thin(values []string) (kept []string) {
	if len(values) <= mostCells {
		return values
	}
	for i := range mostCells {
		kept = append(kept, values[i*(len(values)-1)/(mostCells-1)])
	}
	return kept
}

func newHeatMap(s *sweep.Summary, down, across sweep.Effect) heatMap {
	speedups, furthest := map[[2]string][]float64{}, math.Log(1.1) // so that noise stays pale
	for _, point := range s.Points {
		if place := [2]string{point.Settings[down.Key], point.Settings[across.Key]}; point.Problem == "" {
			speedups[place] = append(speedups[place], point.Speedup)
		}
	}
	for _, all := range speedups {
		furthest = max(furthest, math.Abs(math.Log(geometricMean(all))))
	}
	m := heatMap{Down: down.Key, Across: across.Key, Columns: thin(across.Values)}
	for _, value := range thin(down.Values) {
		row := heatRow{value, make([]heatCell, len(m.Columns))}
		for i, column := range m.Columns {
			if speedup := geometricMean(speedups[[2]string{value, column}]); speedup > 0 {
				color, opacity := plot.Color(0), 200*math.Abs(math.Log(speedup))/furthest
				if speedup < 1 {
					color = plot.Color(1)
				}
				row.Cells[i] = heatCell{fmt.Sprintf("%.2f", speedup), fmt.Sprintf("%s%02x", color, int(opacity))}
			}
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}
