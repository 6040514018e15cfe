package analyze

import (
	"math"
	"slices"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

func (m *comparer) compare(findings []record.AuditFinding) Comparison {
	d := m.decide()
	c := Comparison{
		Agent: m.cell.agent, Model: m.cell.model, Baseline: m.baseline.condition, Condition: m.treated.condition,
		Verdict: d.verdict, Basis: m.basis(d), General: m.general(d), Bill: d.bill, Faults: m.faults(findings),
		MoreLimits: m.limitChange() > 0, MoreUnfinished: d.score.verdict == "" && d.strictScore.size() < 0,
		BrokenTask: m.brokenTask(Better), NotRun: m.notRun, IdleRuns: m.idleRuns(Better),
		Tasks: m.breakdown(), AllTasks: len(m.tasks), Zero: m.effort.zero,
	}
	c.Metrics, c.Pass = m.differences()
	c.EvenCost = m.evenCost(c.Metrics[record.CostUSD])
	switch {
	case len(c.Faults) > 0:
		c.Verdict, c.Reason, c.General.Verdict = Invalid, "", Invalid
		for _, conclusion := range []*Conclusion{&c.Score, &c.Effort} {
			if conclusion.Verdict != "" {
				conclusion.Verdict = Invalid
			}
		}
	case d.verdict == Inconclusive && d.reason == "":
		c.Settle = m.moreRuns()
	}
	return c
}

func (m *comparer) basis(d decision) Basis {
	conclude := func(metric record.Metric, c contrast, o outcome) Conclusion {
		return Conclusion{Metric: metric, Verdict: o.verdict, Estimate: o.Estimate, Unknown: c.tooOftenUnknown, Tasks: len(c.tasks), Wins: c.wins()}
	}
	return Basis{d.reason, d.objection, conclude(record.Score, m.score, d.score), conclude(m.primary, m.effort, d.effort)}
}

// faults returns the kinds of finding that void the comparison.
func (m *comparer) faults(findings []record.AuditFinding) []record.FindingKind {
	var kinds []record.FindingKind
	for _, f := range findings {
		if f.Invalid && measure.Touches(f, m.cell.agent, m.cell.model, m.baseline.condition, m.treated.condition) && !slices.Contains(kinds, f.Kind) {
			kinds = append(kinds, f.Kind)
		}
	}
	return kinds
}

// differences compares every metric, and the pass rate. Those that the verdict
// does not rest on share an error budget of their own.
func (m *comparer) differences() (map[record.Metric]Difference, *Difference) {
	contrasts := map[record.Metric]contrast{record.Score: m.score, m.primary: m.effort}
	others := min(1, len(m.pass.tasks))
	for _, info := range record.AllMetrics {
		if _, done := contrasts[info.Metric]; !done {
			contrasts[info.Metric] = m.contrast(figureOf(info.Metric))
			others += min(1, len(contrasts[info.Metric].tasks))
		}
	}
	shared := m.budget(max(1, others), m.cell.blocks)

	metrics := map[record.Metric]Difference{}
	for metric, c := range contrasts {
		budget := shared
		switch metric {
		case record.Score:
			budget = m.scoreBudget
		case m.primary:
			budget = m.effortBudget
		}
		if d := m.difference(c, budget); d != nil {
			metrics[metric] = *d
		}
	}
	return metrics, m.difference(m.pass, shared)
}

// difference compares a figure as measured, by the strict count and with the placebo.
func (m *comparer) difference(c contrast, budget stats.Budget) *Difference {
	d := c.difference(m.baseline.values(c.figure), m.treated.values(c.figure), c.estimate(budget))
	if d == nil {
		return nil
	}
	if strict, differs := m.recount(c, m.strict); differs {
		var baseline, treated []float64
		for _, p := range m.strict {
			baseline, treated = p.baseline.appendValues(baseline, c.figure), p.treated.appendValues(treated, c.figure)
		}
		slices.Sort(baseline)
		slices.Sort(treated)
		d.Strict = c.difference(baseline, treated, strict.estimate(budget))
	}
	if m.placebo != nil {
		d.OverPlacebo = new(m.overPlacebo(c.figure))
	}
	return d
}

func (m *comparer) breakdown() []TaskComparison {
	budget := m.budget(2*max(1, len(m.pairs)), m.cell.blocks)
	tasks := make([]TaskComparison, len(m.pairs))
	for i, p := range m.pairs {
		compare := func(f figure) *Difference {
			return f.difference(p.baseline.values(f), p.treated.values(f), newContrast(f, m.pairs[i:i+1]).estimate(budget))
		}
		t := TaskComparison{Task: m.tasks[p.task], Score: compare(m.score.figure), Effort: compare(m.effort.figure)}
		if m.effort.tooOftenUnknown && t.Effort != nil {
			t.Effort.Estimate = Estimate{}
		}
		t.Hurts = t.Score != nil && reaches(-*t.Score.Effect, ScoreMargin) ||
			t.Effort != nil && !m.effort.tooOftenUnknown && reaches(*t.Effort.Effect, m.minEffect)
		tasks[i] = t
	}
	return tasks
}

// evenCost returns the effect on cost with the provider's cache evened out, if
// that takes away more than half of a clear effect.
func (m *comparer) evenCost(cost Difference) *float64 {
	if !cost.Significant() {
		return nil
	}
	even := newContrast(costFigure, m.evenCache).fit.Effect
	if even/math.Log1p(*cost.Effect) >= 0.5 {
		return nil
	}
	return new(costFigure.shown(even))
}
