package analyze

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/record"
)

// defaultMinEffect is the smallest change in effort that matters, unless the design says.
const defaultMinEffect = 0.2

// A study is an experiment's runs, grouped by agent and model, and then by condition.
type study struct {
	plan
	primary    record.Metric
	conditions []string // the baseline is first
	tasks      []string
	// idle marks the tasks, by index, whose checks an agent meets by doing nothing.
	idle  map[int]bool
	cells []*cell
}

// A cell holds the runs of one agent and model: one cell of the experiment's matrix.
type cell struct {
	cellKey
	arms   []*arm // those that have runs, in the order of the conditions
	blocks int    // how far the plan has got
}

type cellKey struct{ agent, model string }

// An arm holds the runs of one condition in a cell.
type arm struct {
	condition string
	// byTask is in the order of the study's tasks, and lacks those with no run.
	byTask                []taskRuns
	runs, leftOut, limits int
	pooled                map[figure][]float64 // over the tasks, filled in on demand
}

type taskRuns struct {
	task int // index into the study's tasks
	rows rows
}

func newStudy(e *record.Experiment, runs []*record.Run) *study {
	s := &study{plan: newPlan(e), primary: primaryOf(e.Design, runs)}
	s.conditions = ordered(e.Conditions, func(c record.Condition) string { return c.Name },
		runs, func(r *record.Run) string { return r.Condition }, cmp.Compare)
	s.tasks = ordered(e.Tasks, func(t record.Task) string { return t.Name },
		runs, func(r *record.Run) string { return r.Task }, cmp.Compare)
	keys := ordered(e.Agents, func(a record.Agent) cellKey { return cellKey{a.Name, a.Model} },
		runs, cellKeyOf, func(a, b cellKey) int {
			return cmp.Or(cmp.Compare(a.agent, b.agent), cmp.Compare(a.model, b.model))
		})

	conditions, tasks := positions(s.conditions), positions(s.tasks)
	s.idle = map[int]bool{}
	scoredIdle := map[*record.Run]bool{}
	for _, run := range runs {
		// The planned tasks come first in s.tasks, unless two of them have one name.
		if i := tasks[run.Task]; i < len(e.Tasks) && e.Tasks[i].Name == run.Task {
			s.idle[i] = s.idle[i] || measure.PassesIdle(e, e.Tasks[i], run)
			if measure.ScoredIdle(e, e.Tasks[i], run) {
				scoredIdle[run] = true
			}
		}
	}
	byCell := groupBy(runs, cellKeyOf)
	for _, key := range keys {
		if byCell[key] == nil {
			continue
		}
		c := &cell{cellKey: key}
		byCondition := groupBy(byCell[key], func(r *record.Run) int { return conditions[r.Condition] })
		for _, i := range slices.Sorted(maps.Keys(byCondition)) {
			c.arms = append(c.arms, newArm(byCondition[i], tasks, scoredIdle))
			c.blocks = max(c.blocks, blocksOf(byCondition[i]))
		}
		s.cells = append(s.cells, c)
	}
	// The error budget is divided by the comparisons that were planned. A shard or an unfinished
	// experiment may have fewer so far, and must not get a larger share for that.
	s.comparisons = max(1, max(len(e.Agents), len(s.cells))*(len(s.conditions)-1))
	return s
}

func newArm(runs []*record.Run, tasks map[string]int, scoredIdle map[*record.Run]bool) *arm {
	a := &arm{condition: runs[0].Condition, pooled: map[figure][]float64{}}
	for _, run := range runs {
		if run.Counts() {
			a.runs++
		} else {
			a.leftOut++
		}
		if run.Status == record.Limit {
			a.limits++
		}
	}
	byTask := groupBy(runs, func(r *record.Run) int { return tasks[r.Task] })
	for _, task := range slices.Sorted(maps.Keys(byTask)) {
		a.byTask = append(a.byTask, taskRuns{task, newRows(byTask[task], scoredIdle)})
	}
	return a
}

// values returns a figure of all the arm's runs that count, sorted.
func (a *arm) values(f figure) []float64 {
	values, done := a.pooled[f]
	if !done {
		for _, t := range a.byTask {
			values = t.rows.appendValues(values, f)
		}
		slices.Sort(values)
		a.pooled[f] = values
	}
	return values
}

// tasksRun counts the tasks that have a run that counts.
func (a *arm) tasksRun() int {
	n := 0
	for _, t := range a.byTask {
		if t.rows.anyCounts() {
			n++
		}
	}
	return n
}

func (c *cell) arm(condition string) *arm {
	if i := slices.IndexFunc(c.arms, func(a *arm) bool { return a.condition == condition }); i >= 0 {
		return c.arms[i]
	}
	return nil
}

func cellKeyOf(r *record.Run) cellKey { return cellKey{r.Agent, r.Model} }

// blocksOf returns the number of blocks that one arm's runs come from.
func blocksOf(runs []*record.Run) int {
	blocks := len(runs)
	for _, run := range runs {
		blocks = max(blocks, run.Block)
	}
	return blocks
}

// primaryOf returns the effort metric. If none was chosen and no run has
// tokens, it is the first kind of effort that some run has. A part of the tokens,
// such as the input alone, says little of the whole and is only used if chosen.
func primaryOf(d record.Design, runs []*record.Run) record.Metric {
	if d.Primary != "" {
		return d.Primary
	}
	for _, info := range record.AllMetrics {
		has := func(r *record.Run) bool { _, ok := r.Metrics[info.Metric]; return ok }
		if info.Relative && !info.Detail && info.Metric != record.UncachedTokens && slices.ContainsFunc(runs, has) {
			return info.Metric
		}
	}
	return record.Tokens
}

// ordered returns the keys of what was planned, then any others that runs have, sorted.
func ordered[P any, K comparable](planned []P, keyOf func(P) K, runs []*record.Run, runKey func(*record.Run) K, compare func(K, K) int) []K {
	var keys []K
	seen := map[K]bool{}
	add := func(key K) {
		if !seen[key] {
			seen[key] = true
			keys = append(keys, key)
		}
	}
	for _, p := range planned {
		add(keyOf(p))
	}
	known := len(keys)
	for _, run := range runs {
		add(runKey(run))
	}
	slices.SortFunc(keys[known:], compare)
	return keys
}

func positions(names []string) map[string]int {
	at := make(map[string]int, len(names))
	for i, name := range names {
		at[name] = i
	}
	return at
}

func groupBy[K comparable](runs []*record.Run, keyOf func(*record.Run) K) map[K][]*record.Run {
	groups := map[K][]*record.Run{}
	for _, run := range runs {
		key := keyOf(run)
		groups[key] = append(groups[key], run)
	}
	return groups
}
