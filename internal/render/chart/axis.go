package chart

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"

	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/record"
)

// An axis runs from -reach to reach.
type axis struct {
	reach float64
	ticks []plot.Tick
	place func(float64) float64
}

// axis is logarithmic for ratios, so that half and double lie equally far from 0.
func (p Panel) axis() axis {
	const room = 1.25 // beyond the last tick, for its label
	info, _ := p.Rows[0].Metric.Info()
	if !info.Relative {
		same := func(v float64) float64 { return v }
		last := roundUp(max(p.extent(same)/room, 0.1))
		if info.Metric == record.Score {
			last = min(last, 1)
		}
		return axis{last * room, []plot.Tick{{Value: -last, Label: fmt.Sprintf("%g", -last)}, {Label: "0"}, {Value: last, Label: fmt.Sprintf("%+g", last)}}, same}
	}
	a := axis{place: func(v float64) float64 { return math.Log1p(max(v, -1)) }}
	ratio := 10.0
	for _, r := range []float64{4, 2, 1.25} {
		if p.extent(a.place) <= math.Log(r)*room {
			ratio = r
		}
	}
	a.reach = math.Log(ratio) * room
	changes := []float64{1/ratio - 1, 0, ratio - 1}
	if ratio == 4 {
		changes = append(changes, -0.5, 1)
	}
	for _, v := range changes {
		a.ticks = append(a.ticks, plot.Tick{Value: a.place(v), Label: figure.Change(info.Metric, &v)})
	}
	return a
}

// extent is the greatest distance from 0 of anything in the panel.
func (p Panel) extent(place func(float64) float64) float64 {
	extent := 0.0
	for _, row := range p.Rows {
		for _, v := range []*float64{row.Effect, row.Low, row.High} {
			if v != nil {
				extent = max(extent, math.Abs(place(*v)))
			}
		}
	}
	return extent
}

// roundUp returns the least of 1, 2 and 5 times a power of ten that reaches v.
func roundUp(v float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(v))))
	for _, step := range []float64{1, 2, 5} {
		if step*power >= v {
			return step * power
		}
	}
	return 10 * power
}
