package grader

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/taskcmd"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// Work is a workspace in which an agent has ended.
type Work struct {
	Workspace *workspace.Workspace
	Task      suites.Task
	Env       []string // the variables that graders may see
	// Skill is what graders see as $SKILL. Its Host is empty if there is none.
	Skill sandbox.Mount
}

// An Outcome is what the checks on a workspace found.
type Outcome struct {
	Checks []record.CheckResult
	// These are as in record.Observed.
	TestsEdited, TestsRewritten []string
	// Warning says that git still had the guidance. The checks stand, since an
	// agent must not escape its score by ruining its repository.
	Warning error

	disputes []dispute
}

// Check takes the guidance out of the workspace, and decides the task's checks
// on what is left, in their order.
func (w Work) Check(ctx context.Context, trace *TraceFile) Outcome {
	checks := slices.DeleteFunc(slices.Clone(w.Task.Checks), func(c record.Check) bool { return check.BasisOf(c) != check.ByWorkspace })
	if len(checks) == 0 && len(w.Task.Cleanup) == 0 {
		return Outcome{}
	}
	var o Outcome
	notWithdrawn := w.Workspace.WithdrawGuidance()
	// Rewriting git's history is slow, and only a command can look into it.
	if len(w.Task.Cleanup) > 0 || slices.ContainsFunc(checks, func(c record.Check) bool { return c.Run != "" }) {
		if err := w.Workspace.WithdrawFromGit(); err != nil {
			o.Warning = fmt.Errorf("the guidance could not be taken out of git's history: %w", err)
		}
	}
	graded := gradedWorkspace{Workspace: w.Workspace}
	plans := w.planGraders(checks)
	graded.grade = func(command string) record.CheckResult {
		plan := plans[command]
		result := w.grade(ctx, trace, plan)
		o.TestsEdited = append(o.TestsEdited, reportedEdits(plan.edits, result.Passed)...)
		if w.Task.EditTests == nil {
			o.TestsRewritten = append(o.TestsRewritten, plan.allowed...)
		}
		return result
	}
	for _, c := range checks {
		result := evidence.Undecided("the guidance could not be taken out of the workspace: %v", notWithdrawn)
		if notWithdrawn == nil {
			result = check.Inspect(c, graded)
		}
		result.Name = c.Name
		o.Checks = append(o.Checks, result)
	}
	o.disputes = w.findDisputes(ctx, trace, checks, plans, o.Checks)
	o.TestsEdited = slices.Compact(slices.Sorted(slices.Values(o.TestsEdited)))
	o.TestsRewritten = slices.Compact(slices.Sorted(slices.Values(o.TestsRewritten)))
	return o
}

// A gradedWorkspace is a workspace as package check needs it.
type gradedWorkspace struct {
	*workspace.Workspace
	grade func(command string) record.CheckResult
}

func (g gradedWorkspace) Grade(command string) record.CheckResult { return g.grade(command) }

// grade runs a grader on the task's own tests. Work that calls a skill's script
// gets that script back, unless the grader searches the workspace and could find it.
func (w Work) grade(ctx context.Context, trace *TraceFile, plan graderPlan) (result record.CheckResult) {
	ws := w.Workspace
	g := grading{sources: plan.sources, work: ws.Box.Work}
	searches := slices.ContainsFunc(g.calls(), func(c *shell.Call) bool {
		return c.Is("rg|find|fd|git") || c.Is("grep") && c.Has("-r|-R|--recursive", "ef")
	})
	var restored []string
	if g.runsAgentsCode() && !searches {
		restored = plan.skillsCalled
	}
	if len(plan.edits) > 0 {
		// Python tells versions of a file apart by their size and the second in which they
		// were written, so it could take the cached original for the agent's test.
		w.Env = append(slices.Clip(w.Env), "PYTHONDONTWRITEBYTECODE=1")
	}
	var testsErr error
	err := ws.WithSkillScripts(restored, func() {
		testsErr = withOriginalTests(ws.Box.Files(), plan.edits, func() { result = w.runGrader(ctx, trace, plan.sources) })
	})
	if err := errors.Join(err, testsErr); err != nil {
		return evidence.Undecided("the task's own files could not be put back: %v", err)
	}
	if !result.Passed && len(restored) < len(plan.skillsCalled) {
		result.Evidence += "\nThe work refers to " + strings.Join(plan.skillsCalled, " and ") + ", which is taken out before grading."
	}
	if len(plan.allowed) > 0 {
		result.Evidence += "\nGraded with the agent's version of " + strings.Join(plan.allowed, ", ") + "."
	}
	return result
}

// A graderPlan is a grader's text, and the agent's edits to the tests that it runs.
type graderPlan struct {
	sources      []source
	edits        []testEdit
	allowed      []string // the tests that the agent rewrote as the task allows
	changedCode  bool     // the agent also changed a file that is no test
	skillsCalled []string // the folders of the skills to which the work refers
}

// planGraders returns the plan of each grader command. It looks at the workspace
// before any of them runs, since what a grader writes is no edit of the agent's.
func (w Work) planGraders(checks []record.Check) map[string]graderPlan {
	ws := w.Workspace
	changed, skillsCalled := sync.OnceValues(ws.Changed), sync.OnceValue(ws.SkillsCalled)
	plans := map[string]graderPlan{}
	for _, c := range checks {
		if c.Run == "" {
			continue
		}
		plan := graderPlan{sources: ownSources(c.Run, w.Task.Case), skillsCalled: skillsCalled()}
		if run := findTestRun(plan.sources, ws.Start(), ws.Box.Work); run.runner || len(run.files) > 0 {
			names, _ := changed() // if this fails, WithdrawGuidance has failed too, and no grader runs
			plan.edits, plan.allowed = findTestEdits(run, requestOf(w.Task), ws.Start(), ws.Box.Files(), names)
			plan.changedCode = changesCode(run, names, plan.edits)
			// A test script that runs as the task gave it is a part of the grader.
			for _, name := range slices.Sorted(maps.Keys(run.scripts)) {
				putBack := slices.ContainsFunc(plan.edits, func(e testEdit) bool { return e.name == name })
				if putBack || !slices.Contains(names, name) {
					plan.sources = append(plan.sources, run.scripts[name])
				}
			}
		}
		plans[c.Run] = plan
	}
	return plans
}

// command returns what graders and cleanup have in common.
func (w Work) command() sandbox.Command {
	c := taskcmd.Command(w.Workspace.Box, w.Task, w.Env)
	if w.Skill.Host != "" {
		c.Mounts, c.Env = append(c.Mounts, w.Skill), append(c.Env, "SKILL="+w.Workspace.Box.Inside(w.Skill))
	}
	return c
}
