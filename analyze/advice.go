package analyze

import (
	"math"
	"sort"

	"github.com/bench/bench/internal/stats"
)

// maxAdvised is the most runs of a task, or blocks of a cell, ever advised.
const maxAdvised = 1 << 13

// moreRuns returns the smallest extension that gives a verdict 4 times in 5, if
// the effects and the noise are as they now seem. It returns nil if the runs are
// too few to tell those, or if all of them fail, since more would settle nothing.
func (m *comparer) moreRuns() *MoreRuns {
	const fewestPairs = 2
	if !reaches(max(m.score.fit.Pairs, m.effort.fit.Pairs), fewestPairs) || m.allFail() {
		return nil
	}
	tasks, made := max(1, len(m.tasks)), m.cell.blocks
	blocksPer := tasks // for each step in size
	if m.design.Auto {
		blocksPer = 1
	}
	least := max(m.design.Runs, made/blocksPer+1)
	extra := sort.Search(maxAdvised, func(i int) bool { return m.wouldDecide(m.resumed(least+i), (least+i)*blocksPer) })
	if extra == maxAdvised {
		return nil
	}
	size := least + extra
	more := (size*blocksPer - made) * len(m.conditions)
	if m.design.Auto {
		// Only a higher limit tells --resume to go on after giving up.
		return &MoreRuns{Runs: (size + tasks - 1) / tasks, MaxBlocks: max(size, m.maxBlocks()+1) * m.cellCount, More: more}
	}
	return &MoreRuns{Runs: size, More: more * max(m.cellCount, len(m.cells))}
}

// wouldDecide reports whether so many blocks, under the plan p, are likely to give a verdict.
func (m *comparer) wouldDecide(p plan, blocks int) bool {
	budget := p.wholeBudget(blocks)
	// A score that varies at all will soon have enough failures to use its half.
	if m.score.fit.Noise > 0 || m.score.fit.Effect != 0 {
		budget = p.budget(1+min(1, len(m.effort.tasks)), blocks)
	}
	if !canTell(budget, len(m.tasks), blocks) {
		return false
	}
	detectable := budget.Detectable(degreesOf(len(m.tasks), blocks))
	reach := func(c contrast) float64 {
		// Runs will go on being left out at the rate seen so far.
		pairs := c.fit.Pairs * float64(blocks) / float64(m.cell.blocks)
		return detectable * c.spread() / math.Sqrt(pairs)
	}
	shows := func(c contrast) bool { return len(c.tasks) > 0 && reach(c) <= math.Abs(c.fit.Effect) }
	rulesOut := func(c contrast) bool {
		return len(c.tasks) > 0 && reach(c) <= m.margin(c.figure)-math.Abs(c.fit.Effect)
	}
	switch {
	case shows(m.score), shows(m.effort):
		return true
	case len(m.effort.tasks) == 0:
		return rulesOut(m.score) && !m.effort.tooOftenUnknown
	}
	return rulesOut(m.effort) && !reaches(math.Abs(m.score.fit.Effect), ScoreMargin)
}

// spread is the standard deviation of the difference within one pair of runs.
// What a few runs say of it is tempered by two more runs' worth of typical noise.
func (c contrast) spread() float64 {
	typical, seen := 2*typicalNoise*typicalNoise, c.fit.Noise*c.fit.Noise*c.fit.Pairs
	return math.Sqrt((2*typical + c.fit.DF*seen) / (2 + c.fit.DF))
}

// canTell reports whether so many blocks could ever be significant.
func canTell(b stats.Budget, tasks, blocks int) bool {
	return stats.LeastP(tasks, blocks) < b.Threshold
}

// degreesOf returns the degrees of freedom that so many blocks leave for the noise.
func degreesOf(tasks, blocks int) float64 { return float64(max(1, 2*blocks-min(tasks, blocks)-1)) }
