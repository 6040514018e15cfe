package analyze

import (
	"slices"

	describe "github.com/montanaflynn/stats"

	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// maxK is the largest k of pass@k and pass^k.
const maxK = 10

// NewProportion returns count out of n with its interval, or nil if n is 0.
func NewProportion(count, n int) *Proportion {
	if n == 0 {
		return nil
	}
	low, high := stats.RateInterval(count, n)
	return &Proportion{Count: count, N: n, Rate: float64(count) / float64(n), Low: low, High: high}
}

func summarize(c *cell, a *arm) Summary {
	s := Summary{
		Agent: c.agent, Model: c.model, Condition: a.condition,
		Runs: a.runs, LeftOut: a.leftOut, Limits: a.limits, Tasks: a.tasksRun(),
		Metrics:   map[record.Metric]Level{},
		Pass:      proportionOf(a.values(passed)),
		PassK:     passK(a),
		SkillUsed: proportionOf(a.values(openedSkill)),
		Strict:    strictLevels(a),
	}
	for _, info := range record.AllMetrics {
		if values := a.values(figureOf(info.Metric)); len(values) > 0 {
			s.Metrics[info.Metric] = levelOf(values)
		}
	}
	return s
}

// levelOf describes sorted values, of which there is at least one.
func levelOf(values []float64) Level {
	n := len(values)
	total, _ := describe.Sum(values)
	return Level{N: n, Median: medianOf(values), Mean: total / float64(n), Min: values[0], Max: values[n-1], Total: total}
}

// medianOf needs at least one value.
func medianOf(values []float64) float64 {
	median, _ := describe.Median(values)
	return median
}

// proportionOf counts the ones among sorted zeros and ones.
func proportionOf(values []float64) *Proportion {
	return NewProportion(ones(values), len(values))
}

func ones(sorted []float64) int {
	zeros, _ := slices.BinarySearch(sorted, 1)
	return len(sorted) - zeros
}

func passK(a *arm) []PassK {
	var graded [][]float64
	most := maxK
	for _, t := range a.byTask {
		if values := t.rows.values(passed); len(values) > 0 {
			graded = append(graded, values)
			most = min(most, len(values))
		}
	}
	var chances []PassK
	for k := 1; k <= most && len(graded) > 0; k++ {
		var some, all float64
		for _, values := range graded {
			passes, n := ones(values), len(values)
			some += 1 - stats.AllOf(k, n-passes, n)
			all += stats.AllOf(k, passes, n)
		}
		tasks := float64(len(graded))
		chances = append(chances, PassK{K: k, Any: some / tasks, All: all / tasks})
	}
	return chances
}
