package runner

import (
	"context"
	"slices"
	"sync"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/check/grader"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// untouchedChecks returns, by task name, a function that reports whether the task's
// checks pass when the agent does nothing. Such checks, like tests that must
// keep passing, cannot tell finished work from giving up. Each function grades
// one untouched workspace, when it is first called.
func (p *Plan) untouchedChecks(ctx context.Context) map[string]func() bool {
	passes := map[string]func() bool{}
	for _, task := range p.suite.Tasks {
		passes[task.Name] = sync.OnceValue(func() bool { return p.passesUntouched(ctx, task) })
	}
	return passes
}

func (p *Plan) passesUntouched(ctx context.Context, task suites.Task) bool {
	needsAgent := func(c record.Check) bool {
		return measure.Scored(p.Experiment, c) && c.Basis() != record.ByWorkspace && !c.Forbids()
	}
	if slices.ContainsFunc(task.Checks, needsAgent) {
		return false
	}
	trace, err := grader.NewTraceFile(task, &record.Run{Task: task.Name})
	if err != nil {
		return false
	}
	defer trace.Close()
	instance, err := p.setup.Open(ctx, task, conditions.Plain(), workspace.Layout{})
	defer instance.Close()
	if err != nil {
		return false
	}
	work := instance.Work()
	results := work.Check(ctx, trace).Checks
	_ = work.Cleanup(ctx) // the runs report a cleanup that fails
	return allPassed(results)
}

func allPassed(results []record.CheckResult) bool {
	return !slices.ContainsFunc(results, func(r record.CheckResult) bool { return !r.Passed })
}
