package analyze

import "github.com/bench/bench/internal/stats"

// general makes the claim about tasks like these. It needs no budget of its
// own, as it is no surer than the claim about these tasks.
func (m *comparer) general(these decision) General {
	g := General{Tasks: len(m.pairs), Verdict: Inconclusive}
	enough := func(c contrast, b stats.Budget) bool { return len(c.tasks) >= tasksNeeded(b) }
	if !enough(m.score, m.scoreBudget) && !enough(m.effort, m.effortBudget) {
		g.Needed = min(tasksNeeded(m.scoreBudget), tasksNeeded(m.effortBudget))
		return g
	}
	d := m.decideBy(func(c contrast, b stats.Budget) outcome {
		switch {
		case len(c.tasks) == 0:
			return outcome{}
		case !enough(c, b):
			return outcome{Estimate{Effect: new(c.shown(c.fit.Effect))}, Inconclusive}
		}
		return m.outcomeOf(c, stats.Across(c.tasks, c.fit), b)
	}, these.bill)
	if enough(m.score, m.scoreBudget) {
		g.Score = &d.score.Estimate
	}
	if enough(m.effort, m.effortBudget) {
		g.Effort = &d.effort.Estimate
	}
	g.Verdict, g.Basis = d.verdict, m.basis(d)
	// A test of tasks is weaker than one of runs, so what speaks against a claim may go unseen here.
	if d.verdict.claimsDifference() && d.verdict != these.verdict && these.verdict != Better && these.verdict != Worse {
		g.Verdict, g.Capped = these.verdict, true
	}
	return g
}

// tasksNeeded is the fewest tasks that can be significant if each counts once.
func tasksNeeded(b stats.Budget) int {
	n := 2
	for stats.LeastP(n, n) >= b.Threshold {
		n++
	}
	return n
}
