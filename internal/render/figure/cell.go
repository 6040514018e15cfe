package figure

import (
	"fmt"
	"strconv"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/record"
)

// IntCell shows a count.
func IntCell(n int) render.Cell { return render.Figure(strconv.Itoa(n), float64(n)) }

// Cell shows a value of a metric, or Unknown for nil.
func Cell(m record.Metric, v *float64) render.Cell {
	if v == nil {
		return render.Cell{Text: Unknown}
	}
	return render.Figure(Value(m, *v), *v)
}

// EffectCell shows an effect. Unless the comparison is invalid, a detected
// difference has the tone of its direction.
func EffectCell(m record.Metric, e analyze.Estimate, invalid bool) render.Cell {
	cell := render.Cell{Text: Effect(m, e), Value: e.Effect}
	if !invalid && e.Significant() && e.Effect != nil {
		cell.Tone = render.Bad
		if info, _ := m.Info(); info.HigherBetter == (*e.Effect > 0) {
			cell.Tone = render.Good
		}
	}
	return cell
}

// RateCells shows a proportion and its interval, or none in place of both.
func RateCells(p *analyze.Proportion, none string) []render.Cell {
	if p == nil {
		return render.Texts(none, "")
	}
	return []render.Cell{
		render.Figure(fmt.Sprintf("%d/%d %s", p.Count, p.N, Percent(p.Rate)), p.Rate),
		render.Figure(Percent(p.Low)+" to "+Percent(p.High), p.Low),
	}
}
