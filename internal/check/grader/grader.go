package grader

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/taskcmd"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

const (
	graderTime = 2 * time.Minute
	// graderOutput is how much of each stream is read.
	graderOutput = 8 << 20
	// graderShell replaces the random name of the grader's shell in stored evidence.
	graderShell = "grader"
)

// A grading is a grader command that has ended.
type grading struct {
	sources       []source // the first is the command
	task          suites.Task
	start         layers.Stack // the workspace before the agent
	work, caseDir string       // as the command saw them
	// shell is the $0 with which the grader's shell starts its error messages. It is
	// random, so that the agent's code cannot print a line that passes for one.
	shell string
	// probe runs a shell script in the grader's environment, and returns its output.
	probe          func(script string, args ...string) string
	code           int
	stdout, stderr string
}

func (w Work) runGrader(ctx context.Context, trace *TraceFile, sources []source) record.CheckResult {
	results, err := trace.mount()
	if err != nil {
		return evidence.Undecided("the trace could not be written: %v", err)
	}
	box, command := w.Workspace.Box, sources[0].text
	c := w.command()
	c.Mounts = append(c.Mounts, results)
	c.Env = append(c.Env, "RESULTS="+box.Inside(results))
	g := grading{
		sources: sources, task: w.Task, start: w.Workspace.Start(),
		work: box.Work, caseDir: taskcmd.Case(box, w.Task), shell: graderShell + "-" + rand.Text(),
	}
	g.probe = func(script string, args ...string) string {
		var out strings.Builder
		probe := c
		probe.Args, probe.Stdout, probe.Stderr = slices.Concat([]string{"/bin/sh", "-c", script, "sh"}, args), &out, nil
		limited, cancel := context.WithTimeout(ctx, graderTime)
		defer cancel()
		_, _ = box.Run(limited, probe) // if the probe cannot run, it prints nothing and no tool counts as missing
		return out.String()
	}

	stdout, stderr := &clip.Buffer{Tail: graderOutput}, &clip.Buffer{Tail: graderOutput}
	// No login shell: a profile would reset PATH.
	c.Args = []string{"/bin/sh", "-c", g.script(), g.shell}
	printed := counter{Writer: stdout}
	c.Stdout, c.Stderr = &printed, stderr
	limited, cancel := context.WithTimeout(ctx, graderTime)
	defer cancel()
	g.code, err = box.Run(limited, c)
	g.stdout, g.stderr = stdout.Trimmed(), stderr.Trimmed()
	switch late := ctx.Err() == nil && limited.Err() != nil; {
	case late && g.runsAgentsCode():
		return evidence.Decided(false, "%s: still running after %s", firstLine(command), graderTime)
	case late:
		return evidence.Undecided("the grader gave no result within %s; if it runs the agent's program, give that a timeout", graderTime)
	case err != nil:
		return evidence.Undecided("the grader did not run: %v", err)
	}
	result := g.result()
	if result.Passed && printed.bytes > graderOutput {
		return evidence.Undecided("the grader printed more than %d MiB, so its report may be lost", graderOutput>>20)
	}
	result.Evidence, result.Error = strings.ReplaceAll(result.Evidence, g.shell, graderShell), strings.ReplaceAll(result.Error, g.shell, graderShell)
	return result
}

// A counter counts the bytes that are written through it.
type counter struct {
	io.Writer
	bytes int
}

func (c *counter) Write(p []byte) (int, error) {
	c.bytes += len(p)
	return c.Writer.Write(p)
}

// result decides the check. It looks for a fault of the grader first, since a grader that
// carries on after a missing tool may still print a score, which means nothing.
func (g grading) result() record.CheckResult {
	if tool := g.missingTool(); tool != "" {
		return evidence.Undecided("the grader is broken: it calls %s, which is not installed", tool)
	}
	if line := g.ownFault(); line != "" {
		return evidence.Undecided("the grader is broken: %s", line)
	}
	output := strings.TrimSpace(g.stdout + "\n" + g.stderr)
	report := g.reported()
	result := evidence.Decided(g.code == 0, "%s", cmp.Or(output, fmt.Sprintf("%s: exit code %d", firstLine(g.sources[0].text), g.code)))
	if report != nil {
		result = *report
	}
	if why := g.falsePass(report != nil); result.Passed && why != "" {
		return evidence.Decided(false, "%s", strings.TrimSpace(why+"\n"+output))
	}
	return result
}

// ownText returns all the text of the grader: its command, its scripts and the task's
// variables.
func (g grading) ownText() string {
	var text strings.Builder
	for _, s := range g.sources {
		text.WriteString(s.text + "\n")
	}
	for _, value := range g.task.Env {
		text.WriteString(value + "\n")
	}
	return text.String()
}

func (g grading) calls() (calls []*shell.Call) {
	for _, s := range g.sources {
		calls = append(calls, s.calls...)
	}
	return calls
}
