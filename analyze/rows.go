package analyze

import (
	"cmp"
	"math"
	"slices"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// A row is one run as the statistics see it.
type row struct {
	block int // 0 where the order of the runs is not known
	// values is indexed by a figure's column, and holds NaN for the unknown.
	values []float64
	// leftOut says that the run does not count. All its values are unknown.
	leftOut bool
	// unfinished says that the run hit a limit, was left out, or was only
	// completed on a second try after a crash.
	unfinished bool
	// undecided says that one of its checks was broken.
	undecided bool
	// scoredIdle says that its whole score comes from checks that are met by doing nothing.
	scoredIdle bool
	// changes says whether the agent changed any file.
	changes changes
	// wasted has what was spent on attempts that do not count, and is nil if nothing was.
	wasted *row
}

// rows are the runs of one task under one condition, in the order of their blocks.
type rows []row

// maxFigure keeps sums of squares finite. No real figure comes near it.
const maxFigure = 1e100

func newRows(runs []*record.Run, scoredIdle map[*record.Run]bool) rows {
	rs := unknownRows(len(runs))
	for i, run := range runs {
		r := &rs[i]
		r.block, r.leftOut = run.Block, !run.Counts()
		r.unfinished = run.Status != record.Completed || run.Crashed
		r.undecided = measure.HasFinding(run, record.BrokenCheck)
		r.scoredIdle, r.changes = scoredIdle[run], changesOf(run)
		if run.Counts() {
			r.read(run)
		}
		wasted := run.Wasted
		if wasted == nil && !run.Counts() {
			wasted = run.Metrics
		}
		if len(wasted) > 0 {
			r.wasted = &unknownRows(1)[0]
			r.wasted.read(&record.Run{Metrics: wasted})
		}
	}
	slices.SortFunc(rs, func(a, b row) int {
		if a.block != b.block {
			return cmp.Compare(a.block, b.block)
		}
		return slices.Compare(a.values, b.values) // so that no sum depends on the order of the runs
	})
	return rs
}

// unknownRows returns n runs that are left out.
func unknownRows(n int) rows {
	width := metricColumns + len(record.AllMetrics)
	values, rs := slices.Repeat([]float64{math.NaN()}, n*width), make(rows, n)
	for i := range rs {
		rs[i] = row{values: values[i*width : (i+1)*width], leftOut: true, unfinished: true}
	}
	return rs
}

func (r row) read(run *record.Run) {
	if run.Passed != nil {
		r.set(passed, oneIf(*run.Passed))
	}
	if run.SkillUsed != nil {
		r.set(openedSkill, oneIf(*run.SkillUsed))
	}
	for i, info := range record.AllMetrics {
		if v, ok := run.Metrics[info.Metric]; ok && v >= 0 && v < maxFigure {
			r.values[metricColumns+i] = v
		}
	}
	if u, ok := r.usage(); ok {
		r.set(weightedTokens, u.weighted())
	}
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func (r row) get(f figure) float64    { return r.values[f.column] }
func (r row) has(f figure) bool       { return !math.IsNaN(r.get(f)) }
func (r row) set(f figure, v float64) { r.values[f.column] = v }

// values returns the known values of a figure, sorted.
func (rs rows) values(f figure) []float64 {
	values := rs.appendValues(make([]float64, 0, len(rs)), f)
	slices.Sort(values)
	return values
}

func (rs rows) appendValues(values []float64, f figure) []float64 {
	for _, r := range rs {
		if r.has(f) {
			values = append(values, r.get(f))
		}
	}
	return values
}

func (rs rows) anyCounts() bool {
	return slices.ContainsFunc(rs, func(r row) bool { return !r.leftOut })
}

func (rs rows) clone() rows {
	copies := unknownRows(len(rs))
	for i, r := range rs {
		values := copies[i].values
		copy(values, r.values)
		copies[i], copies[i].values = r, values
	}
	return copies
}

// A taskPair holds the runs of one task under the two conditions of a comparison.
type taskPair struct {
	task              int
	baseline, treated rows
}

// both returns the rows of both conditions. They share their values with p.
func (p taskPair) both() rows { return slices.Concat(p.baseline, p.treated) }

func (p taskPair) clone() taskPair { return taskPair{p.task, p.baseline.clone(), p.treated.clone()} }

// appendBlocks adds the blocks in which both runs have the figure. The other
// runs, which are all of them if their order is not known, make one more group.
func (p taskPair) appendBlocks(blocks []stats.Task, f figure) []stats.Task {
	var rest stats.Task
	paired := make([]float64, 0, 2*len(p.baseline))
	for a, b := p.baseline, p.treated; len(a)+len(b) > 0; {
		switch {
		case len(a) > 0 && len(b) > 0 && a[0].block == b[0].block && a[0].block > 0 && a[0].has(f) && b[0].has(f):
			paired = append(paired, a[0].get(f), b[0].get(f))
			n := len(paired)
			blocks = append(blocks, stats.Task{Baseline: paired[n-2 : n-1], Treated: paired[n-1:]})
			a, b = a[1:], b[1:]
		case len(b) == 0 || len(a) > 0 && a[0].block <= b[0].block:
			rest.Baseline, a = a[:1].appendValues(rest.Baseline, f), a[1:]
		default:
			rest.Treated, b = b[:1].appendValues(rest.Treated, f), b[1:]
		}
	}
	if len(rest.Baseline) == 0 || len(rest.Treated) == 0 {
		return blocks
	}
	slices.Sort(rest.Baseline)
	slices.Sort(rest.Treated)
	return append(blocks, rest)
}
