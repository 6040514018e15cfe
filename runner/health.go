package runner

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/record"
)

// errBrokenCheck stops an experiment whose runs cannot be graded.
var errBrokenCheck = errors.New("the suite has a broken check")

// health decides when going on would only waste money or time.
type health struct {
	mu    sync.Mutex
	plan  *Plan
	until time.Time // the provider asked for a pause
	// leftOut counts, by cell and condition, the latest runs that did not count.
	leftOut []map[string]int
	// broken counts the runs in which a check broke, until one decides it.
	broken map[taskCheck]int
}

type taskCheck struct{ task, check string }

func newHealth(p *Plan) *health {
	h := &health{plan: p, broken: map[taskCheck]int{}}
	for range p.cells {
		h.leftOut = append(h.leftOut, map[string]int{})
	}
	return h
}

// holdAll keeps every run from starting for a while.
func (h *health) holdAll(d time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if until := time.Now().Add(d); until.After(h.until) {
		h.until = until
	}
}

func (h *health) pause() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return time.Until(h.until)
}

// note takes in a run's last attempt, and returns the reason to stop, if any.
func (h *health) note(j job, run *record.Run) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case run.Counts():
		h.leftOut[j.cell.index][run.Condition] = 0
		return h.noteChecks(j, run)
	case run.Detail == interruptedDetail:
		return nil
	case run.Cause == record.CauseLogin:
		return fault.Environment("%s is not logged in: %s\n%s", j.cell, run.Detail, j.cell.agent.Login)
	case run.Cause == record.CauseQuota || agent.WaitsTooLong(run.Stop):
		return fault.Environment("%s is out of quota or credit: %s", j.cell, run.Detail)
	case run.Cause == record.CauseSetup && !worked(run):
		return fault.Environment("%s could not start: %s", run.ID, run.Detail)
	case h.plan.tally.givenUp[run.ID]:
		// These come first after a resume, and would stop each one at the same place.
		return nil
	}
	// Failures in one condition alone are a result, which the audit reports.
	counts := h.leftOut[j.cell.index]
	counts[run.Condition]++
	enough := max(4/len(h.plan.conditions), 1)
	if slices.ContainsFunc(h.plan.conditions, func(c conditions.Condition) bool { return counts[c.Name] < enough }) {
		return nil
	}
	return fault.Environment("every run of %s fails; the last, %s, was %s", j.cell, run.ID, describeStop(run))
}

// noteChecks stops at a grader that has never worked. One that breaks on some
// runs only is reported with them.
func (h *health) noteChecks(j job, run *record.Run) error {
	for _, check := range j.task.Checks {
		i := slices.IndexFunc(run.Checks, func(r record.CheckResult) bool { return r.Name == check.Name })
		key := taskCheck{run.Task, check.Name}
		switch {
		case check.Basis() != record.ByWorkspace || i < 0 || h.broken[key] < 0:
		case run.Checks[i].Error == "":
			h.broken[key] = -1
		default:
			if h.broken[key]++; h.broken[key] >= max(len(h.plan.conditions), 2) {
				return fmt.Errorf("%w: %q of task %s broke in every run: %s\nMend it, and try it for free with 'bench verify'",
					errBrokenCheck, check.Name, run.Task, run.Checks[i].Error)
			}
		}
	}
	return nil
}
