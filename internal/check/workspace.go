package check

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/taskcmd"
	"github.com/bench/bench/internal/textfile"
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
}

// Check takes the guidance out of the workspace, and decides the task's checks
// on what is left, in their order.
func (w Work) Check(ctx context.Context, trace *TraceFile) Outcome {
	checks := slices.DeleteFunc(slices.Clone(w.Task.Checks), func(c record.Check) bool { return c.Basis() != record.ByWorkspace })
	if len(checks) == 0 && len(w.Task.Cleanup) == 0 {
		return Outcome{}
	}
	var o Outcome
	stuck := w.Workspace.WithdrawGuidance()
	// Only a command can see into git.
	if len(w.Task.Cleanup) > 0 || slices.ContainsFunc(checks, func(c record.Check) bool { return c.Run != "" }) {
		if err := w.Workspace.WithdrawFromGit(); err != nil {
			o.Warning = fmt.Errorf("the guidance could not be taken out of git's history: %w", err)
		}
	}
	tests := w.planTests(checks)
	for i, check := range checks {
		var result record.CheckResult
		switch {
		case stuck != nil:
			result = broken("the guidance could not be taken out of the workspace: %v", stuck)
		case check.Run != "":
			result = w.grade(ctx, trace, tests[i])
			if w.Task.EditTests == nil {
				o.TestsRewritten = append(o.TestsRewritten, tests[i].allowed...)
			}
			o.TestsEdited = append(o.TestsEdited, tampered(tests[i].edits, result.Passed)...)
		case check.Exists != "":
			result = negatedIf(check.Not, checkExists(w.Workspace, check.Exists))
		case check.Contains != nil:
			result = checkFile(w.Workspace, check.Contains.File, func(text string) record.CheckResult {
				return negatedIf(check.Not, contains(text, *check.Contains))
			})
		case check.JSON != nil:
			result = checkFile(w.Workspace, check.JSON.File, func(text string) record.CheckResult { return hasValue(text, *check.JSON) })
		}
		result.Name = check.Name
		result.Evidence = clip.Ends(result.Evidence, evidenceSize)
		o.Checks = append(o.Checks, result)
	}
	o.TestsEdited = slices.Compact(slices.Sorted(slices.Values(o.TestsEdited)))
	o.TestsRewritten = slices.Compact(slices.Sorted(slices.Values(o.TestsRewritten)))
	return o
}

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
	var testsErr error
	err := ws.WithSkillScripts(restored, func() {
		testsErr = withOriginalTests(ws.Box.Files(), plan.edits, func() { result = w.runGrader(ctx, trace, plan.sources) })
	})
	if err = errors.Join(err, testsErr); err != nil {
		return broken("the task's own files could not be put back: %v", err)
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
	skillsCalled []string // the folders of the skills to which the work refers
}

// planTests looks before any grader runs, since what one writes is no edit of the agent's.
func (w Work) planTests(checks []record.Check) []graderPlan {
	ws := w.Workspace
	changed := sync.OnceValues(ws.Changed)
	skillsCalled := sync.OnceValue(ws.SkillsCalled)
	plans := make([]graderPlan, len(checks))
	for i, check := range checks {
		if check.Run == "" {
			continue
		}
		plans[i].sources = ownSources(check.Run, w.Task.Case)
		plans[i].skillsCalled = skillsCalled()
		if run := findTestRun(plans[i].sources, ws.Start(), ws.Box.Work); run.runner || len(run.files) > 0 {
			names, _ := changed() // it fails only where WithdrawGuidance has
			plans[i].edits, plans[i].allowed = findTestEdits(run, requestOf(w.Task), ws.Start(), ws.Box.Files(), names)
			// A test script that runs as the task gave it is a part of the grader.
			for _, name := range slices.Sorted(maps.Keys(run.scripts)) {
				putBack := slices.ContainsFunc(plans[i].edits, func(e testEdit) bool { return e.name == name })
				if putBack || !slices.Contains(names, name) {
					plans[i].sources = append(plans[i].sources, run.scripts[name])
				}
			}
		}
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

func decided(passed bool, format string, args ...any) record.CheckResult {
	return record.Decided("", passed, fmt.Sprintf(format, args...))
}

func broken(format string, args ...any) record.CheckResult {
	return record.CheckResult{Error: clip.Ends(fmt.Sprintf(format, args...), evidenceSize)}
}

func negatedIf(not bool, result record.CheckResult) record.CheckResult {
	if !not || result.Score == nil {
		return result
	}
	return record.Decided("", !result.Passed, result.Evidence)
}

func checkExists(ws *workspace.Workspace, name string) record.CheckResult {
	if ws.Exists(name) {
		return decided(true, "%s exists", name)
	}
	return decided(false, "%s does not exist", name)
}

// checkFile fails a file that cannot be read: it is the agent that made it too
// large, a folder, or a link to somewhere else.
func checkFile(ws *workspace.Workspace, name string, check func(text string) record.CheckResult) record.CheckResult {
	data, err := ws.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return decided(false, "%s does not exist", name)
	}
	if err == nil {
		data, err = io.ReadAll(textfile.NewReader(bytes.NewReader(data)))
	}
	if err != nil {
		return decided(false, "%s cannot be read: %v", name, err)
	}
	return check(strings.ReplaceAll(string(data), "\r\n", "\n"))
}

func contains(text string, want record.Contains) record.CheckResult {
	if !strings.Contains(text, want.Text) {
		return decided(false, "%s lacks %q; it holds %q", want.File, want.Text, clip.Ends(text, 200))
	}
	if want.Match == "" {
		return decided(true, "%s holds %q", want.File, want.Text)
	}
	pattern, err := regexp.Compile("(?m)" + want.Match)
	if err != nil {
		return broken("%v", err)
	}
	at := pattern.FindStringIndex(text)
	if at == nil {
		return decided(false, "%s does not match %s; it holds %q", want.File, want.Match, clip.Ends(text, 200))
	}
	return decided(true, "%s holds %q", want.File, clip.Ends(text[at[0]:at[1]], 200))
}
