package schedule

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/bench/bench/internal/backoff"
	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/record"
)

// ErrBrokenCheck stops an experiment whose runs cannot be graded.
var ErrBrokenCheck = errors.New("the suite has a broken check")

// maxFailedInARow is about how many runs of one agent, over all conditions, may
// fail in a row before the experiment stops.
const maxFailedInARow = 4

// failures counts failed runs and broken checks, to tell when going on would only
// waste time and money.
type failures struct {
	e         *record.Experiment
	loginHelp []string
	// givenUp has the IDs of the runs that failed in every attempt before a resume.
	givenUp map[string]bool

	mu sync.Mutex
	// failedInARow has, by agent and then by condition, how many runs have been
	// left out since the last one that counted.
	failedInARow [][]int
	checkErrors  map[taskCheck]int
	checkWorked  map[taskCheck]bool
}

type taskCheck struct{ task, check string }

func newFailures(cfg Config) *failures {
	f := &failures{
		e: cfg.Experiment, loginHelp: cfg.LoginHelp, givenUp: idsOf(cfg.Earlier.GivenUp),
		checkErrors: map[taskCheck]int{}, checkWorked: map[taskCheck]bool{},
	}
	for range f.e.Agents {
		f.failedInARow = append(f.failedInARow, make([]int, len(f.e.Conditions)))
	}
	return f
}

// note takes the last attempt at a job, and returns the reason to stop, if any.
func (f *failures) note(job Job, a *Attempt) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	run, who, inARow := a.Run, describeAgent(f.e.Agents[job.Agent]), f.failedInARow[job.Agent]
	switch {
	case run.Counts():
		inARow[job.Condition] = 0
		return f.noteChecks(f.e.Tasks[job.Task], run)
	case a.Cutoff == Interrupted:
		return nil
	case run.Cause == record.CauseLogin:
		return fault.Environment("%s is not logged in: %s\n%s", who, run.Detail, f.loginHelp[job.Agent])
	case run.Cause == record.CauseQuota || backoff.TooLong(run.Stop):
		return fault.Environment("%s is out of quota or credit: %s", who, run.Detail)
	case run.Cause == record.CauseSetup && !usedTools(run):
		return fault.Environment("%s could not start: %s", run.ID, run.Detail)
	case f.givenUp[run.ID]:
		// Runs that were given up are tried first after a resume. If they counted
		// again, every resume would stop at the same place.
		return nil
	}
	// If only some conditions fail, the guidance may be the cause. That is a result,
	// which the audit reports, so stop only when every condition keeps failing.
	inARow[job.Condition]++
	if slices.Min(inARow) < max(maxFailedInARow/len(inARow), 1) {
		return nil
	}
	return fault.Environment("every run of %s fails; the last, %s, was %s", who, run.ID, DescribeStop(run))
}

// noteChecks fails if a check on the workspace has broken in a block's worth of
// runs, and has never worked. A check that breaks only in some runs is reported
// with those runs, and stops nothing.
func (f *failures) noteChecks(task record.Task, run *record.Run) error {
	for _, c := range task.Checks {
		i := slices.IndexFunc(run.Checks, func(r record.CheckResult) bool { return r.Name == c.Name })
		key := taskCheck{task.Name, c.Name}
		if check.BasisOf(c) != check.ByWorkspace || i < 0 || f.checkWorked[key] {
			continue
		}
		if run.Checks[i].Error == "" {
			f.checkWorked[key] = true
			continue
		}
		f.checkErrors[key]++
		if f.checkErrors[key] >= max(len(f.e.Conditions), 2) {
			return fmt.Errorf("%w: %q of task %s broke in every run: %s\nMend it, and try it for free with 'bench verify'",
				ErrBrokenCheck, c.Name, task.Name, run.Checks[i].Error)
		}
	}
	return nil
}
