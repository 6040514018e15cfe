package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/setup"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
)

// The details of runs that bench itself ended.
const (
	interruptedDetail = "interrupted by the user"
	settledEarly      = "stopped as soon as the answer was known"
)

// An attempt is one try at a job.
type attempt struct {
	*execution
	job
	record   *record.Run
	prompt   string
	output   *output
	instance *setup.Instance
}

// attempt sets a job up, runs its agent and grades it. Whatever the agent or
// the task does is told by the run's status; an error is bench's own trouble.
func (x *execution) attempt(ctx context.Context, j job, n int, proven func()) (*record.Run, *resultdir.Draft, error) {
	run := &record.Run{
		ID: j.id, Experiment: x.Experiment.ID, Condition: j.condition.Name, Task: j.task.Name,
		Agent: j.cell.Name, Model: j.cell.Model, Repeat: j.repeat, Block: j.block, Attempt: n, Started: time.Now().UTC(),
	}
	a := &attempt{execution: x, job: j, record: run, prompt: j.task.Prompt}
	x.tally.start(j.id)
	defer func() { x.tally.stop(j.id, spendOfRun(run)) }()
	defer a.close()

	var err error
	if a.output, err = newOutput(); err != nil {
		return nil, nil, err
	}
	if err = a.setUp(ctx); err == nil {
		err = a.runAgent(ctx, proven)
	}
	if full := a.output.checkRoom(); full != nil {
		x.fail(full)
		err = full
	}
	switch {
	case err != nil && ctx.Err() != nil:
		run.Observed.Stop = &record.Stop{Status: record.Incomplete, Detail: interruptedDetail}
	case err != nil:
		run.Observed.Stop = &record.Stop{Status: record.InfraError, Cause: record.CauseSetup, Detail: err.Error()}
	}
	// The run is paid for: from here on an interruption does not discard it.
	draft, err := a.keep(context.WithoutCancel(ctx))
	if err != nil {
		return nil, nil, fault.Environment("cannot save %s: %w", j.id, err)
	}
	return run, draft, nil
}

func (a *attempt) setUp(ctx context.Context) (err error) {
	layout := workspace.Layout{
		InPrompt:  a.cfg.Guidance.InPrompt,
		SkillsDir: a.cell.agent.SkillsDir, RulesFile: a.cell.agent.RulesFile, RulesFallback: a.cell.agent.RulesFallback,
	}
	condition := *a.condition
	if choose := a.cfg.Hooks.Guidance; choose != nil {
		condition.Components = choose(*a.task, condition.Components, a.seed)
	}
	if a.instance, err = a.setup.Open(ctx, *a.task, condition, layout); err != nil {
		return err
	}
	a.prompt = paragraphs(a.instance.Workspace.Preamble, a.task.Prompt)
	return nil
}

func paragraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return strings.TrimRight(first, "\n") + "\n\n" + second
}

func (a *attempt) runAgent(ctx context.Context, proven func()) error {
	timeout := cmp.Or(a.task.Timeout, time.Duration(a.cfg.Design.Timeout*float64(time.Second)))
	a.tally.doing(a.id, "starting")
	agentCtx, watch := a.watch(ctx, timeout, proven)
	observed, err := a.cell.agent.Run(agentCtx, agent.Session{
		Box: a.instance.Workspace.Box, Prompt: a.prompt, System: paragraphs(a.task.System, a.instance.Services.System),
		Model: a.cell.Model, Env: a.instance.Env, MCP: a.instance.Services.Servers, Timeout: timeout, Seed: a.seed, Retrying: &watch.retrying,
		Stdout: a.output.stdout.File, Stderr: a.output.stderr.File,
	})
	watch.finish(ctx, &observed)
	observed.Workspace, observed.Version = a.instance.Workspace.Box.Work, a.cell.Version
	observed.Target = a.instance.Commit
	a.record.Observed = observed
	if errors.Is(err, agent.ErrLoginLost) {
		a.warnIf(err) // even if the experiment is already stopping for another reason
		a.fail(fault.Environment("%w; to log in again, %s", agent.ErrLoginLost, a.cell.agent.Login))
		return nil
	}
	return err
}

// keep writes the attempt's files with their secrets blanked, and works out its
// figures from those files, as replay will.
func (a *attempt) keep(ctx context.Context) (*resultdir.Draft, error) {
	a.tally.doing(a.id, "grading")
	run, scrub := a.record, a.scrubber()
	scrubObserved(&run.Observed, scrub)
	defer scrubQuotes(run, scrub)
	draft, err := a.store.NewDraft()
	if err != nil {
		return nil, err
	}
	for name, content := range map[string]func() io.Reader{
		resultdir.PromptFile:     func() io.Reader { return strings.NewReader(a.prompt) },
		resultdir.TranscriptFile: a.output.transcript,
		resultdir.StderrFile:     a.output.stderrEnd,
	} {
		if err := draft.Add(name, func(w io.Writer) error { return scrub.Copy(w, content()) }); err != nil {
			return nil, err
		}
	}
	trace, err := check.NewTraceFile(*a.task, run)
	if err != nil {
		return nil, err
	}
	defer trace.Close()
	if err := a.measureAndExplain(draft, scrub, trace.Step); err != nil || a.instance.Workspace == nil {
		return draft, err
	}
	if err := a.addChanges(draft, scrub); err != nil {
		return nil, err
	}
	withdraw := a.standBy(draft)
	if a.cfg.Output.KeepWorkspace && run.Status != record.InfraError {
		a.warnIf(a.keepWorkspace(scrub))
	}
	var outcome check.Outcome
	work := a.instance.Work()
	if run.Counts() {
		outcome = work.Check(ctx, trace)
		a.warnIf(outcome.Warning)
	}
	a.warnIf(work.Cleanup(ctx))
	a.warnIf(a.instance.Close()) // its services may hold a port that the untouched workspace needs
	passesUntouched := len(outcome.Checks) > 0 && allPassed(outcome.Checks) && a.untouched[a.task.Name]()
	withdraw()
	if len(outcome.Checks) > 0 {
		run.Checks, run.Observed.PassesUntouched = outcome.Checks, passesUntouched
		for _, name := range outcome.TestsEdited {
			run.Observed.TestsEdited = append(run.Observed.TestsEdited, scrub.String(name))
		}
		for _, name := range outcome.TestsRewritten {
			run.Observed.TestsRewritten = append(run.Observed.TestsRewritten, scrub.String(name))
		}
		err = a.measure(run, draft, nil)
	}
	return draft, err
}

func (a *attempt) measure(run *record.Run, draft *resultdir.Draft, each func(transcript.Step)) error {
	transcript, err := draft.File(resultdir.TranscriptFile)
	if err != nil {
		return err
	}
	defer transcript.Close()
	_, err = readrun.Measure(a.Experiment, run, transcript, each)
	return err
}

// measureAndExplain gives a status to a run whose output is no transcript.
func (a *attempt) measureAndExplain(draft *resultdir.Draft, scrub *secret.Scrubber, each func(transcript.Step)) error {
	err := a.measure(a.record, draft, each)
	stop := record.Stop{Status: record.InfraError, Cause: record.CauseCrash}
	switch {
	case errors.Is(err, transcript.ErrEmpty):
		stop.Detail = "the agent printed nothing"
	case errors.Is(err, transcript.ErrUnknownFormat):
		stop.Cause, stop.Detail = record.CauseSetup, "the agent's output is "+err.Error()
	default:
		return err
	}
	if said := lastLine(a.output.stderrEnd()); said != "" {
		stop.Detail += fmt.Sprintf("; on stderr it said: %.500s", scrub.String(said))
	}
	a.record.Observed.Stop = &stop
	return a.measure(a.record, draft, nil)
}

func (a *attempt) addChanges(draft *resultdir.Draft, scrub *secret.Scrubber) error {
	var diff strings.Builder
	changes, err := a.instance.Workspace.Changes(&diff)
	a.warnIf(err) // the figures are worth keeping without them
	for i := range changes {
		changes[i].Path = scrub.String(changes[i].Path)
	}
	a.record.Changes = changes
	return draft.Add(resultdir.ChangesFile, func(w io.Writer) error { return scrub.Copy(w, strings.NewReader(diff.String())) })
}

// scrubObserved cuts texts only after it has blanked them, lest half a secret remain.
func scrubObserved(o *record.Observed, scrub *secret.Scrubber) {
	if o.Stop != nil {
		o.Stop.Detail = scrub.String(o.Stop.Detail)
	}
	for i := range o.Unshown {
		for _, text := range []*string{&o.Unshown[i].Name, &o.Unshown[i].Command, &o.Unshown[i].Error} {
			*text = fmt.Sprintf("%.1000s", scrub.String(*text))
		}
	}
}

// scrubQuotes covers what graders printed, and text that the transcript holds in
// pieces and the parser has joined.
func scrubQuotes(run *record.Run, scrub *secret.Scrubber) {
	for i, c := range run.Checks {
		run.Checks[i].Evidence, run.Checks[i].Error = scrub.String(c.Evidence), scrub.String(c.Error)
	}
	for i, f := range run.Findings {
		run.Findings[i].Evidence = scrub.String(f.Evidence)
	}
}

func (a *attempt) warnIf(err error) {
	if err != nil {
		a.cfg.logf("%s: warning: %s", a.id, a.scrubber().String(err.Error()))
	}
}

func (a *attempt) close() {
	a.warnIf(a.instance.Close())
	if a.output != nil {
		a.output.close()
	}
}
