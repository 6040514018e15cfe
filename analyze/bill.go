package analyze

import (
	"math"
	"slices"

	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// A BillChange is one way to tell how what the user pays has moved. Effort is a
// ratio for a typical run in one metric, and the bill can move against it.
type BillChange struct {
	// Measure is a metric, or WeightedTokens.
	Measure record.Metric `json:"measure"`
	// Total marks the sum over all tasks. Otherwise the change is that of a typical run.
	Total bool `json:"total"`
	// Strict marks a total by the strict count, in which a failed run earns no saving.
	Strict bool    `json:"strict,omitempty"`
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
// and in the total of the effort metric. A measure that many runs lack is still
// used, beside the next best, since a change can only withhold a claim.
func (m *comparer) bill() []BillChange {
	var changes []BillChange
	for _, measure := range []record.Metric{record.CostUSD, WeightedTokens, record.Tokens} {
		f := weightedTokens
		if measure != WeightedTokens {
			f = figureOf(measure)
		}
		c := newContrast(f, m.pairs)
		if len(c.tasks) > 0 && measure != m.primary {
			changes = append(append(changes, m.typicalChange(measure, c)), m.totals(measure, f)...)
		}
		if len(c.tasks) > 0 && !m.tooOftenUnknown(f, 0) {
			break
		}
	}
	return append(changes, m.totals(m.primary, m.effort.figure)...)
}

// typicalChange is only Large if the median block agrees, so that the one run
// that found the provider's cache empty cannot decide it.
func (m *comparer) typicalChange(measure record.Metric, c contrast) BillChange {
	differences := make([]float64, len(c.blocks))
	for i, block := range c.blocks {
		differences[i] = block.Difference()
	}
	e, mean, median := c.estimate(m.guard), c.fit.Effect, medianOf(differences)
	large := min(mean, median) >= largeChange || max(mean, median) <= -largeChange
	return BillChange{Measure: measure, Change: *e.Effect, Clear: e.Significant(), Large: large, noise: c.fit.Noise}
}

// totals returns the change in what all the tasks took, and the same by the strict
// count if some run failed.
func (m *comparer) totals(measure record.Metric, f figure) []BillChange {
	var spent, strict []stats.Task
	for i, p := range m.all {
		spent = appendTask(spent, p.baseline.spending(f, m.evenCache[i].baseline), p.treated.spending(f, m.evenCache[i].treated))
		strict = appendTask(strict, m.strict[i].baseline.values(f), m.strict[i].treated.values(f))
	}
	var changes []BillChange
	if c, ok := m.totalChange(measure, spent); ok {
		// A saving in the effort metric is belied by any rise at all in that metric's own total.
		c.Large = c.Large || measure == m.primary
		changes = append(changes, c)
	}
	if !slices.ContainsFunc(m.strict, func(p taskPair) bool { return slices.ContainsFunc(p.both(), row.failed) }) {
		return changes
	}
	if c, ok := m.totalChange(measure, strict); ok {
		c.Strict = true
		changes = append(changes, c)
	}
	return changes
}

func appendTask(tasks []stats.Task, baseline, treated []float64) []stats.Task {
	if len(baseline) == 0 || len(treated) == 0 {
		return tasks
	}
	return append(tasks, stats.Task{Baseline: baseline, Treated: treated})
}

// spending returns what each run took, sorted, with what its crashed attempts took.
// Some run must find the provider's cache empty, so the one that lost most by the
// cache counts as it does in even, which has the same runs with the cache evened out.
func (rs rows) spending(f figure, even rows) []float64 {
	coldest, excess := -1, 0.0
	for i, r := range rs {
		if r.get(f)-even[i].get(f) > excess {
			coldest, excess = i, r.get(f)-even[i].get(f)
		}
	}
	var values []float64
	for i, r := range rs {
		v, wasted := r.get(f), 0.0
		if r.wasted != nil && r.wasted.has(f) {
			wasted = r.wasted.get(f)
		}
		switch {
		case i == coldest:
			values = append(values, v-excess+wasted)
		case r.has(f):
			values = append(values, v+wasted)
		case wasted > 0:
			values = append(values, wasted)
		}
	}
	slices.Sort(values)
	return values
}

// totalChange gives each task the same number of runs. It reports false if a total is 0.
func (m *comparer) totalChange(measure record.Metric, tasks []stats.Task) (BillChange, bool) {
	var before, after float64
	for _, t := range tasks {
		before, after = before+levelOf(t.Baseline).Mean, after+levelOf(t.Treated).Mean
	}
	inLogs := math.Log(after / before)
	if math.IsNaN(inLogs) || math.IsInf(inLogs, 0) {
		return BillChange{}, false
	}
	fit := stats.Total(tasks)
	return BillChange{
		Measure: measure, Total: true, Change: after/before - 1,
		Clear: fit.DF > 0 && fit.Test(m.guard, 0).Significant(),
		Large: math.Abs(inLogs) >= largeChange,
		noise: fit.Noise * float64(len(tasks)) / math.Sqrt(before*after),
	}, true
}

// rise is how much more the winner of a comparison pays than the loser, in logs.
func (c BillChange) rise(winner Verdict) float64 {
	if winner == Worse {
		return -math.Log1p(c.Change)
	}
	return math.Log1p(c.Change)
}

func firstChange(changes []BillChange, matches func(BillChange) bool) *BillChange {
	if i := slices.IndexFunc(changes, matches); i >= 0 {
		return &changes[i]
	}
	return nil
}
