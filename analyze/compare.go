package analyze

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bench/bench/analyze/infer"
	"github.com/bench/bench/record"
)

// A match is a condition and the baseline in one cell, with the two tests that
// its verdict rests on.
type match struct {
	*study
	cell              *cell
	baseline, treated *arm
	pairs             []taskPair
	shared            infer.Budget // of score and of effort
	score, effort     contrast
}

// A taskPair holds the runs of a task that both conditions have run.
type taskPair struct {
	task              int
	baseline, treated columns
}

// matches sets each of a cell's conditions against the baseline, if that has runs.
func (s *study) matches(c *cell) []*match {
	baseline := c.arms[0]
	if baseline.condition != s.conditions[0] {
		return nil
	}
	var matches []*match
	shared := s.verdictBudget(c.blocks)
	for _, treated := range c.arms[1:] {
		m := &match{study: s, cell: c, baseline: baseline, treated: treated, pairs: pairTasks(baseline, treated), shared: shared}
		m.score, m.effort = m.contrast(figureOf(record.Score)), m.contrast(figureOf(s.primary))
		matches = append(matches, m)
	}
	return matches
}

// TooManyUnknown reports whether so few of a condition's runs have a figure that
// those may not speak for the rest. Equal shares in two conditions are no comfort:
// whether a run has it depends on its work, such as on starting a subagent.
func TooManyUnknown(known, runs int) bool { return runs-known >= 2 && 5*(runs-known) >= runs }

// patchy reports whether too many runs would lack f even after so many more that
// have it. It leaves scores to the audit, since a task may have no checks.
func (m *match) patchy(f figure, more int) bool {
	baseline, treated := len(m.baseline.values(f)), len(m.treated.values(f))
	return !f.share && baseline+treated > 0 &&
		(TooManyUnknown(baseline+more, m.baseline.runs+more) || TooManyUnknown(treated+more, m.treated.runs+more))
}

func (m *match) contrast(f figure) contrast {
	if m.patchy(f, 0) {
		return contrast{figure: f, patchy: true}
	}
	return newContrast(f, m.pairs)
}

func pairTasks(baseline, treated *arm) []taskPair {
	var pairs []taskPair
	for _, t := range treated.byTask {
		i, ok := slices.BinarySearchFunc(baseline.byTask, t.task, func(b taskRuns, task int) int { return b.task - task })
		if ok {
			pairs = append(pairs, taskPair{t.task, baseline.byTask[i].columns, t.columns})
		}
	}
	return pairs
}

func (m *match) compare(findings []Finding) Comparison {
	j := m.judge()
	c := Comparison{
		Agent: m.cell.agent, Model: m.cell.model, Baseline: m.baseline.condition, Condition: m.treated.condition,
		Verdict: j.verdict, MoreLimits: j.limits > 0,
		General: m.general(j),
		Tasks:   m.breakdown(),
		Notes:   m.caveats(),
	}
	c.Metrics, c.Pass = m.differences(j)
	c.Score, c.Effort = m.conclusions(j)
	if faults := m.faults(findings); len(faults) > 0 {
		c.Verdict, c.Sentence = Invalid, m.invalidSentence(faults)
		c.General.Verdict, c.General.Text = Invalid, "Nothing follows for tasks like these from an invalid experiment."
		c.Score, c.Effort = c.Score.voided(), c.Effort.voided()
		return c
	}
	if j.verdict == Inconclusive {
		c.Settle = m.settle()
	}
	c.Sentence = m.sentence(j, c.Settle)
	return c
}

// faults returns the kinds of finding that void the comparison.
func (m *match) faults(findings []Finding) []record.FindingKind {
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
func (m *match) differences(j judgement) (map[record.Metric]Difference, *Difference) {
	estimates := map[record.Metric]Estimate{record.Score: j.score.Estimate, m.primary: j.effort.Estimate}
	others := map[record.Metric]contrast{}
	for _, info := range record.AllMetrics {
		if _, done := estimates[info.Metric]; done {
			continue
		}
		if c := m.contrast(figureOf(info.Metric)); len(c.tasks) > 0 {
			others[info.Metric] = c
		}
	}
	pass := newContrast(passed, m.pairs)
	budget := m.budget(max(1, len(others)+min(1, len(pass.tasks))), m.cell.blocks)
	for metric, c := range others {
		estimates[metric] = c.estimate(budget)
	}

	metrics := map[record.Metric]Difference{}
	for _, info := range record.AllMetrics {
		f := figureOf(info.Metric)
		if d := f.difference(m.baseline.values(f), m.treated.values(f), estimates[info.Metric]); d != nil {
			metrics[info.Metric] = *d
		}
	}
	return metrics, m.passRates(pass.estimate(budget))
}

func (m *match) passRates(e Estimate) *Difference {
	from, to := m.baseline.values(passed), m.treated.values(passed)
	d := passed.difference(from, to, e)
	if d != nil {
		d.BaselineMedian, d.Median = levelOf(from).Mean, levelOf(to).Mean
		d.Delta = new(d.Median - d.BaselineMedian)
	}
	return d
}

func (m *match) breakdown() []TaskComparison {
	budget := m.budget(2*max(1, len(m.pairs)), m.cell.blocks)
	tasks := make([]TaskComparison, len(m.pairs))
	for i, p := range m.pairs {
		compare := func(f figure) *Difference {
			return f.difference(p.baseline[f.column], p.treated[f.column], newContrast(f, m.pairs[i:i+1]).estimate(budget))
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
