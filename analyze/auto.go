package analyze

import (
	"math"
	"slices"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// These say when --runs auto gives up. They were tuned in simulation, so that a saving of the
// minimum effect is found 4 times in 5.
const (
	// scoreSought is the change in score that auto looks for. It takes about as many runs to find
	// as that saving does.
	scoreSought = 0.3
	// riseSought is how much larger a rise in effort is sought than a saving, in logs.
	// Once no saving is in sight, further runs can only name a loss.
	riseSought = 1.25
	// giveUpEvidence is the log of how much likelier no effect must be than the one sought.
	giveUpEvidence = 1.6
	// giveUpShortfall is in standard deviations: the last look would then be significant about one time in six.
	giveUpShortfall = 1
)

// NextLook returns the number of blocks after which a cell under --runs auto is
// next looked at. Blocks up to that one may run at once.
func NextLook(e *record.Experiment, blocksDone int) int {
	p := newPlan(e)
	_, from, to := p.stage(blocksDone + 1)
	looks := p.looksBetween(from, to)
	next, _ := slices.BinarySearch(looks, blocksDone+1)
	return looks[min(next, len(looks)-1)]
}

// Settled reports whether a cell under --runs auto should stop: each of its
// comparisons has a verdict, or is unlikely to get one. runs must hold whole
// blocks. Between the looks that NextLook names, the answer is always no.
func Settled(e *record.Experiment, runs []*record.Run, agent record.Agent) bool {
	s := newStudy(e, runs)
	i := slices.IndexFunc(s.cells, func(c *cell) bool { return c.cellKey == cellKey{agent.Name, agent.Model} })
	if i < 0 {
		return false
	}
	c := s.cells[i]
	if c.blocks >= s.maxBlocks() {
		return true
	}
	comparers := s.comparers(c)
	if NextLook(e, c.blocks-1) != c.blocks || len(comparers) < max(1, len(s.conditions)-1) {
		return false
	}
	// More runs can outweigh those that were left out or have no score, but mend no other fault.
	findings := slices.DeleteFunc(measure.Audit(e, runs), func(f record.AuditFinding) bool {
		return f.Kind == record.UnevenFailures || f.Kind == record.UnscoredRuns
	})
	return !slices.ContainsFunc(comparers, func(m *comparer) bool { return len(m.faults(findings)) == 0 && !m.done() })
}

// done reports whether further blocks would be wasted on the comparison.
// Intervals hold at every look, so no choice made here can cause a false claim.
func (m *comparer) done() bool {
	d := m.decide()
	// Whoever asks for more blocks does not want to give up.
	mayGiveUp := len(m.design.Looks) == 0
	switch {
	case d.reason == PlaceboMatches:
		return mayGiveUp && m.placebo.bothFutile(m.placebo.score, m.placebo.effort, m.guard)
	case d.reason == TasksNotRun: // the look comes after a block of each, so those tasks cannot be run
		return mayGiveUp && m.cell.blocks >= 2*len(m.tasks)
	case d.reason == FailedRuns, d.reason == WarmCache, d.reason == UnfinishedRuns && d.verdict == Inconclusive:
		return mayGiveUp && m.bothFutile(m.strictScore, m.strictEffort, m.guard)
	case d.score.found(), d.verdict == NoDifference, d.verdict == Inconclusive && d.reason != "":
		return true
	case d.effort.found():
		return m.scoreIsClear(d) && (d.verdict == Mixed || m.savingIsSafe(d))
	}
	return mayGiveUp && m.bothFutile(m.score, m.effort, m.effortBudget) && !m.nearlyNoDifference()
}

func (m *comparer) bothFutile(score, effort contrast, budget stats.Budget) bool {
	sought := -math.Log1p(-min(m.minEffect, 0.99))
	if effort.fit.Effect > 0 {
		sought *= riseSought
	}
	return m.futile(effort, sought, budget) && m.futile(score, scoreSought, budget)
}

// scoreIsClear reports whether the score is known well enough to tell a saving
// from failing sooner. A saving often shows long before that.
func (m *comparer) scoreIsClear(d decision) bool {
	noise := m.score.fit.Noise
	return noise <= ScoreMargin || math.Abs(d.cheaperLoses(d.score)-ScoreMargin) >= noise
}

// savingIsSafe reports whether more blocks are unlikely to show that a saving
// breaks a task or raises the bill.
func (m *comparer) savingIsSafe(d decision) bool {
	if _, chance := m.worstTask(d.effort.verdict); chance <= 1 || m.dearestTaskLacksRuns() {
		return false
	}
	return !slices.ContainsFunc(d.bill, func(c BillChange) bool { return c.rise(d.effort.verdict)+2*c.noise > math.Log1p(m.minEffect) })
}

// dearestTaskLacksRuns reports whether one task makes up most of the effort, and
// has too few runs for the noise in the total to be known.
func (m *comparer) dearestTaskLacksRuns() bool {
	const enoughRuns = 4
	var total, dearest float64
	var task stats.Task
	for _, t := range m.effort.tasks {
		size := math.Exp(max(medianOf(t.Baseline), medianOf(t.Treated)))
		total += size
		if size > dearest {
			dearest, task = size, t
		}
	}
	return len(m.effort.tasks) > 1 && dearest > total*2/3 && len(task.Treated) < enoughRuns
}

// futile reports whether to give up looking for an effect of the size sought, either way.
func (m *comparer) futile(c contrast, sought float64, budget stats.Budget) bool {
	switch {
	case c.tooOftenUnknown:
		return m.tooOftenUnknown(c.figure, m.maxBlocks()-m.cell.blocks)
	case len(c.tasks) == 0:
		return len(m.pairs) > 0 // the runs do not have this metric
	case c.fit.DF == 0:
		return false
	case c.fit.Noise == 0:
		return math.Abs(c.fit.Effect) < sought/2
	}
	z, drift := math.Abs(c.fit.Effect)/c.fit.Noise, sought/c.fit.Noise
	// Wald's log likelihood ratio, of that effect with either sign against none.
	evidence := z*drift + math.Log((1+math.Exp(-2*z*drift))/2) - drift*drift/2
	// How many standard deviations short the last look is expected to fall.
	made := float64(m.cell.blocks) / float64(m.maxBlocks())
	shortfall := (budget.Critical(c.fit.DF/made)*math.Sqrt(made) - z) / math.Sqrt(1-made)
	return evidence < -giveUpEvidence || shortfall > giveUpShortfall
}

// nearlyNoDifference reports whether the interval for effort, as it is shrinking,
// will fit within the margin by half the blocks allowed.
func (m *comparer) nearlyNoDifference() bool {
	fit := m.effort.fit
	made := 2 * float64(m.cell.blocks) / float64(m.maxBlocks())
	if fit.DF == 0 || made >= 1 {
		return false
	}
	return math.Abs(fit.Effect)+m.effortBudget.Critical(fit.DF/made)*fit.Noise*math.Sqrt(made) < m.margin(m.effort.figure)
}
