// Package verify shows, with no model, that a suite's checks can tell work from
// none: each fails on the untouched workspace, and passes after the task's solution.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/setup"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// A Status says what is known of a check.
type Status string

// The statuses.
const (
	Verified   Status = "verified"   // it fails untouched and passes solved
	Guard      Status = "guard"      // it holds both times, and is there to catch harm
	Unverified Status = "unverified" // it takes an agent, a model or a solution to tell
	Faulty     Status = "faulty"
)

// A Result is what was found of one suite.
type Result struct {
	Suite    string   `json:"suite"`
	Checks   []Check  `json:"checks"`
	Warnings []string `json:"warnings"`
}

// A Check is what was found of one check or, with no name, of a whole task.
type Check struct {
	Task   string `json:"task"`
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Untouched and Solved say whether it passed; nil if it was not decided.
	Untouched *bool  `json:"untouched"`
	Solved    *bool  `json:"solved"`
	Reason    string `json:"reason,omitempty"`
	Evidence  string `json:"evidence,omitempty"`
}

// Count returns the number of checks with a status.
func (r *Result) Count(status Status) int {
	return len(slices.DeleteFunc(slices.Clone(r.Checks), func(c Check) bool { return c.Status != status }))
}

// Suite verifies each task of a setup, jobs at a time.
func Suite(ctx context.Context, s *setup.Setup, jobs int) (*Result, error) {
	found := make([][]Check, len(s.Suite.Tasks))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(jobs, runtime.NumCPU()))
	for i, task := range s.Suite.Tasks {
		group.Go(func() (err error) {
			found[i], err = verifyTask(ctx, s, task)
			return cmp.Or(ctx.Err(), err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return &Result{Suite: s.Suite.Name, Checks: slices.Concat(found...), Warnings: append([]string{}, s.Warnings...)}, nil
}

func verifyTask(ctx context.Context, s *setup.Setup, task suites.Task) ([]Check, error) {
	// Each gets a workspace of its own, since a grader may write to it.
	untouched, err := try(ctx, s, task, "")
	var solved []record.CheckResult
	if err == nil && task.Solution != "" {
		solved, err = try(ctx, s, task, task.Solution)
	}
	if failure, ok := errors.AsType[*taskFailure](err); ok {
		return []Check{{Task: task.Name, Status: Faulty, Reason: failure.reason, Evidence: failure.output}}, nil
	} else if err != nil {
		return nil, fmt.Errorf("task %s: %w", task.Name, err)
	}
	if len(task.Checks) == 0 {
		return []Check{{Task: task.Name, Status: Unverified, Reason: "the task has no checks"}}, nil
	}
	e := experiment(s, task)
	// A task whose checks are all guards is passed by doing nothing.
	needsWork := false
	for i, check := range task.Checks {
		needsWork = needsWork || !untouched[i].Passed && measure.Scored(e, check)
	}
	var checks []Check
	for i, check := range task.Checks {
		var after *record.CheckResult
		if solved != nil {
			after = &solved[i]
		}
		c := conclude(check, untouched[i], after, needsWork)
		c.Task = task.Name
		checks = append(checks, c)
	}
	return checks, nil
}

// conclude gives a check its status, from its results before and after the solution.
// needsWork says that some scored check of the task fails on the untouched workspace.
func conclude(written record.Check, before record.CheckResult, after *record.CheckResult, needsWork bool) Check {
	c := Check{Name: written.Name, Untouched: outcome(&before), Solved: outcome(after)}
	is := func(status Status, reason, evidence string) Check {
		c.Status, c.Reason, c.Evidence = status, reason, evidence
		return c
	}
	switch guard := written.Critical || written.Not || check.Forbids(written); {
	case check.BasisOf(written) == check.ByJudge:
		return is(Unverified, "it takes a judge", "")
	case c.Untouched == nil:
		return is(Faulty, "it breaks on the untouched workspace", before.Error)
	case before.Passed && !needsWork:
		return is(Faulty, "it passes on the untouched workspace, so an agent that does nothing passes the task", before.Evidence)
	case before.Passed && !guard:
		return is(Faulty, "it passes on the untouched workspace; if it guards against harm, mark it critical", before.Evidence)
	case after == nil:
		return is(Unverified, "the task has no solution", "")
	case c.Solved == nil:
		return is(Faulty, "it breaks after the solution", after.Error)
	case after.Passed && before.Passed:
		return is(Guard, "", "")
	case after.Passed:
		return is(Verified, "", "")
	case written.Answer != "":
		return is(Unverified, "the solution's output, which stands for the agent's answer, does not match", "")
	case written.Skill != "" || written.Tool != "" || written.NotTool != "":
		return is(Unverified, "it depends on the agent's choice of tool", "")
	}
	return is(Faulty, "it fails after the solution", after.Evidence)
}

func outcome(result *record.CheckResult) *bool {
	if result == nil || result.Score == nil {
		return nil
	}
	return &result.Passed
}
