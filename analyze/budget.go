package analyze

import (
	"cmp"
	"slices"

	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// Part of the error budget is kept for runs added after a look at the result.
// It must be set aside beforehand: a first report that spent everything would
// leave nothing for a second. An auto design seldom needs extending, and keeps less.
const (
	fixedReserve = 0.2
	autoReserve  = 0.05
)

// A plan is what an experiment fixed before its first run. It says how the
// error budget is shared.
type plan struct {
	design      record.Design
	minEffect   float64
	taskCount   int
	cellCount   int
	comparisons int
}

func newPlan(e *record.Experiment) plan {
	cells := max(1, len(e.Agents))
	return plan{
		design:      e.Design,
		minEffect:   cmp.Or(e.Design.MinEffect, defaultMinEffect),
		taskCount:   max(1, len(e.Tasks)),
		cellCount:   cells,
		comparisons: cells * max(1, len(e.Conditions)-1),
	}
}

// planned reports whether the runs follow a plan. Those of a foreign recording do not.
func (p plan) planned() bool { return p.design.Auto || p.design.Runs > 0 }

// budget is for one of so many tests that each comparison makes, once its cell
// has run so many blocks.
func (p plan) budget(tests, blocks int) stats.Budget {
	share, looks := p.fixedShare(blocks), []int(nil)
	if p.design.Auto {
		share, looks = p.autoShare(blocks)
	}
	return stats.NewBudget(share/float64(tests*p.comparisons), looks)
}

// wholeBudget is all that one comparison has for its verdict.
func (p plan) wholeBudget(blocks int) stats.Budget { return p.budget(1, blocks) }

// guardBudget is for a test that can only withhold a claim, and so shares no
// budget with the others. Under auto it still allows for the looks.
func (p plan) guardBudget(blocks int) stats.Budget {
	var looks []int
	if p.design.Auto {
		_, looks = p.autoShare(blocks)
	}
	return stats.NewBudget(1, looks)
}

// stageShare is the share of the budget that a plan has after so many extensions.
func stageShare(stage int, reserve float64) float64 {
	if stage == 0 {
		return 1 - reserve
	}
	return reserve / float64(stage*(stage+1)) // these sum to reserve
}

// fixedShare is the share of a fixed design's report after so many blocks. The
// reports before the plan's end may spend half of its share, in step with the
// blocks made since the last stop (Lan and DeMets 1983). The report at the end
// gets all that the stops have left, so that a spent quota costs little power.
func (p plan) fixedShare(blocks int) float64 {
	d := p.design
	share, from, to := stageShare(len(d.Looks), fixedReserve), 0, d.Runs*p.taskCount
	if len(d.Looks) > 0 && d.Looks[len(d.Looks)-1]*p.taskCount < blocks {
		from = d.Looks[len(d.Looks)-1] * p.taskCount
	}
	if to <= from || blocks == 0 {
		return share
	}
	spentBy := func(n int) float64 {
		if n >= to {
			return 1
		}
		return float64(n-from) / float64(to-from) / 2
	}
	lastStop := from
	for _, stop := range d.Stops {
		if stop < min(blocks, to) {
			lastStop = max(lastStop, stop)
		}
	}
	return share * (spentBy(blocks) - spentBy(lastStop))
}

// autoShare returns an auto design's share after so many blocks, and the looks
// that it is spread over: those that were planned, and every stop between them.
func (p plan) autoShare(blocks int) (share float64, looks []int) {
	stage, from, to := p.stage(blocks)
	looks = p.looksBetween(from, to)
	for _, stop := range append(slices.Clone(p.design.Stops), blocks) {
		if stop > from && stop <= min(blocks, to) {
			looks = append(looks, stop)
		}
	}
	slices.Sort(looks)
	return stageShare(stage, autoReserve), slices.Compact(looks)
}

// stage returns how many times an auto design had to be extended to reach so
// many blocks in a cell, and the blocks after which that extension starts and ends.
func (p plan) stage(blocks int) (stage, from, to int) {
	for i, total := range p.design.Looks {
		if blocks <= p.perCell(total) {
			return i, from, p.perCell(total)
		}
		from = p.perCell(total)
	}
	return len(p.design.Looks), from, p.maxBlocks()
}

// maxBlocks is the most that one cell of an auto design runs.
func (p plan) maxBlocks() int { return p.perCell(p.design.MaxBlocks) }

func (p plan) perCell(blocks int) int { return max(1, blocks/p.cellCount) }

// resumed returns the plan as it would be after --resume: size is the new Runs,
// or under Auto the new blocks of a cell.
func (p plan) resumed(size int) plan {
	switch d := &p.design; {
	case d.Auto && size > p.maxBlocks():
		d.Looks, d.MaxBlocks = append(slices.Clone(d.Looks), d.MaxBlocks), size*p.cellCount
	case !d.Auto && size > d.Runs:
		d.Looks, d.Runs = append(slices.Clone(d.Looks), d.Runs), size
	}
	return p
}

// looksBetween returns the block counts in (from, to] at which an auto design
// looks: after 8 blocks, then whenever they have grown by 15%, and at the end.
// Each look costs some of the budget, and each gap some runs that were not
// needed. Gaps of at least 2 blocks keep parallel jobs busy. No look comes before
// every task has had its first block, since no verdict can.
func (p plan) looksBetween(from, to int) []int {
	var looks []int
	for n := 8; n+n/20 < to; n += max(2, (15*n+50)/100) {
		if look := max(n, p.taskCount); look > from && look < to {
			looks = append(looks, look)
		}
	}
	return append(slices.Compact(looks), to)
}
