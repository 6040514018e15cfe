package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/record"
)

// byTask breaks c down, starting with the tasks where the guidance may hurt.
func (r *Report) byTask(c analyze.Comparison) render.Section {
	primary := r.Result.Primary
	s := render.Section{Title: r.about(c, c.Condition+" by task"), Detail: true}
	if len(c.Tasks) < 2 {
		return s
	}
	s.Table.Columns = slices.Concat(render.Words("task"), render.Figures("score", "effect", primary.Label(), "effect", "95% interval", "p", "n"))
	for i := 5; i < len(s.Table.Columns); i++ {
		s.Table.Columns[i].Spare = true
	}
	s.Notes = []string{fmt.Sprintf("Medians, %s → %s, and effects. Any interval and p are for %s.", c.Baseline, c.Condition, primary.Label())}
	var hurt, rest [][]render.Cell
	for _, task := range c.Tasks {
		row := []render.Cell{{Text: task.Task}, changeCell(record.Score, task.Score, notGraded), {}, changeCell(primary, task.Effort, figure.Unknown)}
		if task.Score != nil {
			row[2] = figure.EffectCell(record.Score, task.Score.Estimate, c.Verdict == analyze.Invalid)
		}
		row = append(row, estimateCells(c, primary, *cmp.Or(task.Effort, &analyze.Difference{}))...)
		if task.Hurts {
			row[0] = render.Cell{Text: task.Task + " (hurts?)", Tone: render.Warn}
			hurt = append(hurt, row)
		} else {
			rest = append(rest, row)
		}
	}
	s.Table.Rows = slices.Concat(hurt, rest)
	if len(hurt) > 0 {
		s.Notes = append(s.Notes, `"hurts?" marks a lower score or more effort. That is no test, but those runs are worth reading.`)
	}
	return s
}

func changeCell(m record.Metric, d *analyze.Difference, none string) render.Cell {
	if d == nil {
		return render.Cell{Text: none}
	}
	return render.Cell{Text: strings.Join(figure.Values(m, d.BaselineMedian, d.Median), " → "), Value: d.Delta}
}
