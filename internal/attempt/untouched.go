package attempt

import (
	"context"
	"slices"
	"sync"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/check/grader"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// passedUntouched names the checks among results that passed, and that also pass when
// the agent does nothing. Such checks, like tests that must keep passing, cannot tell
// finished work from giving up.
func (w *Worker) passedUntouched(ctx context.Context, task suites.Task, results []record.CheckResult) []string {
	return slices.DeleteFunc(namesPassed(results), func(name string) bool { return !w.passesUntouched(ctx, task, name) })
}

// passesUntouched reports whether the named check passes when the agent does nothing.
// At most one workspace is graded for each task to find out.
func (w *Worker) passesUntouched(ctx context.Context, task suites.Task, check string) bool {
	untouched, _ := w.untouched.LoadOrStore(task.Name, sync.OnceValue(func() []string { return w.gradeUntouched(ctx, task) }))
	return slices.Contains(untouched.(func() []string)(), check)
}

// gradeUntouched names the task's checks that pass on a workspace in which no agent has run.
func (w *Worker) gradeUntouched(ctx context.Context, task suites.Task) []string {
	trace, err := grader.NewTraceFile(task, &record.Run{Task: task.Name})
	if err != nil {
		return nil
	}
	defer trace.Close()
	instance, err := w.Setup.Open(ctx, task, conditions.Plain(), workspace.Layout{})
	if err != nil {
		_ = instance.Close() // it holds what was made before the error
		return nil
	}
	defer instance.Close()
	work := instance.Work()
	results := work.Check(ctx, trace).Checks
	_ = work.Cleanup(ctx) // if cleanup fails, the real runs already warn of it
	return namesPassed(results)
}

func namesPassed(results []record.CheckResult) []string {
	var names []string
	for _, r := range results {
		if r.Passed {
			names = append(names, r.Name)
		}
	}
	return names
}
