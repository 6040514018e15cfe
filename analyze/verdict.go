package analyze

import (
	"math"
	"slices"

	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// ScoreMargin is the smallest change in score that matters.
const ScoreMargin = 0.1

// A decision is a verdict with the tests behind it. The audit may still void it.
type decision struct {
	verdict   Verdict
	reason    Reason
	objection Objection
	// score and effort are as measured, and the other two by the strict count.
	score, effort, strictScore, strictEffort outcome
	bill                                     []BillChange
}

// An outcome is what the test of one figure says.
type outcome struct {
	Estimate
	verdict Verdict // empty if the figure was not recorded
}

// A test judges a contrast, either for these tasks or for tasks like these.
type test func(contrast, stats.Budget) outcome

// decide gives the verdict on these tasks.
func (m *comparer) decide() decision {
	return m.decideBy(func(c contrast, b stats.Budget) outcome { return m.outcomeOf(c, c.fit, b) }, m.bill())
}

func (p plan) outcomeOf(c contrast, fit stats.Fit, budget stats.Budget) outcome {
	if len(c.tasks) == 0 {
		return outcome{}
	}
	o := outcome{c.estimateFrom(fit, budget), Inconclusive}
	low, high := c.shown(-p.margin(c.figure)), c.shown(p.margin(c.figure))
	switch {
	case o.Significant() && (*o.Effect > 0) == c.share:
		o.verdict = Better
	case o.Significant():
		o.verdict = Worse
	// A design that could never show a difference cannot show that there is none.
	case fit.CanTell(budget) && o.Low != nil && *o.Low >= low && *o.High <= high:
		o.verdict = NoDifference
	}
	return o
}

// margin is the smallest effect that matters, on the scale of the comparison.
// For a ratio that is in logs, so it is the same whichever condition is the baseline.
func (p plan) margin(f figure) float64 {
	switch {
	case f.share:
		return ScoreMargin
	case f.relative:
		return math.Log1p(p.minEffect)
	}
	return 1 // of a count, such as errors
}

// decideBy applies the rules of a verdict. They treat the baseline as they do the
// other condition, so that swapping the two turns better into worse.
func (m *comparer) decideBy(try test, bill []BillChange) decision {
	d := decision{
		score: try(m.score, m.scoreBudget), strictScore: try(m.strictScore, m.guard),
		effort: try(m.effort, m.effortBudget), strictEffort: try(m.strictEffort, m.guard),
		bill: bill,
	}
	switch {
	case m.notRun > 0:
		d.verdict, d.reason = Inconclusive, TasksNotRun
	case d.score.found() && d.effort.found() && d.score.verdict != d.effort.verdict:
		d.verdict, d.reason = Mixed, TradeOff
	case d.score.found() && d.strictScore.verdict == d.score.verdict:
		m.decideOnScore(&d)
	case d.effort.found():
		m.decideOnSaving(&d, try)
	case d.score.found():
		d.withhold(Inconclusive, UnfinishedRuns, Objection{Metric: record.Score, Estimate: d.strictScore.Estimate})
	default:
		m.decideOnLikeness(&d)
	}
	m.checkPlacebo(&d)
	return d
}

func (d *decision) withhold(verdict Verdict, reason Reason, objection Objection) {
	d.verdict, d.reason, d.objection = verdict, reason, objection
}

// decideOnScore credits the condition with the higher score, unless it pays for
// that with fewer passes, a broken task or a bill that is higher by the minimum effect.
func (m *comparer) decideOnScore(d *decision) {
	winner := d.score.verdict
	passes := m.passOutcome()
	dearer := firstChange(d.bill, func(c BillChange) bool { return c.Clear && c.rise(winner) > math.Log1p(m.minEffect) })
	switch task := m.brokenTask(winner); {
	case passes.found() && passes.verdict != winner:
		d.withhold(Mixed, FewerPasses, Objection{Estimate: passes.Estimate})
	case task != "":
		d.withhold(Mixed, TaskBroken, Objection{Task: task, Condition: m.conditionOf(winner)})
	case dearer != nil:
		d.withhold(Mixed, BillMoved, Objection{Bill: dearer})
	default:
		d.verdict = winner
	}
}

// decideOnSaving decides whether the condition that took less effort has earned its saving.
func (m *comparer) decideOnSaving(d *decision, try test) {
	winner := d.effort.verdict
	holdsIn := func(pairs []taskPair) bool {
		c, _ := m.recount(m.effort, pairs)
		return try(c, m.guard).verdict == winner
	}
	if m.effort.dependsOnCache() && !holdsIn(m.evenCache) {
		d.verdict, d.reason = Inconclusive, WarmCache
		return
	}
	if m.savingHidesLoss(d) {
		return
	}
	// A saving that is nearly all in failed runs is not earned, even if a sliver of it is real.
	earned := d.strictEffort.verdict == winner && d.strictShare() >= 0.25
	onStrictCount := Objection{Metric: m.primary, Estimate: d.strictEffort.Estimate}
	switch task := m.unmeasuredTask(winner); {
	case task != "":
		d.withhold(Inconclusive, UnknownEffort, Objection{Task: task, Condition: m.conditionOf(winner)})
	case earned && holdsIn(m.creditChecked(winner)):
		d.verdict = winner
	case d.cheaperLoses(d.strictScore) > 0 && d.score.verdict == "":
		d.withhold(Mixed, UnfinishedRuns, Objection{})
	// In the second case, most of the baseline's saving is in the runs that it failed.
	case d.cheaperLoses(d.strictScore) > 0, winner == Worse && m.somePass() && d.strictShare() < 0.5:
		d.withhold(Mixed, FailedRuns, onStrictCount)
	case winner == Worse && m.idleRuns(winner) > 0: // the baseline may have saved by doing nothing
		d.verdict, d.reason = Mixed, Unchecked
	case winner == Worse: // it took more, and did no better
		d.verdict = Worse
	case !earned:
		d.withhold(Cheaper, FailedRuns, onStrictCount)
	default:
		d.verdict, d.reason = Cheaper, Unchecked
	}
}

// savingHidesLoss makes the verdict mixed, and reports true, if the condition that
// took less effort did worse in some other way.
func (m *comparer) savingHidesLoss(d *decision) bool {
	winner := d.effort.verdict
	passes := m.passOutcome()
	dearer := firstChange(d.bill, func(c BillChange) bool { return c.rise(winner) > 0 && (c.Clear || c.Large) })
	switch task := m.brokenTask(winner); {
	case reaches(d.cheaperLoses(d.score), ScoreMargin):
		d.withhold(Mixed, ScoreMayFall, Objection{})
	case m.limitChange()*d.effort.size() < 0 && d.cheaperLoses(d.strictScore) > 0:
		d.withhold(Mixed, MoreLimits, Objection{})
	case reaches(d.cheaperLoses(d.strictScore), ScoreMargin):
		d.withhold(Mixed, UnfinishedRuns, Objection{Metric: record.Score, Estimate: d.strictScore.Estimate})
	case m.allFail():
		d.withhold(Mixed, AllFail, Objection{})
	case task != "":
		d.withhold(Mixed, TaskBroken, Objection{Task: task, Condition: m.conditionOf(winner)})
	case passes.found() && passes.verdict != winner:
		d.withhold(Mixed, FewerPasses, Objection{Estimate: passes.Estimate})
	case dearer != nil:
		d.withhold(Mixed, BillMoved, Objection{Bill: dearer})
	}
	return d.verdict == Mixed
}

// decideOnLikeness decides between no_difference and inconclusive.
func (m *comparer) decideOnLikeness(d *decision) {
	d.verdict = Inconclusive
	sameScore := !reaches(math.Abs(d.score.size()), ScoreMargin) && !reaches(math.Abs(d.strictScore.size()), ScoreMargin)
	sameEffort := d.effort.verdict == NoDifference || d.effort.verdict == "" && !m.effort.tooOftenUnknown && d.score.verdict == NoDifference
	if !sameScore || !sameEffort {
		return
	}
	for _, side := range []Verdict{Better, Worse} {
		if task := m.brokenTask(side); task != "" {
			d.withhold(Inconclusive, TaskBroken, Objection{Task: task, Condition: m.conditionOf(side)})
			return
		}
	}
	passes := m.passOutcome()
	moved := firstChange(d.bill, func(c BillChange) bool { return c.Clear && math.Abs(c.rise(Better)) > math.Log1p(m.minEffect) })
	switch {
	case passes.found() && reaches(math.Abs(passes.size()), ScoreMargin):
		d.withhold(Inconclusive, FewerPasses, Objection{Estimate: passes.Estimate})
	case moved != nil:
		d.withhold(Inconclusive, BillMoved, Objection{Bill: moved})
	default:
		d.verdict = NoDifference
	}
}

// passOutcome tests the pass rate, which can only withhold a verdict.
func (m *comparer) passOutcome() outcome { return m.outcomeOf(m.pass, m.pass.fit, m.guard) }

// conditionOf names the condition that a verdict of Better or Worse favours.
func (m *comparer) conditionOf(winner Verdict) string {
	if winner == Worse {
		return m.baseline.condition
	}
	return m.treated.condition
}

// limitChange is the change in the share of runs that hit a limit, or 0 if a side has no runs.
func (m *comparer) limitChange() float64 {
	return float64(m.treated.limits*m.baseline.runs-m.baseline.limits*m.treated.runs) / float64(max(1, m.treated.runs*m.baseline.runs))
}

func (m *comparer) allFail() bool {
	return len(m.score.tasks) > 0 && !slices.ContainsFunc(m.score.tasks, func(t stats.Task) bool {
		return slices.Max(t.Baseline) > 0 || slices.Max(t.Treated) > 0
	})
}

func (m *comparer) somePass() bool {
	return slices.ContainsFunc(m.strict, func(p taskPair) bool {
		return slices.ContainsFunc(p.both(), func(r row) bool { return !r.failed() })
	})
}

func (o outcome) found() bool { return o.verdict == Better || o.verdict == Worse }

// size is the effect, or 0 if there is none to go by.
func (o outcome) size() float64 {
	if o.Effect == nil {
		return 0
	}
	return *o.Effect
}

// strictShare is the share of the change in effort that the strict count leaves.
func (d decision) strictShare() float64 {
	return math.Log1p(d.strictEffort.size()) / math.Log1p(d.effort.size())
}

// cheaperLoses returns the score of the condition that took more effort, less the score of the
// one that took less.
func (d decision) cheaperLoses(score outcome) float64 {
	return score.size() * math.Copysign(1, d.effort.size())
}

// reaches is x >= bound, forgiving the rounding in figures such as 0.9 - 0.8.
func reaches(x, bound float64) bool { return x >= bound-1e-9*math.Max(1, math.Abs(bound)) }
