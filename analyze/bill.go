package analyze

import (
	"math"

	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// A BillChange is one way to tell how what the user pays has moved. Effort is a
// ratio for a typical run in one metric, and the bill can move against it.
type BillChange struct {
	// Measure is a metric, or WeightedTokens.
	Measure record.Metric `json:"measure"`
	// Total marks the sum over all tasks, with the provider's cache evened out.
	// Otherwise the change is that of a typical run, as billed.
	Total  bool    `json:"total"`
	Change float64 `json:"change"` // 0.6 is 60% more
	// Clear says that chance is an unlikely cause of the change.
	Clear bool `json:"clear"`
	// Large says that the change counts against a saving even if it is not Clear.
	// One dear task with few runs is too noisy to test, and can be most of the bill.
	Large bool `json:"large"`

	noise float64 // the standard error of the change, in logs
}

// WeightedTokens is the measure of the bill where no cost is known: tokens
// weighted as providers price them. No run stores it.
const WeightedTokens record.Metric = "weighted_tokens"

// largeChange is 10%, in logs.
var largeChange = math.Log(1.1)

// bill returns the changes in the best measure of the bill that the runs have,
// and in the total of the effort metric.
func (m *match) bill() []BillChange {
	var changes []BillChange
	for _, measure := range []record.Metric{record.CostUSD, WeightedTokens, record.Tokens} {
		f := weightedTokens
		if measure != WeightedTokens {
			f = figureOf(measure)
		}
		c := m.contrast(f)
		if len(c.tasks) == 0 {
			continue
		}
		if measure != m.primary {
			changes = m.appendTotal(append(changes, m.typicalChange(measure, c)), measure, f)
		}
		break
	}
	if m.effort.patchy {
		return changes
	}
	return m.appendTotal(changes, m.primary, m.effort.figure)
}

// typicalChange is only Large if the median block agrees, so that the one run
// that found the provider's cache empty cannot decide it.
func (m *match) typicalChange(measure record.Metric, c contrast) BillChange {
	differences := make([]float64, len(c.blocks))
	for i, block := range c.blocks {
		differences[i] = block.Difference()
	}
	e, mean, median := c.estimate(m.guard), c.fit.Effect, medianOf(differences)
	large := min(mean, median) >= largeChange || max(mean, median) <= -largeChange
	return BillChange{Measure: measure, Change: *e.Effect, Clear: e.Significant(), Large: large, noise: c.fit.Noise}
}

func (m *match) appendTotal(changes []BillChange, measure record.Metric, f figure) []BillChange {
	f.relative = false // a total adds the values, and not their logs
	tasks := newContrast(f, m.evenCache).tasks
	var before, after float64
	for _, t := range tasks {
		before, after = before+levelOf(t.Baseline).Mean, after+levelOf(t.Treated).Mean
	}
	inLogs := math.Log(after / before)
	if math.IsNaN(inLogs) || math.IsInf(inLogs, 0) {
		return changes
	}
	fit := stats.Total(tasks)
	return append(changes, BillChange{
		Measure: measure, Total: true, Change: after/before - 1,
		Clear: fit.DF > 0 && fit.Test(m.guard, 0).Significant(),
		// No rise at all in the effort metric's own total goes with a saving in it.
		Large: measure == m.primary || math.Abs(inLogs) >= largeChange,
		noise: fit.Noise * float64(len(tasks)) / math.Sqrt(before*after),
	})
}

// rise is how much more the winner of a comparison pays than the loser, in logs.
func (c BillChange) rise(winner Verdict) float64 {
	if winner == Worse {
		return -math.Log1p(c.Change)
	}
	return math.Log1p(c.Change)
}

// against returns the first change that shows the winner to be the dearer
// condition, or nil. A change that is only Large counts against a saving alone.
func against(changes []BillChange, winner Verdict, saving bool) *BillChange {
	for _, c := range changes {
		if c.rise(winner) > 0 && (c.Clear || saving && c.Large) {
			return &c
		}
	}
	return nil
}
