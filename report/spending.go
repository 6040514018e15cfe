package report

import (
	"slices"

	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/record"
)

// A spend is the bill for one kind of work. A total is nil if no part of the
// work tells it, and Partial says that some part does not.
type spend struct {
	On      string   `json:"on"`
	Count   int      `json:"count"`
	Tokens  *float64 `json:"tokens"`
	CostUSD *float64 `json:"cost_usd"`
	Partial bool     `json:"partial,omitempty"`
}

// spends keeps the judge and the failed attempts apart from the runs, whose
// figures they are no part of.
func (r *Report) spends() []spend {
	var runs, attempts, judged []record.Metrics
	failed := map[*record.Run]bool{} // one that was never made good is among the runs as well
	for _, run := range r.Recording.Attempts {
		attempts, failed[run] = append(attempts, run.Metrics), true
	}
	for _, run := range r.Recording.Runs {
		if !failed[run] {
			runs = append(runs, run.Metrics)
		}
		if j := run.Judgement; j != nil {
			bill := record.Metrics{}
			if j.Usage != nil {
				bill[record.Tokens] = float64(j.Usage.Total())
			}
			if j.CostUSD != nil {
				bill[record.CostUSD] = *j.CostUSD
			}
			judged = append(judged, bill)
		}
	}
	all := []spend{newSpend("runs", runs), newSpend("failed attempts", attempts), newSpend("judge", judged)}
	return slices.DeleteFunc(all, func(s spend) bool { return s.Count == 0 })
}

func newSpend(on string, bills []record.Metrics) spend {
	s := spend{On: on, Count: len(bills)}
	total := func(m record.Metric) *float64 {
		sum, known := 0.0, 0
		for _, bill := range bills {
			if v, ok := bill[m]; ok {
				sum, known = sum+v, known+1
			}
		}
		if known == 0 {
			return nil
		}
		s.Partial = s.Partial || known < len(bills)
		return &sum
	}
	s.Tokens, s.CostUSD = total(record.Tokens), total(record.CostUSD)
	return s
}

func (r *Report) spending() render.Section {
	s := render.Section{Title: "Spent", Detail: true}
	s.Table.Columns = append(render.Words("on"), render.Figures("count", "tokens", "cost")...)
	for _, spent := range r.spends() {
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
