package analyze

import (
	"math"
	"slices"

	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// A comparer compares one condition with the baseline, for one agent and model. It holds the
// runs of both, and the two tests that the verdict rests on.
type comparer struct {
	*study
	cell              *cell
	baseline, treated *arm
	// pairs has the tasks that have a run that counts under both conditions.
	pairs []taskPair
	// all adds the tasks that have one under only one condition. evenCache and
	// strict have the same tasks; strict is the strict count of evenCache.
	all, evenCache, strict []taskPair
	// notRun counts the planned tasks that the runs say nothing of.
	notRun int

	score, effort, pass       contrast
	scoreBudget, effortBudget stats.Budget
	// strictScore and strictEffort are score and effort by the strict count.
	strictScore, strictEffort contrast
	// guard is the budget of each further test that a claim must pass.
	guard stats.Budget
	// placebo sets the condition against the placebo, and is nil without one.
	placebo *comparer
}

// comparers sets each of a cell's conditions against the baseline, if that has runs.
func (s *study) comparers(c *cell) []*comparer {
	baseline := c.arms[0]
	if baseline.condition != s.conditions[0] {
		return nil
	}
	var comparers []*comparer
	for _, treated := range c.arms[1:] {
		m := s.newComparer(c, baseline, treated)
		m.shareBudget()
		if slices.Contains(s.conditions[1:], record.Placebo) && treated.condition != record.Placebo {
			placebo := c.arm(record.Placebo)
			if placebo == nil {
				placebo = &arm{condition: record.Placebo, pooled: map[figure][]float64{}}
			}
			m.placebo = s.newComparer(c, placebo, treated)
		}
		comparers = append(comparers, m)
	}
	return comparers
}

func (s *study) newComparer(c *cell, baseline, treated *arm) *comparer {
	m := &comparer{study: s, cell: c, baseline: baseline, treated: treated}
	byTask := make([]taskPair, len(s.tasks))
	for _, t := range baseline.byTask {
		byTask[t.task].baseline = t.rows
	}
	for _, t := range treated.byTask {
		byTask[t.task].treated = t.rows
	}
	for task, p := range byTask {
		p.task = task
		m.addTask(p)
	}
	m.evenCache = withEvenCache(m.all)
	m.strict = countStrictly(m.evenCache)
	m.score, m.effort = m.contrast(scoreFigure), m.contrast(figureOf(s.primary))
	m.pass = m.contrast(passed)
	m.strictScore, _ = m.recount(m.score, m.strict)
	m.strictEffort, _ = m.recount(m.effort, m.strict)
	return m
}

func (m *comparer) addTask(p taskPair) {
	inBaseline, inTreated := p.baseline.anyCounts(), p.treated.anyCounts()
	switch {
	case inBaseline && inTreated:
		m.pairs = append(m.pairs, p)
	case m.planned() && (len(p.baseline) == 0 || len(p.treated) == 0 || !inBaseline && !inTreated):
		m.notRun++
		return
	case !inBaseline && !inTreated:
		return
	// A foreign recording may have dropped the runs that went badly, so those that one side lacks count as left out.
	case len(p.baseline) == 0:
		p.baseline = unknownRows(len(p.treated))
	case len(p.treated) == 0:
		p.treated = unknownRows(len(p.baseline))
	}
	m.all = append(m.all, p)
}

// shareBudget gives score and effort half of the comparison's error budget each.
// If one of them could not be significant however its values had fallen between
// the conditions, as when nearly every run passes, the other gets the whole.
func (m *comparer) shareBudget() {
	half, whole := m.budget(2, m.cell.blocks), m.wholeBudget(m.cell.blocks)
	m.scoreBudget, m.effortBudget = half, half
	m.guard = m.guardBudget(m.cell.blocks)
	switch {
	case !m.effort.fit.CanUse(whole):
		m.scoreBudget = whole
	case !m.score.fit.CanUse(half):
		m.effortBudget = whole
	}
}

// tooOftenUnknown reports whether too many runs would lack f even after so many more that
// have it. It leaves scores to the audit, since a task may have no checks.
func (m *comparer) tooOftenUnknown(f figure, more int) bool {
	baseline, treated := len(m.baseline.values(f)), len(m.treated.values(f))
	return !f.share && baseline+treated > 0 &&
		(stats.TooManyUnknown(baseline+more, m.baseline.runs+more) || stats.TooManyUnknown(treated+more, m.treated.runs+more))
}

// contrast compares a figure as it was measured.
func (m *comparer) contrast(f figure) contrast {
	if m.tooOftenUnknown(f, 0) {
		return contrast{figure: f, tooOftenUnknown: true}
	}
	return newContrast(f, m.pairs)
}

// recount compares c's figure in other, which holds the tasks of m.all with some
// values changed. It returns c itself, and false, if none of that figure's are.
func (m *comparer) recount(c contrast, other []taskPair) (contrast, bool) {
	sameValue := func(a, b row) bool {
		x, y := a.get(c.figure), b.get(c.figure)
		return x == y || math.IsNaN(x) && math.IsNaN(y)
	}
	same := slices.EqualFunc(m.all, other, func(a, b taskPair) bool {
		return slices.EqualFunc(a.baseline, b.baseline, sameValue) && slices.EqualFunc(a.treated, b.treated, sameValue)
	})
	if same || c.tooOftenUnknown {
		return c, false
	}
	return newContrast(c.figure, other), true
}
