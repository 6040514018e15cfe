// Package attempt makes one attempt at a run: it opens the task's environment,
// runs and watches the agent, grades the work, and writes the run's files.
//
// It decides nothing about what runs next; package schedule does. A run's figures
// are worked out from its stored transcript, after secrets are blanked and with the
// code that replay uses, so a recording always replays to the report that was
// first printed.
package attempt

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/check/judge"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/schedule"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/setup"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// A Worker makes the attempts of one experiment. It is a schedule.Worker.
type Worker struct {
	Experiment *record.Experiment
	// The tasks and conditions of Setup, and Agents, are in the same order as the experiment's.
	Setup   *setup.Setup
	Agents  []*agent.Agent
	Results *resultdir.Writer
	Hooks   Hooks

	// Scrubber returns a scrubber for the secrets known now. They can change during
	// a run, since an agent may refresh its login.
	Scrubber func() *secret.Scrubber

	// JudgeModel is nil if no task needs one.
	JudgeModel *judge.Judge
	// JudgeOptional lets the experiment go on however often the judge gives no
	// usable answer.
	JudgeOptional bool
	KeepWorkspace bool
	Logf          func(format string, args ...any)

	// unanswered counts the runs in a row on which the judge gave no usable answer.
	unanswered atomic.Int32
	// untouched maps a task's name to the func() []string behind passedUntouched.
	untouched sync.Map
}

// Hooks let a workflow build another kind of experiment on the usual one. Each is
// optional, and may be called from several goroutines at once.
type Hooks struct {
	// Guidance returns what one run is given, in place of its condition's own.
	Guidance func(own []conditions.Component, seed uint64) []conditions.Component
	// Until ends a run, as completed, at the first step for which it is true.
	Until func(record.Task, transcript.Step) bool
}

// An attempt is the state of one call of Worker.Try.
type attempt struct {
	worker  *Worker
	monitor *schedule.Monitor
	job     schedule.Job
	task    suites.Task

	instance *setup.Instance
	prompt   string
	output   *output
	run      *record.Run
	cutoff   schedule.Cutoff
	draft    *resultdir.Draft
	// judgeSteps and answer are kept from the parse, so that the judge needs no other.
	judgeSteps *judge.Steps
	answer     string
}

// Try implements schedule.Worker.
func (w *Worker) Try(ctx context.Context, job schedule.Job, n int, m *schedule.Monitor) (*schedule.Attempt, error) {
	output, err := newOutput()
	if err != nil {
		return nil, err
	}
	defer output.close()

	e, task := w.Experiment, w.Setup.Suite.Tasks[job.Task]
	run := &record.Run{
		ID: job.ID, Experiment: e.ID, Condition: e.Conditions[job.Condition].Name, Task: task.Name,
		Agent: e.Agents[job.Agent].Name, Model: e.Agents[job.Agent].Model,
		Repeat: job.Repeat, Block: job.Block, Attempt: n, Started: time.Now().UTC(),
	}
	a := &attempt{worker: w, monitor: m, job: job, task: task, prompt: task.Prompt, output: output, run: run}
	a.instance, err = w.open(ctx, task, job)
	defer func() { a.warnIf(a.instance.Close()) }()
	if err == nil {
		err = a.runAgent(ctx)
	}
	if full := output.checkRoom(); full != nil {
		m.Halt(full)
		err = full
	}
	switch {
	case err != nil && ctx.Err() != nil:
		a.markInterrupted()
	case err != nil:
		run.Observed.Stop = &record.Stop{Status: record.InfraError, Cause: record.CauseSetup, Detail: err.Error()}
	}
	// The run has been paid for, so from here on an interruption does not discard it.
	if err := a.recordAndGrade(context.WithoutCancel(ctx)); err != nil {
		return nil, fault.Environment("cannot save %s: %w", job.ID, err)
	}
	return &schedule.Attempt{
		Run: run, Cutoff: a.cutoff, SaveRun: a.saveRun, SaveFailed: a.saveFailed,
		Judge: func(ctx context.Context) (spend.Amount, error) { return w.judge(ctx, run, a.judgeSteps, a.answer) },
	}, nil
}

// open sets up a task for the job's condition, with the guidance where its agent looks for it.
func (w *Worker) open(ctx context.Context, task suites.Task, job schedule.Job) (*setup.Instance, error) {
	condition, agent := w.Setup.Conditions[job.Condition], w.Agents[job.Agent]
	if choose := w.Hooks.Guidance; choose != nil {
		condition.Components = choose(condition.Components, job.Seed)
	}
	layout := workspace.Layout{SkillsDir: agent.SkillsDir, RulesFile: agent.RulesFile, RulesFallback: agent.RulesFallback}
	return w.Setup.Open(ctx, task, condition, layout)
}

// runAgent runs the agent under a watcher, and keeps what both observed.
func (a *attempt) runAgent(ctx context.Context) error {
	e, cli, workspace := a.worker.Experiment, a.worker.Agents[a.job.Agent], a.instance.Workspace
	a.prompt = joinParagraphs(workspace.Preamble, a.task.Prompt)
	timeout := cmp.Or(a.task.Timeout, time.Duration(e.Design.Timeout*float64(time.Second)))

	a.monitor.Doing("starting")
	watch := &watcher{output: a.output, monitor: a.monitor, timeout: timeout, workspaceSize: workspace.Size}
	if until := a.worker.Hooks.Until; until != nil {
		watch.goal = newGoal(e, *a.run, func(s transcript.Step) bool { return until(a.task.Task, s) })
	}
	agentCtx := watch.start(ctx)
	observed, err := cli.Run(agentCtx, agent.Session{
		Box: workspace.Box, Prompt: a.prompt, System: joinParagraphs(a.task.System, a.instance.Services.System),
		Model: a.run.Model, Env: a.instance.Env, MCP: a.instance.Services.Servers, Timeout: timeout, Seed: a.job.Seed,
		Retrying: &watch.retrying, Trace: watch.finalTrace, Stdout: a.output.stdout.File, Stderr: a.output.stderr.File,
	})
	a.cutoff = watch.finish(ctx, &observed)

	observed.Workspace, observed.Version = workspace.Box.Work, e.Agents[a.job.Agent].Version
	observed.Target = a.instance.Commit
	a.run.Observed = observed
	if errors.Is(err, agent.ErrLoginLost) {
		// Halt keeps only the first error, and the user must hear of this one in any case.
		a.warnIf(err)
		a.monitor.Halt(fault.Environment("%w; to log in again, %s", agent.ErrLoginLost, cli.Login))
		return nil
	}
	return err
}

func (a *attempt) markInterrupted() {
	a.run.Observed.Stop, a.cutoff = interruptedStop(), schedule.Interrupted
}

func interruptedStop() *record.Stop {
	return &record.Stop{Status: record.Incomplete, Detail: "interrupted by the user"}
}

func joinParagraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return strings.TrimRight(first, "\n") + "\n\n" + second
}

func (a *attempt) warnIf(err error) {
	if err != nil {
		a.worker.Logf("%s: warning: %s", a.job.ID, a.worker.Scrubber().String(err.Error()))
	}
}
