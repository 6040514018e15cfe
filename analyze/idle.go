package analyze

import (
	"slices"

	"github.com/bench/bench/record"
)

// changes says whether a run changed the workspace.
type changes int

const (
	changesUnknown changes = iota // a foreign recording does not list them
	changedNothing
	changedFiles
)

func changesOf(run *record.Run) changes {
	switch {
	case run.Experiment == "":
		return changesUnknown
	case slices.ContainsFunc(run.Changes, func(c record.Change) bool { return c.Bulk == "" }):
		return changedFiles
	}
	return changedNothing
}

// idleRuns counts the winner's runs of a task that did not fail and changed no file,
// provided that every such run of the loser did change some. The task then seems to
// ask for changes, and its checks, such as a judge's "the API is intact", do not notice their absence.
func (p taskPair) idleRuns(winner Verdict) int {
	count := func(rs rows, c changes) (n int) {
		for _, r := range rs {
			if !r.leftOut && !r.failed() && r.changes == c {
				n++
			}
		}
		return n
	}
	won, lost := p.sides(winner)
	if count(lost, changedFiles) == 0 || count(lost, changedNothing) > 0 || count(won, changedNothing) < count(won, changedFiles) {
		return 0
	}
	return count(won, changedNothing)
}

// idleRuns is the sum over the tasks.
func (m *comparer) idleRuns(winner Verdict) int {
	n := 0
	for _, p := range m.pairs {
		n += p.idleRuns(winner)
	}
	return n
}

// creditChecked returns the strict count with no difference in effort left in
// the tasks where nothing shows that the winner did the work.
func (m *comparer) creditChecked(winner Verdict) []taskPair {
	pairs := slices.Clone(m.strict)
	for i, p := range m.all {
		if p.both().graded() && !m.idle[p.task] && p.idleRuns(winner) == 0 {
			continue
		}
		pairs[i] = pairs[i].clone()
		for _, r := range pairs[i].both() {
			r.set(m.effort.figure, 1)
		}
	}
	return pairs
}
