package analyze

import (
	"cmp"
	"math"
	"slices"

	"github.com/bench/bench/analyze/infer"
)

// ScoreMargin is the smallest change in score that matters.
const ScoreMargin = 0.1

// A judgement is a verdict with its grounds, before the audit has its say.
type judgement struct {
	verdict       Verdict
	score, effort ground
	// limits is the sign of the change in the share of runs that hit a limit.
	limits int
	// allFail says that no run scored at all, so that any saving is failing sooner.
	allFail bool
}

// A ground is what one of the two tests says.
type ground struct {
	Estimate
	verdict Verdict // empty if the metric was not recorded
}

func (m *match) judge() judgement {
	return m.weigh(m.ground(m.score, m.score.fit), m.ground(m.effort, m.effort.fit))
}

func (m *match) ground(c contrast, fit infer.Fit) ground {
	if len(c.tasks) == 0 {
		return ground{}
	}
	g := ground{c.estimateFrom(fit, m.shared), Inconclusive}
	low, high := m.margins(c.figure)
	switch {
	case g.Significant() && (*g.Effect > 0) == c.share:
		g.verdict = Better
	case g.Significant():
		g.verdict = Worse
	// A design that could never show a difference cannot show that there is none.
	case fit.CanTell(m.shared) && g.Low != nil && *g.Low >= low && *g.High <= high:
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

func (m *match) weigh(score, effort ground) judgement {
	j := judgement{score: score, effort: effort, allFail: m.allFail()}
	j.limits = cmp.Compare(m.treated.limits*m.baseline.runs, m.baseline.limits*m.treated.runs)
	switch {
	case score.found() && effort.found() && score.verdict != effort.verdict:
		j.verdict = Mixed
	case score.found():
		j.verdict = score.verdict
	case effort.found() && (j.cheaperScoresLess() || j.cheaperHitsLimits() || j.allFail):
		j.verdict = Mixed
	case effort.found():
		j.verdict = effort.verdict
	case effort.verdict == NoDifference && !reaches(math.Abs(score.size()), ScoreMargin),
		effort.verdict == "" && !m.effort.patchy && score.verdict == NoDifference:
		j.verdict = NoDifference
	default:
		j.verdict = Inconclusive
	}
	return j
}

func (m *match) allFail() bool {
	return len(m.score.tasks) > 0 && !slices.ContainsFunc(m.score.tasks, func(t infer.Task) bool {
		return slices.Max(t.Baseline) > 0 || slices.Max(t.Treated) > 0
	})
}

func (g ground) found() bool { return g.verdict == Better || g.verdict == Worse }

// size is the effect, or 0 if there is none to go by.
func (g ground) size() float64 {
	if g.Effect == nil {
		return 0
	}
	return *g.Effect
}

// Effort saved by failing sooner is no gain. That goes for the baseline too, so
// that swapping the conditions mirrors the verdict.

func (j judgement) cheaperScoresLess() bool { return reaches(j.cheaperScoreLoss(), ScoreMargin) }

func (j judgement) cheaperScoreLoss() float64 {
	return j.score.size() * math.Copysign(1, j.effort.size())
}

func (j judgement) cheaperHitsLimits() bool { return float64(j.limits)*j.effort.size() < 0 }

// general makes the claim about tasks like these. It needs no budget of its
// own, as it is no surer than the claim about these tasks.
func (m *match) general(these judgement) General {
	g := General{Tasks: len(m.pairs), Verdict: Inconclusive}
	needed := 2
	for infer.LeastP(needed, needed) >= m.shared.Level {
		needed++
	}
	across := func(c contrast) (ground, *Estimate) {
		switch {
		case len(c.tasks) == 0:
			return ground{}, nil
		case len(c.tasks) < needed:
			return ground{Estimate{Effect: new(c.shown(c.fit.Effect))}, Inconclusive}, nil
		}
		found := m.ground(c, infer.Across(c.tasks))
		return found, &found.Estimate
	}
	var score, effort ground
	score, g.Score = across(m.score)
	effort, g.Effort = across(m.effort)
	if g.Score == nil && g.Effort == nil {
		g.Text = m.tooFewTasks(needed)
		return g
	}
	j := m.weigh(score, effort)
	grounds := m.grounds(j)
	// Tasks count for less than runs, so one side of a trade-off may go unseen here.
	if these.verdict == Mixed && (j.verdict == Better || j.verdict == Worse) {
		j.verdict, grounds = Mixed, grounds+", but on these tasks score and effort went one each way"
	}
	g.Verdict, g.Text = j.verdict, m.generalSentence(j.verdict, grounds)
	return g
}
