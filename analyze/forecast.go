package analyze

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// Forecast says what a plan can be expected to show and to cost. earlier holds
// runs of the same suite; those of other agents and models are passed over.
func Forecast(e *record.Experiment, earlier []*record.Run) Outlook {
	p, tasks := newPlan(e), max(1, len(e.Tasks))
	blocks := tasks * e.Design.Runs
	if e.Design.Auto {
		blocks = p.maxBlocks()
	}
	past := pastArms(e, earlier)
	cellRuns := blocks * len(e.Conditions)
	o := Outlook{
		Runs:    cellRuns * p.cellCount,
		CostUSD: projected(past, record.CostUSD, cellRuns),
		Tokens:  projected(past, record.Tokens, cellRuns),
		Seconds: projected(past, record.Seconds, cellRuns),
	}
	primary := primaryOf(e.Design, nil)
	o.Noise, o.Measured = noiseOf(past, primary)

	budget := p.wholeBudget(blocks)
	switch {
	case e.Kind == record.KindTrigger || len(e.Conditions) < 2:
	case blocks < tasks || !canTell(budget, tasks, blocks):
		o.TooSmall, o.Least = true, p.leastSize(tasks)
	default:
		saving := -math.Expm1(-budget.Detectable(degreesOf(tasks, blocks)) * o.Noise * math.Sqrt(2/float64(blocks)))
		if e.Design.Auto {
			saving = max(saving, p.minEffect) // it gives up on anything smaller
		}
		o.Detectable = &saving
	}
	return o
}

// leastSize returns the smallest Runs, or under Auto MaxBlocks, that could reach a verdict.
func (p plan) leastSize(tasks int) int {
	for size := 1; ; size++ {
		if p.design.Auto {
			p.design.MaxBlocks = size * p.cellCount
			if size >= tasks && canTell(p.wholeBudget(size), tasks, size) {
				return p.design.MaxBlocks
			}
			continue
		}
		p.design.Runs = size
		if canTell(p.wholeBudget(size*tasks), tasks, size*tasks) {
			return size
		}
	}
}

// pastArms returns, for each cell of the plan, the arms of the earlier runs.
func pastArms(e *record.Experiment, earlier []*record.Run) [][]*arm {
	byCell := groupBy(earlier, cellKeyOf)
	past := make([][]*arm, len(e.Agents))
	for i, agent := range e.Agents {
		for _, c := range newStudy(e, byCell[cellKey{agent.Name, agent.Model}]).cells {
			past[i] = c.arms
		}
	}
	return past
}

// projected returns the total of a metric over so many runs in each cell, or nil
// unless earlier runs tell it for every cell.
func projected(past [][]*arm, metric record.Metric, runs int) *float64 {
	var total *float64
	for _, arms := range past {
		var values []float64
		for _, a := range arms {
			values = append(values, a.values(figureOf(metric))...)
		}
		if len(values) == 0 {
			return nil
		}
		total = spend.Sum(total, new(stat.Mean(values, nil)*float64(runs)))
	}
	return total
}

// noiseOf returns the standard deviation of log effort between repeats, if
// there were enough of them to trust it over typicalNoise.
func noiseOf(past [][]*arm, metric record.Metric) (noise float64, measured bool) {
	const enough = 8
	var squares, df float64
	for _, a := range slices.Concat(past...) {
		for _, t := range a.byTask {
			logs := slices.DeleteFunc(t.rows.values(figureOf(metric)), func(v float64) bool { return v == 0 })
			for i, v := range logs {
				logs[i] = math.Log(v)
			}
			if n := float64(len(logs)); n > 1 {
				squares, df = squares+(n-1)*stat.Variance(logs, nil), df+n-1
			}
		}
	}
	if df < enough {
		return typicalNoise, false
	}
	return math.Sqrt(squares / df), true
}
