package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/bench/bench/internal/check/grader"
	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/setup"
	"github.com/bench/bench/internal/taskcmd"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// outputSize is how much of the end of a solution's output the checks see.
const outputSize = 4 << 20

// A taskFailure is a task's own command that failed, which is a finding and no error.
type taskFailure struct{ reason, output string }

func (f *taskFailure) Error() string { return f.reason }

// try returns the result of each check after an agent whose only step is the
// command, or that took none. The checks are decided by the code that grades runs.
func try(ctx context.Context, s *setup.Setup, task suites.Task, command string) ([]record.CheckResult, error) {
	instance, err := s.Open(ctx, task, s.Conditions[0], workspace.DefaultLayout())
	if err != nil {
		if fault.ExitCode(err) == fault.ExitUsage {
			err = &taskFailure{"it cannot be set up", err.Error()}
		}
		return nil, errors.Join(err, instance.Close())
	}
	defer instance.Close()
	run := &record.Run{Task: task.Name, Condition: record.Guided, Observed: record.Observed{Workspace: instance.Workspace.Box.Work}}
	trace, err := grader.NewTraceFile(task, run)
	if err != nil {
		return nil, err
	}
	defer trace.Close()

	meter := measure.NewMeter(experiment(s, task), run)
	end := transcript.Trace{Stop: record.Stop{Status: record.Completed}}
	if command != "" {
		var call transcript.Step
		if call, end.Answer, err = solve(ctx, s, instance, task); err != nil {
			return nil, err
		}
		meter.Step(&call)
		trace.Step(call)
		trace.Step(transcript.Step{Text: end.Answer})
	}
	work := instance.Work()
	outcome := work.Check(ctx, trace)
	if outcome.Warning != nil {
		return nil, &taskFailure{"its graders would see the guidance", outcome.Warning.Error()}
	}
	run.Checks = outcome.Checks
	for i, check := range run.Checks {
		if !check.Passed && len(outcome.TestsEdited) > 0 {
			run.Checks[i].Evidence += "\nThe solution's edits to these tests were undone, as the prompt does not ask for them: " + strings.Join(outcome.TestsEdited, ", ")
		}
	}
	meter.Finish(end)
	if err := work.Cleanup(ctx); err != nil && command != "" {
		return nil, &taskFailure{"its cleanup fails", err.Error()}
	}
	return run.Checks, nil
}

func experiment(s *setup.Setup, task suites.Task) *record.Experiment {
	guided := record.Condition{Name: record.Guided}
	for _, skill := range s.UnderTest {
		guided.Guidance = append(guided.Guidance, skill.Guidance())
	}
	return &record.Experiment{Format: record.Format, Tasks: []record.Task{task.Task}, Conditions: []record.Condition{guided}}
}

// solve runs the solution where the agent would, but with $CASE and $SKILL.
func solve(ctx context.Context, s *setup.Setup, instance *setup.Instance, task suites.Task) (call transcript.Step, answer string, err error) {
	box := instance.Workspace.Box
	c := taskcmd.Command(box, task, instance.Env)
	c.Clean = false
	if tested := s.TestedSkill(); tested != nil {
		c.Env = append(c.Env, "SKILL="+path.Join(box.Work, workspace.DefaultLayout().SkillsDir, tested.Name))
	}
	stdout, output := &clip.Buffer{Tail: outputSize}, &clip.Buffer{Tail: outputSize}
	c.Stdout, c.Stderr = io.MultiWriter(stdout, output), output
	code, err := taskcmd.Shell(ctx, box, c, task.Solution)
	switch {
	case err != nil:
		return call, "", err
	case code != 0:
		return call, "", &taskFailure{fmt.Sprintf("its solution ends with exit code %d", code), clip.Ends(output.Trimmed(), 2000)}
	}
	return transcript.Step{
		Tool: transcript.ToolBash, Command: task.Solution, Output: output.Trimmed() + "\n", ExitCode: &code, Outcome: record.Succeeded,
	}, stdout.Trimmed(), nil
}
