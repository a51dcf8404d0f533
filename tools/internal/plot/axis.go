package plot

import (
	"math"

	"github.com/warpsim/warpsim/tools/internal/figures"
)

// Axis says how values become positions. It spans the values that the chart has, rounded outwards.
type Axis struct {
	Label string
	// Log spaces powers evenly, and leaves out points that are not positive.
	Log bool
	// Include holds further values to span, such as 0.
	Include []float64
	// Tight leaves the ends where the values end.
	Tight bool
	// Ticks, if there are any, replace the round numbers, and the axis is tight around them.
	Ticks []Tick
}

// Tick is a marked value.
type Tick struct {
	Value float64
	Text  string
}

// scale is an axis fitted to its values, and to the pixels from one end to the other.
type scale struct {
	log       bool
	low, high float64 // after warp
	from, to  float64
	ticks     []Tick
}

func (a Axis) holds(value float64) bool {
	return !math.IsNaN(value) && !math.IsInf(value, 0) && (!a.Log || value > 0)
}

func (s *scale) warp(value float64) float64 {
	if s.log {
		return math.Log10(value)
	}
	return value
}

func (s *scale) pixel(value float64) float64 {
	return s.from + (s.warp(value)-s.low)/(s.high-s.low)*(s.to-s.from)
}

func (a Axis) fit(values []float64, from, to, tickRoom float64) *scale {
	s := &scale{log: a.Log, low: math.Inf(1), high: math.Inf(-1), from: from, to: to}
	values = append(values, a.Include...)
	for _, tick := range a.Ticks {
		values = append(values, tick.Value)
	}
	for _, value := range values {
		if a.holds(value) {
			s.low, s.high = min(s.low, s.warp(value)), max(s.high, s.warp(value))
		}
	}
	if s.low > s.high {
		s.low, s.high = 0, 1
	} else if s.high-s.low <= 1e-9*math.Abs(s.high) {
		s.high = s.low + max(math.Abs(s.low), 1)
	}
	if a.Ticks == nil {
		s.chooseTicks(math.Abs(to-from)/tickRoom, a.Tight)
		return s
	}
	margin := (s.high - s.low) / 25
	s.low, s.high = s.low-margin, s.high+margin
	for _, tick := range a.Ticks {
		if s.ticks == nil || math.Abs(s.pixel(tick.Value)-s.pixel(s.ticks[len(s.ticks)-1].Value)) >= tickRoom {
			s.ticks = append(s.ticks, tick)
		}
	}
	return s
}

// chooseTicks marks no more than about so many multiples of 1, 2 or 5 times a power of ten.
func (s *scale) chooseTicks(most float64, tight bool) {
	least := (s.high - s.low) / max(most, 1)
	betweenPowers := s.log && least < math.Log10(2)
	if s.log {
		least = max(least, 1)
	}
	step := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{2, 2.5, 2} {
		if step < least {
			step *= factor
		}
	}
	const slack = 1e-9
	if !tight {
		s.low, s.high = math.Floor(s.low/step+slack)*step, math.Ceil(s.high/step-slack)*step
	}
	for n := math.Floor(s.low / step); n <= s.high/step+slack; n++ {
		values := []float64{n * step}
		if power := math.Pow(10, n*step); betweenPowers {
			values = []float64{power, 2 * power, 5 * power}
		} else if s.log {
			values[0] = power
		}
		for _, value := range values {
			if at := s.warp(value); at >= s.low-slack*step && at <= s.high+slack*step {
				s.ticks = append(s.ticks, Tick{value, figures.Significant(value, 6)})
			}
		}
	}
}
