package analyze

import "github.com/bench/bench/internal/stats"

// general makes the claim about tasks like these. It needs no budget of its
// own, as it is no surer than the claim about these tasks.
func (m *match) general(these judgement) General {
	g := General{Tasks: len(m.pairs), Verdict: Inconclusive}
	enough := func(c contrast, b stats.Budget) bool { return len(c.tasks) >= tasksNeeded(b) }
	if !enough(m.score, m.scoreBudget) && !enough(m.effort, m.effortBudget) {
		g.Text = m.tooFewTasks(min(tasksNeeded(m.scoreBudget), tasksNeeded(m.effortBudget)))
		return g
	}
	j := m.weigh(func(c contrast, b stats.Budget) ground {
		switch {
		case len(c.tasks) == 0:
			return ground{}
		case !enough(c, b):
			return ground{Estimate{Effect: new(c.shown(c.fit.Effect))}, Inconclusive}
		}
		return m.ground(c, stats.Across(c.tasks, c.fit), b)
	}, these.bill)
	if enough(m.score, m.scoreBudget) {
		g.Score = &j.score.Estimate
	}
	if enough(m.effort, m.effortBudget) {
		g.Effort = &j.effort.Estimate
	}
	grounds := m.grounds(j)
	// Tasks count for less than runs, so what speaks against a claim may go unseen here.
	if j.verdict.claimsDifference() && j.verdict != these.verdict && these.verdict != Better && these.verdict != Worse {
		j.verdict, grounds = these.verdict, grounds+", but on these tasks the verdict is "+string(these.verdict)
	}
	g.Verdict, g.Text = j.verdict, m.generalSentence(j.verdict, grounds)
	return g
}

// tasksNeeded is the fewest tasks that can be significant if each counts once.
func tasksNeeded(b stats.Budget) int {
	n := 2
	for stats.LeastP(n, n) >= b.Level {
		n++
	}
	return n
}
