package analyze

import (
	"math"
	"slices"

	"github.com/bench/bench/internal/stats"
)

// sides returns the runs of the condition that a verdict of Better or Worse favours, and those of the other.
func (p taskPair) sides(winner Verdict) (won, lost rows) {
	if winner == Worse {
		return p.baseline, p.treated
	}
	return p.treated, p.baseline
}

// brokenTask names a task that the winner always does much worse, or returns "".
// Among many tasks, the loss of one hardly moves the mean score.
func (m *comparer) brokenTask(winner Verdict) string {
	// This bound is generous, since few outcomes of a task can show such a split at all.
	const byChance = 0.2
	if name, chance := m.worstTask(winner); chance <= byChance {
		return name
	}
	return ""
}

// worstTask finds the tasks in which every run of the winner scores much less than
// every run of the loser. It returns the one that luck explains least, and how many
// such tasks luck alone would give. That is infinite if there is none, and 0 if the
// winner has no finished and graded run of it, since nothing can then be claimed for it.
func (m *comparer) worstTask(winner Verdict) (name string, chance float64) {
	const muchLess = 0.5
	varying, chance := 0, math.Inf(1)
	for i, p := range m.strict {
		wonRows, lostRows := p.sides(winner)
		won, lost := wonRows.values(scoreFigure), lostRows.values(scoreFigure)
		if len(won) == 0 || len(lost) == 0 || min(won[0], lost[0]) == max(won[len(won)-1], lost[len(lost)-1]) {
			continue
		}
		varying++
		if !reaches(lost[0]-won[len(won)-1], muchLess) {
			continue
		}
		luck := stats.AllOf(len(won), len(won), len(won)+len(lost))
		if measured, _ := m.all[i].sides(winner); !slices.ContainsFunc(measured, func(r row) bool { return !r.unfinished && r.has(scoreFigure) }) {
			luck = 0
		}
		if luck < chance {
			name, chance = m.tasks[p.task], luck
		}
	}
	return name, chance * float64(max(1, varying))
}

// unmeasuredTask names a task whose effort is known for the loser and for none of
// the winner's runs, or returns "". That task could be most of the winner's bill.
func (m *comparer) unmeasuredTask(winner Verdict) string {
	for _, p := range m.pairs {
		won, lost := p.sides(winner)
		if len(won.values(m.effort.figure)) == 0 && len(lost.values(m.effort.figure)) > 0 {
			return m.tasks[p.task]
		}
	}
	return ""
}
