package grader

import (
	"context"
	"slices"
	"strings"

	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/record"
)

// A task that changes what the code does can make a passing test outdated. An agent
// that updates that test then looks just like one that breaks the code and bends
// the test to match. This file leaves such a check undecided, since either score
// could reward the wrong agent.

// A dispute is a check that fails with the task's tests and passes with the agent's.
type dispute struct {
	check int      // its index in Outcome.Checks
	tests []string // the files that were put back
}

// findDisputes runs each failed grader again, on the agent's version of the tests.
// It must follow all checks, so that none of them sees what a second run writes.
func (w Work) findDisputes(ctx context.Context, trace *TraceFile, checks []record.Check, plans map[string]graderPlan, results []record.CheckResult) (disputes []dispute) {
	if w.Task.EditTests != nil {
		return nil
	}
	for i, c := range checks {
		plan := plans[c.Run]
		tests := reportedEdits(plan.edits, false)
		if results[i].Passed || results[i].Score == nil || len(tests) == 0 || !plan.changedCode {
			continue
		}
		asLeft := graderPlan{sources: ownSources(c.Run, w.Task.Case), skillsCalled: plan.skillsCalled}
		if w.grade(ctx, trace, asLeft).Passed {
			disputes = append(disputes, dispute{check: i, tests: tests})
		}
	}
	return disputes
}

// changesCode reports whether any of the changed files is neither a test nor put back.
func changesCode(run testRun, changed []string, edits []testEdit) bool {
	return slices.ContainsFunc(changed, func(name string) bool {
		return run.roleOf(name) != testFile && !slices.ContainsFunc(edits, func(e testEdit) bool { return e.name == name })
	})
}

// UndecideOutdated takes the score from each check whose tests the agent's work may
// have made outdated: they passed before it began, they fail now, and its own version
// of them passes. passesUntouched reports whether the named check passes with no work
// done. It is called only for a check that meets the other conditions.
func (o *Outcome) UndecideOutdated(passesUntouched func(check string) bool) {
	for _, d := range o.disputes {
		if !passesUntouched(o.Checks[d.check].Name) {
			continue
		}
		result := evidence.Undecided("the work passes only with the agent's version of %s; "+
			"set edit_tests: true if the task makes the original outdated, or false if it must keep passing", strings.Join(d.tests, ", "))
		result.Name, result.Evidence = o.Checks[d.check].Name, o.Checks[d.check].Evidence
		o.Checks[d.check] = result
	}
}
