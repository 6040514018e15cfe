package report

import (
	"slices"

	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// An expense is what one kind of work used. A figure is nil if no part of the
// work reports it, and Partial says that only some parts do.
type expense struct {
	On    string `json:"on"`
	Count int    `json:"count"`
	spend.Amount
	Partial bool `json:"partial,omitempty"`
}

// expenses lists the judge and the failed attempts apart from the runs, because
// they are no part of the runs' figures.
func (r *Report) expenses() []expense {
	var runs, attempts, judged []spend.Amount
	// The last attempt at a run that was given up is among the runs as well.
	failed := map[*record.Run]bool{}
	for _, run := range r.Recording.Attempts {
		attempts, failed[run] = append(attempts, spend.OfRun(run)), true
	}
	for _, run := range r.Recording.Runs {
		if !failed[run] {
			runs = append(runs, spend.OfRun(run))
		}
		if j := run.Judgement; j != nil {
			judged = append(judged, spend.Of(j.Usage, j.CostUSD))
		}
	}
	all := []expense{newExpense("runs", runs), newExpense("failed attempts", attempts), newExpense("judge", judged)}
	return slices.DeleteFunc(all, func(e expense) bool { return e.Count == 0 })
}

func newExpense(on string, parts []spend.Amount) expense {
	e := expense{On: on, Count: len(parts)}
	for _, part := range parts {
		e.Add(part)
	}
	e.Partial = slices.ContainsFunc(parts, func(part spend.Amount) bool {
		return part.Tokens == nil && e.Tokens != nil || part.CostUSD == nil && e.CostUSD != nil
	})
	return e
}

func (r *Report) spending() render.Section {
	s := render.Section{Title: "Spent", Detail: true}
	s.Table.Columns = append(render.Words("on"), render.Figures("count", "tokens", "cost")...)
	for _, spent := range r.expenses() {
		cell := func(m record.Metric, v *float64) render.Cell {
			cell := figure.Cell(m, v)
			if v != nil && spent.Partial {
				cell.Text = "at least " + cell.Text
			}
			return cell
		}
		s.Table.Add(render.Cell{Text: spent.On}, figure.IntCell(spent.Count), cell(record.Tokens, spent.Tokens), cell(record.CostUSD, spent.CostUSD))
	}
	return s
}
