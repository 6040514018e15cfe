package analyze

import (
	"math"
	"slices"

	"github.com/bench/bench/record"
)

// Reports show the runs as they were measured. A claim must also hold on the
// strict count, which takes away what a condition can gain by not doing the work:
//
//   - A run that is unfinished or was not graded counts as a failure. So does one that
//     meets only checks which an agent meets by doing nothing.
//   - A run that fails takes the median effort of its task's passing runs, both
//     conditions pooled. In a task with none, all runs take the same. To keep a
//     failure's own effort where that is higher would still reward giving up.
//   - Effort that is unknown counts as the greatest in its task.
//
// Both conditions are treated alike, so faults that fall evenly cancel out. To
// ask for both counts costs no error budget, since it can only withhold a claim.

// countStrictly returns the runs by the strict count.
func countStrictly(pairs []taskPair) []taskPair {
	strict := slices.Clone(pairs)
	for i, p := range pairs {
		if p.both().allAsMeasured() {
			continue
		}
		strict[i] = p.clone()
		rs := strict[i].both()
		failUnfinished(rs)
		chargeFailures(rs)
	}
	return strict
}

// allAsMeasured reports whether the strict count would change none of a task's runs,
// because all of them finished, none failed, and they all have the same figures.
func (rs rows) allAsMeasured() bool {
	bothKnownOrNeither := func(a, b float64) bool { return math.IsNaN(a) == math.IsNaN(b) }
	return !slices.ContainsFunc(rs, func(r row) bool {
		return r.unfinished || r.undecided || r.scoredIdle || r.failed() || !slices.EqualFunc(r.values, rs[0].values, bothKnownOrNeither)
	})
}

// graded reports whether these are runs of a task that has checks.
func (rs rows) graded() bool {
	return slices.ContainsFunc(rs, func(r row) bool { return r.has(scoreFigure) || r.has(passed) || r.undecided })
}

// failUnfinished gives the lowest score to the runs that are unfinished or lack
// one. If the task has no checks, the other runs get the highest, so that the loss shows.
func failUnfinished(rs rows) {
	graded := rs.graded()
	if !graded && !slices.ContainsFunc(rs, func(r row) bool { return r.unfinished }) {
		return
	}
	for _, r := range rs {
		switch {
		case r.unfinished || r.scoredIdle || graded && !r.has(scoreFigure) && !r.has(passed):
			r.set(scoreFigure, 0)
			r.set(passed, 0)
		case !graded:
			r.set(scoreFigure, 1)
			r.set(passed, 1)
		}
	}
}

// failed goes by the score where a table of runs does not say which passed.
func (r row) failed() bool {
	if r.has(passed) {
		return r.get(passed) == 0
	}
	return r.get(scoreFigure) < 1
}

func chargeFailures(rs rows) {
	passing := slices.DeleteFunc(slices.Clone(rs), row.failed)
	for _, f := range effortFigures() {
		known := rs.values(f)
		if len(known) == 0 {
			continue
		}
		greatest := known[len(known)-1]
		typical := greatest
		if values := passing.values(f); len(values) > 0 {
			typical = medianOf(values)
		}
		for _, r := range rs {
			switch {
			case !r.has(f) && !r.leftOut:
				r.set(f, greatest)
			case r.failed():
				r.set(f, typical)
			}
		}
	}
}

// effortFigures returns every figure of which less is better.
func effortFigures() []figure {
	figures := []figure{weightedTokens}
	for _, info := range record.AllMetrics {
		if !info.HigherBetter {
			figures = append(figures, figureOf(info.Metric))
		}
	}
	return figures
}

// strictLevels returns the figures of an arm that the strict count changes.
func strictLevels(a *arm) map[record.Metric]float64 {
	if !slices.ContainsFunc(a.byTask, func(t taskRuns) bool { return !t.rows.allAsMeasured() }) {
		return nil
	}
	var strict rows
	anyGraded := len(a.values(scoreFigure))+len(a.values(passed)) > 0
	for _, t := range a.byTask {
		rs := t.rows.clone()
		failUnfinished(rs)
		chargeFailures(rs)
		if anyGraded && !t.rows.graded() && t.rows.anyCounts() {
			for _, r := range rs { // a task with no checks has no part in the score
				r.set(scoreFigure, math.NaN())
				r.set(passed, math.NaN())
			}
		}
		strict = append(strict, rs...)
	}
	levels := map[record.Metric]float64{}
	add := func(name record.Metric, f figure) {
		measured, values := a.values(f), strict.values(f)
		switch {
		case len(measured) == 0 || slices.Equal(values, measured):
		case f.share:
			levels[name] = levelOf(values).Mean
		default:
			levels[name] = medianOf(values)
		}
	}
	add(PassRate, passed)
	for _, info := range record.AllMetrics {
		add(info.Metric, figureOf(info.Metric))
	}
	return levels
}
