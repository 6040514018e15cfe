package analyze

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

func (m *match) compare(findings []record.AuditFinding) Comparison {
	j := m.judge()
	c := Comparison{
		Agent: m.cell.agent, Model: m.cell.model, Baseline: m.baseline.condition, Condition: m.treated.condition,
		Verdict: j.verdict, Reason: j.reason, MoreLimits: j.limits > 0, NotRun: m.notRun, Bill: j.bill,
		MoreUnfinished: j.score.verdict == "" && j.strictScore.size() < 0,
		General:        m.general(j),
		Tasks:          m.breakdown(),
		Notes:          m.caveats(),
	}
	c.Metrics, c.Pass = m.differences()
	c.Notes = append(c.Notes, m.cacheNote(c.Metrics[record.CostUSD])...)
	c.Score, c.Effort = m.conclusions(j)
	if faults := m.faults(findings); len(faults) > 0 {
		c.Verdict, c.Reason, c.Sentence = Invalid, "", m.invalidSentence(faults)
		c.General.Verdict, c.General.Text = Invalid, "Nothing follows for tasks like these from an invalid experiment."
		c.Score, c.Effort = c.Score.voided(), c.Effort.voided()
		return c
	}
	if j.verdict == Inconclusive && j.reason == "" {
		c.Settle = m.settle()
	}
	c.Sentence = m.sentence(j, c.Settle)
	return c
}

// faults returns the kinds of finding that void the comparison.
func (m *match) faults(findings []record.AuditFinding) []record.FindingKind {
	var kinds []record.FindingKind
	for _, f := range findings {
		if f.Invalid && f.Touches(m.cell.agent, m.cell.model, m.baseline.condition, m.treated.condition) && !slices.Contains(kinds, f.Kind) {
			kinds = append(kinds, f.Kind)
		}
	}
	return kinds
}

// differences compares every metric, and the pass rate. Those that the verdict
// does not rest on share an error budget of their own.
func (m *match) differences() (map[record.Metric]Difference, *Difference) {
	contrasts := map[record.Metric]contrast{record.Score: m.score, m.primary: m.effort}
	pass := newContrast(passed, m.pairs)
	others := min(1, len(pass.tasks))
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
	return metrics, m.difference(pass, shared)
}

// difference compares a figure as measured, by the strict count and with the placebo.
func (m *match) difference(c contrast, budget stats.Budget) *Difference {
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

func (m *match) breakdown() []TaskComparison {
	budget := m.budget(2*max(1, len(m.pairs)), m.cell.blocks)
	tasks := make([]TaskComparison, len(m.pairs))
	for i, p := range m.pairs {
		compare := func(f figure) *Difference {
			return f.difference(p.baseline.values(f), p.treated.values(f), newContrast(f, m.pairs[i:i+1]).estimate(budget))
		}
		t := TaskComparison{Task: m.tasks[p.task], Score: compare(m.score.figure), Effort: compare(m.effort.figure)}
		if m.effort.patchy && t.Effort != nil {
			t.Effort.Estimate = Estimate{}
		}
		t.Hurts = t.Score != nil && reaches(-*t.Score.Effect, ScoreMargin) ||
			t.Effort != nil && !m.effort.patchy && reaches(*t.Effort.Effect, m.minEffect)
		tasks[i] = t
	}
	return tasks
}

// caveats says what the estimates leave out or had to assume.
func (m *match) caveats() []string {
	var notes []string
	if len(m.pairs) < len(m.tasks) && len(m.pairs) > 0 {
		notes = append(notes, fmt.Sprintf("Only %d of the %d tasks have runs under both conditions, and effects rest on those.", len(m.pairs), len(m.tasks)))
	}
	if m.baseline.limits+m.treated.limits > 0 {
		notes = append(notes, fmt.Sprintf("Runs that hit a limit count with the effort spent until then: %s.", m.limitCounts()))
	}
	var patchy []string
	for _, info := range record.AllMetrics {
		f, all := figureOf(info.Metric), m.baseline.runs+m.treated.runs
		decides := info.Metric == record.Score || info.Metric == m.primary
		switch known := len(m.baseline.values(f)) + len(m.treated.values(f)); {
		case m.patchy(f, 0) && (decides || !info.Detail):
			patchy = append(patchy, info.Label)
		case decides && known > 0 && known < all:
			notes = append(notes, fmt.Sprintf("Only %d of the %d runs have a value for %s, and its effect rests on those.", known, all, info.Label))
		}
	}
	if len(patchy) > 0 {
		notes = append(notes, fmt.Sprintf("No effect is given where a fifth or more of a condition's runs lack the figure: %s.", strings.Join(patchy, ", ")))
	}
	if m.effort.zero > 0 {
		notes = append(notes, fmt.Sprintf("Some runs have 0 for %s. In the ratio they count as %.4g, half the smallest other value.", m.primary.Label(), m.effort.zero))
	}
	return notes
}

// reaches is x >= bound, forgiving the rounding in figures such as 0.9 - 0.8.
func reaches(x, bound float64) bool { return x >= bound-1e-9*math.Max(1, math.Abs(bound)) }

// cacheNote says so if a clear change in cost goes away once the cache is evened out.
func (m *match) cacheNote(cost Difference) []string {
	if !cost.Significant() {
		return nil
	}
	even := newContrast(costFigure, m.evenCache)
	if change := even.shown(even.fit.Effect); even.fit.Effect/math.Log1p(*cost.Effect) < 0.5 {
		return []string{fmt.Sprintf("Most of the change in cost comes from the provider's cache. Had every run found as much there, it would be %s.", FormatChange(change, true))}
	}
	return nil
}
