package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/record"
)

// sample returns the runs in reading order. If there are more than limit, it keeps the first
// repeats of every task, so that the choice does not depend on how the runs went.
func (r *Report) sample(limit int) []*record.Run {
	order := r.conditionOrder()
	runs := slices.Clone(r.Recording.Runs)
	place := func(a, b *record.Run) int {
		return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Model, b.Model),
			order[a.Condition]-order[b.Condition], a.Repeat-b.Repeat, cmp.Compare(a.ID, b.ID))
	}
	if len(runs) > limit {
		slices.SortFunc(runs, func(a, b *record.Run) int {
			if a.Repeat != b.Repeat {
				return a.Repeat - b.Repeat
			}
			return place(a, b)
		})
		runs = runs[:limit]
	}
	slices.SortFunc(runs, place)
	return runs
}

// conditionOrder gives each condition's place; the baseline's is 0.
func (r *Report) conditionOrder() map[string]int {
	order := map[string]int{}
	for i, c := range r.Recording.Experiment.Conditions {
		order[c.Name] = i
	}
	return order
}

// runs lists each run's figures and checks. A wide table has more of them.
func (r *Report) runs(runs []*record.Run, wide bool) render.Section {
	metrics := r.mainMetrics(runs)
	if !wide && r.Result.Primary != record.CostUSD {
		metrics = slices.DeleteFunc(metrics, func(m record.Metric) bool { return m == record.CostUSD })
	}
	s := render.Section{Title: "Runs", Detail: true}
	s.Table.Columns = render.Words("run")
	if wide {
		s.Table.Columns = render.Words("run", "task", "condition", "status")
	}
	for _, m := range metrics {
		s.Table.Columns = append(s.Table.Columns, render.Figures(m.Label())...)
	}
	s.Table.Columns = append(s.Table.Columns, render.Figures("checks")...)
	for _, run := range runs {
		row := runName(run, wide)
		for _, m := range metrics {
			row = append(row, figure.Cell(m, metric(run, m)))
		}
		s.Table.Add(append(row, checksCell(run))...)
	}
	if slices.ContainsFunc(runs, func(run *record.Run) bool { return len(run.Checks) > 0 }) {
		s.Notes = append(s.Notes, "Checks are in the task's order: ✓ met, ✗ not met, ? undecided.")
	}
	if total := len(r.Recording.Runs); len(runs) < total {
		s.Notes = append(s.Notes, fmt.Sprintf("Shortened to the first repeats, %d of %d runs; --format csv has them all.", len(runs), total))
	}
	return s
}

// mainMetrics are those that a single run is shown by, if any of runs has them.
func (r *Report) mainMetrics(runs []*record.Run) []record.Metric {
	var metrics []record.Metric
	for _, m := range []record.Metric{record.Score, r.Result.Primary, record.Seconds, record.Rounds, record.HelpCalls, record.Errors, record.CostUSD} {
		known := func(run *record.Run) bool { return metric(run, m) != nil }
		if !slices.Contains(metrics, m) && slices.ContainsFunc(runs, known) {
			metrics = append(metrics, m)
		}
	}
	return metrics
}

// metric returns a run's figure, or nil if it is unknown.
func metric(run *record.Run, m record.Metric) *float64 {
	if v, ok := run.Metrics[m]; ok {
		return &v
	}
	return nil
}

// runName is the cells that say which run a row is, and how it ended.
func runName(run *record.Run, wide bool) []render.Cell {
	status := render.Cell{Text: prose.Join(": ", string(run.Status), string(run.Cause))}
	if run.Status != record.Completed {
		status.Tone = render.Warn
	}
	switch {
	case wide:
		return append(render.Texts(run.ID, run.Task, run.Condition), status)
	case run.Status != record.Completed:
		return []render.Cell{{Text: run.ID + " (" + string(run.Status) + ")", Tone: render.Warn}}
	}
	return render.Texts(run.ID)
}

func checksCell(run *record.Run) render.Cell {
	const mostMarks = 10
	if len(run.Checks) == 0 {
		if run.Passed != nil { // an imported CSV table may say that a run passed, and have no checks
			return render.Cell{Text: mark(evidence.Decided(*run.Passed, ""))}
		}
		if metric(run, record.Score) != nil { // or it may have only a score
			return render.Cell{}
		}
		return render.Cell{Text: notGraded}
	}
	var marks strings.Builder
	met := 0
	for _, c := range run.Checks {
		marks.WriteString(mark(c))
		if c.Passed {
			met++
		}
	}
	cell := render.Figure(marks.String(), float64(met)/float64(len(run.Checks)))
	if len(run.Checks) > mostMarks {
		cell.Text = fmt.Sprintf("%d/%d ✓", met, len(run.Checks))
	}
	return cell
}

func mark(c record.CheckResult) string {
	switch {
	case c.Score == nil:
		return figure.Unknown
	case c.Passed:
		return "✓"
	}
	return "✗"
}
