package measure

import (
	"slices"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/record"
)

// takesWork reports whether a check counts towards the score, and is not met by doing
// nothing. The run says which checks are known to pass on an untouched workspace.
func takesWork(e *record.Experiment, c record.Check, run *record.Run) bool {
	return !check.Forbids(c) && !slices.Contains(run.Observed.PassedUntouched, c.Name) && Scored(e, c)
}

// PassesIdle reports whether the run shows that an agent meets all of the task's checks by doing nothing.
func PassesIdle(e *record.Experiment, task record.Task, run *record.Run) bool {
	return len(task.Checks) > 0 && !slices.ContainsFunc(task.Checks, func(c record.Check) bool { return takesWork(e, c, run) })
}

// ScoredIdle reports whether all of a run's score comes from checks that an agent
// meets by doing nothing, in a task that has others too.
func ScoredIdle(e *record.Experiment, task record.Task, run *record.Run) bool {
	if score := run.Metrics[record.Score]; score == 0 || score == 1 || len(task.Checks) == 0 {
		return false
	}
	return !slices.ContainsFunc(task.Checks, func(c record.Check) bool {
		result := ResultOf(c, run)
		return result.Score != nil && *result.Score > 0 && takesWork(e, c, run)
	})
}
