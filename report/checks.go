package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/record"
)

type checkID struct{ task, name string }

type checkCount struct{ met, decided int }

// checks says how often each check was met in each condition.
func (r *Report) checks() render.Section {
	e := r.Recording.Experiment
	unscored := map[checkID]bool{}
	for _, task := range e.Tasks {
		for _, c := range task.Checks {
			unscored[checkID{task.Name, c.Name}] = !measure.Scored(e, c)
		}
	}
	s := render.Section{Title: "Checks met", Detail: true}
	s.Table.Columns = append(render.Words("task", "check"), render.Figures(e.ConditionNames()...)...)
	ids, counts := r.countChecks()
	for _, id := range ids {
		row := render.Texts(id.task, id.name)
		if unscored[id] {
			row[1].Text += " (not scored)"
		}
		for _, c := range counts[id] {
			cell := render.Cell{Text: figure.Unknown}
			if c.decided > 0 {
				cell = render.Figure(fmt.Sprintf("%d/%d", c.met, c.decided), float64(c.met)/float64(c.decided))
			}
			row = append(row, cell)
		}
		s.Table.Add(row...)
	}
	return s
}

// countChecks returns the checks by task, and their counts by condition.
func (r *Report) countChecks() ([]checkID, map[checkID][]checkCount) {
	order := r.conditionOrder()
	var ids []checkID
	counts := map[checkID][]checkCount{}
	for _, run := range r.Recording.Runs {
		column, known := order[run.Condition]
		if !run.Counts() || !known {
			continue
		}
		for _, result := range run.Checks {
			id := checkID{run.Task, result.Name}
			if counts[id] == nil {
				ids, counts[id] = append(ids, id), make([]checkCount, len(r.Recording.Experiment.Conditions))
			}
			if result.Score != nil {
				counts[id][column].decided++
			}
			if result.Passed {
				counts[id][column].met++
			}
		}
	}
	slices.SortStableFunc(ids, func(a, b checkID) int { return cmp.Compare(a.task, b.task) })
	return ids, counts
}

// checkItem shows how a run did on a check, and why.
func checkItem(c record.CheckResult) render.Item {
	item := render.Item{Label: mark(c) + " " + c.Name, Tone: render.Bad, Text: "not met", Quote: c.Evidence}
	switch {
	case c.Score == nil:
		item.Tone, item.Text = render.Warn, prose.Join(": ", "undecided", c.Error)
	case c.Passed:
		item.Tone, item.Text = render.Good, "met"
	}
	if c.Score != nil && *c.Score > 0 && *c.Score < 1 {
		item.Text += ", scored " + figure.Value(record.Score, *c.Score)
	}
	for _, d := range c.Differences {
		item.Quote = prose.Join("\n", item.Quote, fmt.Sprintf("%s (%s): expected %s; found %s", d.Location, d.Severity, d.Expected, d.Actual))
	}
	return item
}
