package analyze

import (
	"math"
	"slices"

	"github.com/bench/bench/record"
)

// When to give up. These were tuned in simulation for 80% power on a saving of
// the minimum effect, at typical noise.
const (
	// scoreSought is about as hard to find in a pass rate as that saving is in effort.
	scoreSought = 0.3
	// giveUpEvidence is the log of how much likelier no effect must be than the one sought.
	giveUpEvidence = 1.5
	// giveUpShortfall leaves about a 2% chance that the last look would be significant.
	giveUpShortfall = 2
)

// NextLook returns the number of blocks after which a cell under --runs auto is
// next looked at. Blocks up to that one may run at once.
func NextLook(e *record.Experiment, blocksDone int) int {
	p := newPlan(e)
	_, looks := p.stage(blocksDone + 1)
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
	matches := s.matches(c)
	if NextLook(e, c.blocks-1) != c.blocks || len(matches) < max(1, len(s.conditions)-1) {
		return false
	}
	// More runs can outweigh those that were left out or have no score, but mend no other fault.
	findings := slices.DeleteFunc(Audit(e, runs), func(f Finding) bool { return f.Kind == record.UnevenFailures || f.Kind == record.UnscoredRuns })
	return !slices.ContainsFunc(matches, func(m *match) bool { return len(m.faults(findings)) == 0 && !m.done() })
}

// done reports whether further blocks would be wasted on the comparison.
// Intervals hold at every look, so no choice made here can cause a false claim.
func (m *match) done() bool {
	j := m.judge()
	switch {
	case j.score.found(), j.verdict == NoDifference:
		return true
	case j.effort.found():
		return m.scoreIsClear(j)
	case len(m.design.Looks) > 0: // whoever asks for more blocks does not want to give up
		return false
	}
	saving := -math.Log1p(-min(m.minEffect, 0.99))
	return m.futile(m.effort, saving) && m.futile(m.score, scoreSought) && !m.nearlyNoDifference()
}

// scoreIsClear reports whether the score is known well enough to tell a saving
// from failing sooner. A saving often shows long before that.
func (m *match) scoreIsClear(j judgement) bool {
	noise := m.score.fit.Noise
	return noise <= ScoreMargin || math.Abs(j.cheaperScoreLoss()-ScoreMargin) >= noise
}

// futile reports whether to give up looking for an effect of the size sought, either way.
func (m *match) futile(c contrast, sought float64) bool {
	switch {
	case c.patchy:
		return m.patchy(c.figure, m.maxBlocks()-m.cell.blocks)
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
	shortfall := (m.shared.Critical(c.fit.DF/made)*math.Sqrt(made) - z) / math.Sqrt(1-made)
	return evidence < -giveUpEvidence || shortfall > giveUpShortfall
}

// nearlyNoDifference reports whether the interval for effort, as it is shrinking,
// will fit within the margin by half the blocks allowed.
func (m *match) nearlyNoDifference() bool {
	fit := m.effort.fit
	made := 2 * float64(m.cell.blocks) / float64(m.maxBlocks())
	if fit.DF == 0 || made >= 1 {
		return false
	}
	return math.Abs(fit.Effect)+m.shared.Critical(fit.DF/made)*fit.Noise*math.Sqrt(made) < m.margin(m.effort.figure)
}
