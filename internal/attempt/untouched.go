package attempt

import (
	"context"
	"slices"
	"sync"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/check/grader"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// passesUntouched reports whether a task's checks pass when the agent does nothing.
// Such checks, like tests that must keep passing, cannot tell finished work from
// giving up. Only the first call for a task grades a workspace to find out.
func (w *Worker) passesUntouched(ctx context.Context, task suites.Task) bool {
	passes, _ := w.untouched.LoadOrStore(task.Name, sync.OnceValue(func() bool { return w.gradeUntouched(ctx, task) }))
	return passes.(func() bool)()
}

func (w *Worker) gradeUntouched(ctx context.Context, task suites.Task) bool {
	needsAgent := func(c record.Check) bool {
		return measure.Scored(w.Experiment, c) && check.BasisOf(c) != check.ByWorkspace && !check.Forbids(c)
	}
	if slices.ContainsFunc(task.Checks, needsAgent) {
		return false
	}
	trace, err := grader.NewTraceFile(task, &record.Run{Task: task.Name})
	if err != nil {
		return false
	}
	defer trace.Close()
	instance, err := w.Setup.Open(ctx, task, conditions.Plain(), workspace.Layout{})
	if err != nil {
		_ = instance.Close() // it holds what was made before the error
		return false
	}
	defer instance.Close()
	work := instance.Work()
	results := work.Check(ctx, trace).Checks
	_ = work.Cleanup(ctx) // if cleanup fails, the real runs already warn of it
	return allPassed(results)
}

func allPassed(results []record.CheckResult) bool {
	return !slices.ContainsFunc(results, func(r record.CheckResult) bool { return !r.Passed })
}
