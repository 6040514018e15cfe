package analyze

import (
	"math"
	"slices"

	"github.com/bench/bench/internal/stats"
)

// A contrast holds the values of one figure under two conditions, task by task, and the effect
// fitted to them.
type contrast struct {
	figure
	// tasks has those with values on both sides, on the scale of the comparison.
	tasks []stats.Task
	// blocks has the same values, in the groups within which they are compared.
	blocks []stats.Task
	// zero is the value that stood in for 0 in a ratio, and 0 if none had to.
	zero float64
	// fit is zero if there are no tasks.
	fit stats.Fit
	// tooOftenUnknown says that there are no tasks because too many runs lack the figure.
	tooOftenUnknown bool
}

func newContrast(f figure, pairs []taskPair) contrast {
	runs := 0
	for _, p := range pairs {
		runs += len(p.baseline)
	}
	c := contrast{figure: f, blocks: make([]stats.Task, 0, runs)}
	for _, p := range pairs {
		t := stats.Task{Baseline: p.baseline.values(f), Treated: p.treated.values(f)}
		if len(t.Baseline) > 0 && len(t.Treated) > 0 {
			c.tasks, c.blocks = append(c.tasks, t), p.appendBlocks(c.blocks, f)
		}
	}
	if f.relative {
		c.takeLogs()
	}
	if len(c.tasks) > 0 {
		c.fit = stats.InBlocks(c.tasks, c.blocks)
	}
	return c
}

// takeLogs counts 0 as half the smallest other value on either side. Adding 1
// to every value was rejected: the result would depend on the unit.
func (c *contrast) takeLogs() {
	smallest := math.Inf(1)
	for _, t := range c.tasks {
		smallest = min(smallest, leastPositive(t.Baseline), leastPositive(t.Treated))
	}
	if math.IsInf(smallest, 1) {
		return // all are 0, and so all alike
	}
	replace := func(values []float64) {
		for i, v := range values {
			if v > 0 {
				values[i] = math.Log(v)
			} else {
				c.zero, values[i] = smallest/2, math.Log(smallest)-math.Ln2
			}
		}
	}
	for _, groups := range [][]stats.Task{c.tasks, c.blocks} {
		for _, g := range groups {
			replace(g.Baseline)
			replace(g.Treated)
		}
	}
}

func leastPositive(sorted []float64) float64 {
	if i := slices.IndexFunc(sorted, func(v float64) bool { return v > 0 }); i >= 0 {
		return sorted[i]
	}
	return math.Inf(1)
}

// estimate is the effect on these tasks.
func (c contrast) estimate(b stats.Budget) Estimate {
	if len(c.tasks) == 0 {
		return Estimate{}
	}
	return c.estimateFrom(c.fit, b)
}

// boundless is the width of an interval, in logs, past which it is not shown. Its ends are
// then a factor of a million apart, which tells a reader nothing.
const boundless = 6 * math.Ln10

func (f figure) estimateFrom(fit stats.Fit, b stats.Budget) Estimate {
	e := Estimate{Effect: new(f.shown(fit.Effect))}
	if fit.DF == 0 {
		return e
	}
	t := fit.Test(b, f.rareOutlier())
	e.P = &t.P
	if t.Significant() || !f.relative || t.High-t.Low < boundless {
		e.Low, e.High = new(f.shown(t.Low)), new(f.shown(t.High))
	}
	return e
}

// difference puts the medians of sorted values beside an estimate; for passes,
// it puts their rates. It returns nil if either side has no value.
func (f figure) difference(baseline, treated []float64, e Estimate) *Difference {
	if len(baseline) == 0 || len(treated) == 0 {
		return nil
	}
	d := &Difference{BaselineMedian: medianOf(baseline), Median: medianOf(treated), Estimate: e, BaselineN: len(baseline), N: len(treated)}
	if f == passed {
		d.BaselineMedian, d.Median = levelOf(baseline).Mean, levelOf(treated).Mean
	}
	delta := d.Median - d.BaselineMedian
	if f.relative && delta != 0 {
		delta /= d.BaselineMedian
	}
	if !math.IsInf(delta, 0) {
		d.Delta = &delta
	}
	return d
}

// wins counts the tasks on which the condition did better.
func (c contrast) wins() int {
	n := 0
	for _, t := range c.tasks {
		if d := t.Difference(); d != 0 && (d > 0) == c.share {
			n++
		}
	}
	return n
}
