package analyze

import (
	"cmp"
	"math"
	"slices"

	"github.com/bench/bench/internal/stats"
)

// ScoreMargin is the smallest change in score that matters.
const ScoreMargin = 0.1

// A judgement is a verdict with its grounds, before the audit has its say.
type judgement struct {
	verdict Verdict
	reason  Reason
	// score and effort are as measured, and the other two by the strict count.
	score, effort, strictScore, strictEffort ground
	// limits is the sign of the change in the share of runs that hit a limit.
	limits int
	bill   []BillChange

	// These are the particulars of some reasons.
	billAgainst *BillChange
	brokenTask  string
	overPlacebo ground
}

// A ground is what one test says.
type ground struct {
	Estimate
	verdict Verdict // empty if the metric was not recorded
}

// A test judges a contrast, for these tasks or for tasks like these.
type test func(contrast, stats.Budget) ground

func (m *match) judge() judgement {
	return m.weigh(func(c contrast, b stats.Budget) ground { return m.ground(c, c.fit, b) }, m.bill())
}

func (p plan) ground(c contrast, fit stats.Fit, budget stats.Budget) ground {
	if len(c.tasks) == 0 {
		return ground{}
	}
	g := ground{c.estimateFrom(fit, budget), Inconclusive}
	low, high := p.margins(c.figure)
	switch {
	case g.Significant() && (*g.Effect > 0) == c.share:
		g.verdict = Better
	case g.Significant():
		g.verdict = Worse
	// A design that could never show a difference cannot show that there is none.
	case fit.CanTell(budget) && g.Low != nil && *g.Low >= low && *g.High <= high:
		g.verdict = NoDifference
	}
	return g
}

// margin is the smallest effect that matters, on the scale of the comparison.
func (p plan) margin(f figure) float64 {
	switch {
	case f.share:
		return ScoreMargin
	case f.relative:
		return math.Log1p(p.minEffect)
	}
	return 1 // of a count, such as errors
}

// margins bounds the effects that do not matter. For a ratio, neither condition
// takes minEffect more than the other, whichever of them is the baseline.
func (p plan) margins(f figure) (low, high float64) {
	return f.shown(-p.margin(f)), f.shown(p.margin(f))
}

// weigh gives the verdict. Its rules treat the baseline as they do the other
// condition, so that swapping the two mirrors the verdict.
func (m *match) weigh(try test, bill []BillChange) judgement {
	strictScore, _ := m.recount(m.score, m.strict)
	strictEffort, _ := m.recount(m.effort, m.strict)
	j := judgement{
		score: try(m.score, m.scoreBudget), strictScore: try(strictScore, m.guard),
		effort: try(m.effort, m.effortBudget), strictEffort: try(strictEffort, m.guard),
		limits: cmp.Compare(m.treated.limits*m.baseline.runs, m.baseline.limits*m.treated.runs),
		bill:   bill,
	}
	switch {
	case m.notRun > 0:
		j.verdict, j.reason = Inconclusive, TasksNotRun
	case j.score.found() && j.effort.found() && j.score.verdict != j.effort.verdict:
		j.verdict, j.reason = Mixed, TradeOff
	case j.score.found() && j.strictScore.verdict == j.score.verdict:
		j.weighScore()
	case j.effort.found():
		m.weighSaving(&j, try)
	case j.score.found():
		j.verdict, j.reason = Inconclusive, UnfinishedRuns
	default:
		m.weighLikeness(&j)
	}
	m.weighPlacebo(&j)
	return j
}

func (j *judgement) weighScore() {
	j.verdict, j.billAgainst = j.score.verdict, against(j.bill, j.score.verdict, false)
	if j.billAgainst != nil {
		j.verdict, j.reason = Mixed, BillMoved
	}
}

// weighSaving decides whether the cheaper condition has earned its saving.
func (m *match) weighSaving(j *judgement, try test) {
	winner := j.effort.verdict
	holdsIn := func(pairs []taskPair) bool {
		c, _ := m.recount(m.effort, pairs)
		return try(c, m.guard).verdict == winner
	}
	// A saving that is nearly all in failed runs is not earned, even if a sliver of it is real.
	earned := j.strictEffort.verdict == winner && j.strictShare() >= 0.25
	j.verdict, j.brokenTask, j.billAgainst = Mixed, m.brokenTask(winner), against(j.bill, winner, true)
	switch {
	case m.effort.dependsOnCache() && !holdsIn(m.evenCache):
		j.verdict, j.reason = Inconclusive, WarmCache
	case reaches(j.cheaperLoses(j.score), ScoreMargin):
		j.reason = ScoreMayFall
	case float64(j.limits)*j.effort.size() < 0:
		j.reason = MoreLimits
	case reaches(j.cheaperLoses(j.strictScore), ScoreMargin):
		j.reason = UnfinishedRuns
	case m.allFail():
		j.reason = AllFail
	case j.brokenTask != "":
		j.reason = TaskBroken
	case j.billAgainst != nil:
		j.reason = BillMoved
	case earned && holdsIn(m.creditChecked()):
		j.verdict = winner
	case j.cheaperLoses(j.strictScore) > 0:
		j.reason = FailedRuns
	case winner == Worse && m.somePass() && j.strictShare() < 0.5:
		j.reason = FailedRuns // most of the baseline's saving is in the runs that it failed
	case winner == Worse: // it took more, and did no better
		j.verdict = Worse
	case !earned:
		j.verdict, j.reason = Cheaper, FailedRuns
	default:
		j.verdict, j.reason = Cheaper, Unchecked
	}
}

// weighLikeness decides between no_difference and inconclusive.
func (m *match) weighLikeness(j *judgement) {
	j.verdict = Inconclusive
	sameScore := !reaches(math.Abs(j.score.size()), ScoreMargin) && !reaches(math.Abs(j.strictScore.size()), ScoreMargin)
	sameEffort := j.effort.verdict == NoDifference || j.effort.verdict == "" && !m.effort.patchy && j.score.verdict == NoDifference
	if !sameScore || !sameEffort {
		return
	}
	i := slices.IndexFunc(j.bill, func(c BillChange) bool { return c.Clear && math.Abs(math.Log1p(c.Change)) > math.Log1p(m.minEffect) })
	if i >= 0 {
		j.reason, j.billAgainst = BillMoved, &j.bill[i]
		return
	}
	j.verdict = NoDifference
}

// weighPlacebo withholds a gain unless the condition also beats its placebo.
func (m *match) weighPlacebo(j *judgement) {
	if m.placebo == nil || j.verdict != Better && j.verdict != Cheaper {
		return
	}
	beats := func(gained ground, f figure) bool {
		if gained.verdict != Better {
			return false
		}
		e := m.overPlacebo(f)
		j.overPlacebo = ground{Estimate: e}
		return e.Significant() && (*e.Effect > 0) == f.share
	}
	// A higher score that the placebo matches leaves the saving, if there is one.
	if !beats(j.score, m.score.figure) && !beats(j.effort, m.effort.figure) {
		j.verdict, j.reason = Inconclusive, PlaceboMatches
	}
}

// overPlacebo is the effect on a figure with the placebo as the baseline: as
// measured or by the strict count, whichever is less in the condition's favour.
func (m *match) overPlacebo(f figure) Estimate {
	measured := m.placebo.contrast(f)
	strict, _ := m.placebo.recount(measured, m.placebo.strict)
	a, b := measured.estimate(m.guard), strict.estimate(m.guard)
	if a.Low == nil || b.Low != nil && (f.share && *a.Low <= *b.Low || !f.share && *a.High >= *b.High) {
		return a
	}
	return b
}

func (m *match) allFail() bool {
	return len(m.score.tasks) > 0 && !slices.ContainsFunc(m.score.tasks, func(t stats.Task) bool {
		return slices.Max(t.Baseline) > 0 || slices.Max(t.Treated) > 0
	})
}

func (m *match) somePass() bool {
	return slices.ContainsFunc(m.strict, func(p taskPair) bool {
		return slices.ContainsFunc(p.both(), func(r row) bool { return !r.failed() })
	})
}

// brokenTask names a task that the winner always does much worse, or returns "".
// Among many tasks, the loss of one hardly moves the mean score.
func (m *match) brokenTask(winner Verdict) string {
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
func (m *match) worstTask(winner Verdict) (name string, chance float64) {
	const muchLess = 0.5
	sides := func(p taskPair) (won, lost rows) {
		if winner == Worse {
			return p.baseline, p.treated
		}
		return p.treated, p.baseline
	}
	varying, chance := 0, math.Inf(1)
	for i, p := range m.strict {
		wonRows, lostRows := sides(p)
		won, lost := wonRows.values(scoreFigure), lostRows.values(scoreFigure)
		if len(won) == 0 || len(lost) == 0 || min(won[0], lost[0]) == max(won[len(won)-1], lost[len(lost)-1]) {
			continue
		}
		varying++
		if !reaches(lost[0]-won[len(won)-1], muchLess) {
			continue
		}
		luck := stats.AllOf(len(won), len(won), len(won)+len(lost))
		if measured, _ := sides(m.all[i]); !slices.ContainsFunc(measured, func(r row) bool { return !r.unfinished && r.has(scoreFigure) }) {
			luck = 0
		}
		if luck < chance {
			name, chance = m.tasks[p.task], luck
		}
	}
	return name, chance * float64(max(1, varying))
}

func (g ground) found() bool { return g.verdict == Better || g.verdict == Worse }

// size is the effect, or 0 if there is none to go by.
func (g ground) size() float64 {
	if g.Effect == nil {
		return 0
	}
	return *g.Effect
}

// strictShare is the share of the change in effort that the strict count leaves.
func (j judgement) strictShare() float64 {
	return math.Log1p(j.strictEffort.size()) / math.Log1p(j.effort.size())
}

// cheaperLoses is how much lower the score of the condition that took less effort is.
func (j judgement) cheaperLoses(score ground) float64 {
	return score.size() * math.Copysign(1, j.effort.size())
}
