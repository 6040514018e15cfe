package grader

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/shell"
)

// Exit code 0 does not always mean that the tests passed. The code under test may
// end the process before they run, and a pipe into tail has the exit code of tail.
// This file finds those cases.

// pythonExitHook is the file that makes an early exit fail a Python grader.
//
//go:embed sitecustomize.py
var pythonExitHook []byte

// nodeExitHook does the same for a grader that runs under Node.
//
//go:embed exithook.cjs
var nodeExitHook []byte

// These say where the hooks are in $RESULTS.
const (
	pythonExitHookDir = ".python"
	nodeExitHookFile  = ".exithook.cjs"
)

// writeExitHooks puts the hooks in the folder that graders see as $RESULTS.
func writeExitHooks(results string) error {
	python := filepath.Join(results, pythonExitHookDir)
	return errors.Join(
		os.Mkdir(python, 0o755),
		os.WriteFile(filepath.Join(python, "sitecustomize.py"), pythonExitHook, 0o644),
		os.WriteFile(filepath.Join(results, nodeExitHookFile), nodeExitHook, 0o644),
	)
}

// A runnerSummary is what a test runner prints once its tests have run.
type runnerSummary struct{ command, summary *regexp.Regexp }

type exitPatterns struct {
	python, setsPythonPath, node, confinesNode, runsNoTests *regexp.Regexp
	summaries                                               []runnerSummary
}

var exitRegexps = sync.OnceValue(func() exitPatterns {
	runner := func(command, summary string) runnerSummary {
		return runnerSummary{regexp.MustCompile(`(?:^| )(?:` + command + `)(?: |$)`), regexp.MustCompile(summary)}
	}
	return exitPatterns{
		python:         regexp.MustCompile(`python|pytest|\.py\b`),
		setsPythonPath: regexp.MustCompile(`(^|[\s;&(])PYTHONPATH=`),
		node:           regexp.MustCompile(`\b(?:node|nodejs|np[mx]|pnpm|yarn|tsx|mocha|jest|vitest|ava)\b|\.[cm]?[jt]s\b`),
		confinesNode:   regexp.MustCompile(`--(?:experimental-)?permission\b`),
		runsNoTests:    regexp.MustCompile(` (?:-h|--help|--version|--co|--collect-only|--no-run|--list|--fixtures|no:terminal|-R|--reporter)\b`),
		summaries: []runnerSummary{
			runner(`unittest`, `Ran [1-9]\d* tests? in`),
			runner(`pytest|py\.test`, `\d+ (?:passed|skipped|xfailed|xpassed)|\[100%\]`),
			runner(`cargo test`, `test result: `),
			runner(`mocha`, `\d+ passing|"passes"|# pass|<testsuite`),
		},
	}
})

// script returns the grader's command as the shell gets it, with the checks for a hidden failure added.
func (g grading) script() string {
	command, re := g.sources[0].text, exitRegexps()
	for _, call := range g.sources[0].calls {
		if losesExitCode(call) && strings.Count(command, call.Text) == 1 && matchesAround(command, `(?:^|[;&|\n])\s*`, call.Text, `\s*\|[^|]`) {
			command = strings.Replace(command, call.Text, "{ "+call.Text+" || echo "+g.pipeFailure()+" >&2; }", 1)
		}
	}
	if re.python.MatchString(g.ownText()) {
		command = re.setsPythonPath.ReplaceAllString(command, "${0}$$BENCH_PYTHON:")
		command = `export BENCH_PYTHON="$RESULTS/` + pythonExitHookDir + `"; export PYTHONPATH="$BENCH_PYTHON${PYTHONPATH:+:$PYTHONPATH}"; ` + command
	}
	// Under its permission model, Node may not read the hook, and would refuse to start.
	if text := g.ownText(); re.node.MatchString(text) && !re.confinesNode.MatchString(text) {
		command = `export NODE_OPTIONS="--require \"$RESULTS/` + nodeExitHookFile + `\" $NODE_OPTIONS"; ` + command
	}
	return command
}

// pipeFailure is the line that script prints when a command fails inside a pipe.
// Many a /bin/sh has no pipefail option.
func (g grading) pipeFailure() string { return g.shell + ": a command in the pipe failed" }

// losesExitCode reports whether the grader's exit code comes from filters that
// only pass on what call prints, and that succeed whatever became of it.
func losesExitCode(call *shell.Call) bool {
	passesOn := func(c *shell.Call) bool {
		return c.Is("tail|tee|cat|sort|uniq|tr|cut") || c.Is("jq") && !c.Has("-e|--exit-status", "")
	}
	last := call
	for last.Into != nil && passesOn(last.Into) {
		last = last.Into
	}
	return last != call && last.Into == nil && last.ProvenBySuccess && !call.Heredoc && call.Text != ""
}

// falsePass returns why a grader that seems to have passed has not, or "".
func (g grading) falsePass(reported bool) string {
	if strings.Contains(g.stderr, g.pipeFailure()) {
		return "the pipe hides the exit code of a command that failed"
	}
	if reported {
		return ""
	}
	frame := errorRegexps().pythonFrame.FindStringSubmatch(g.stderr)
	if frame != nil && g.isOwn(frame[1]) && reportRegexps().uncaught.MatchString(g.stderr) && reportRegexps().reports.MatchString(g.ownText()) {
		return "the grader stopped before it gave its report"
	}
	if slices.ContainsFunc(g.sources[0].calls, g.lacksSummary) {
		return "the test runner ended without a summary, so its tests did not run"
	}
	return ""
}

// lacksSummary reports whether call is a test runner that must have run, whose
// output is in view, and which did not say how its tests went.
func (g grading) lacksSummary(call *shell.Call) bool {
	line, re := call.Program+" "+strings.Join(call.Args, " "), exitRegexps()
	redirected := strings.Contains(strings.ReplaceAll(g.sources[0].text, "2>&1", ""), ">")
	if !isTestRunner(call) || !call.ProvenBySuccess || call.Captured || call.Into != nil || redirected || re.runsNoTests.MatchString(line) {
		return false
	}
	i := slices.IndexFunc(re.summaries, func(s runnerSummary) bool { return s.command.MatchString(line) })
	return i >= 0 && !re.summaries[i].summary.MatchString(g.stdout+"\n"+g.stderr)
}
