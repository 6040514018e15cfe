package attempt

import (
	"context"
	"errors"
	"fmt"

	"github.com/bench/bench/internal/check/grader"
	"github.com/bench/bench/internal/check/judge"
	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// recordAndGrade writes the attempt's files to a draft, measures the run from
// them, and checks the workspace.
func (a *attempt) recordAndGrade(ctx context.Context) error {
	a.monitor.Doing("grading")
	scrub := a.worker.Scrubber()
	scrubObserved(&a.run.Observed, scrub)
	defer scrubEvidence(a.run, scrub)
	if err := a.writeDraft(scrub); err != nil {
		return err
	}
	trace, err := grader.NewTraceFile(a.task, a.run)
	if err != nil {
		return err
	}
	defer trace.Close()
	a.judgeSteps = judge.NewSteps(a.worker.Experiment, a.run)
	reading, err := a.measure(scrub, func(s transcript.Step) {
		trace.Step(s)
		a.judgeSteps.Add(s)
	})
	if err != nil || a.instance.Workspace == nil {
		return err
	}
	a.answer = reading.Trace.Answer

	removeCheckpoint := a.checkpoint(reading, scrub)
	outcome, passedUntouched := a.checkWorkspace(ctx, trace, scrub)
	removeCheckpoint()
	if len(outcome.Checks) == 0 {
		return nil
	}
	a.run.Checks, a.run.Observed.PassedUntouched = outcome.Checks, passedUntouched
	for _, name := range outcome.TestsEdited {
		a.run.Observed.TestsEdited = append(a.run.Observed.TestsEdited, scrub.String(name))
	}
	for _, name := range outcome.TestsRewritten {
		a.run.Observed.TestsRewritten = append(a.run.Observed.TestsRewritten, scrub.String(name))
	}
	reading.Remeasure(a.run)
	return nil
}

// checkWorkspace runs the task's checks and its cleanup, and closes the
// environment. It also finds out which of the checks that passed would have
// passed with no work done.
func (a *attempt) checkWorkspace(ctx context.Context, trace *grader.TraceFile, scrub *secret.Scrubber) (outcome grader.Outcome, passedUntouched []string) {
	work := a.instance.Work()
	// The copy comes first, because graders may change the workspace.
	if a.worker.KeepWorkspace && a.run.Status != record.InfraError {
		a.warnIf(keepWorkspace(work.Workspace, a.worker.Results.Dir, a.job.ID, scrub))
	}
	if a.run.Counts() {
		outcome = work.Check(ctx, trace)
		a.warnIf(outcome.Warning)
	}
	a.warnIf(work.Cleanup(ctx))
	// passedUntouched sets the task up again, and may need a port that this run's
	// services still hold.
	a.warnIf(a.instance.Close())
	outcome.UndecideOutdated(func(check string) bool { return a.worker.passesUntouched(ctx, a.task, check) })
	return outcome, a.worker.passedUntouched(ctx, a.task, outcome.Checks)
}

// measure parses the stored transcript, which happens only once in an attempt, and
// hands each step to each. If the agent's output is no transcript, it marks the run
// as an infrastructure error, and says what the agent printed last.
func (a *attempt) measure(scrub *secret.Scrubber, each func(transcript.Step)) (*readrun.Reading, error) {
	file, err := a.draft.File(resultdir.TranscriptFile)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reading, err := readrun.Read(a.worker.Experiment, a.run, file, each)
	stop := record.Stop{Status: record.InfraError, Cause: record.CauseCrash}
	switch {
	case errors.Is(err, transcript.ErrEmpty):
		stop.Detail = "the agent printed nothing"
	case errors.Is(err, transcript.ErrUnknownFormat):
		stop.Cause, stop.Detail = record.CauseSetup, "the agent's output is "+err.Error()
	default:
		return reading, err
	}
	if said := lastLine(a.output.stderrEnd()); said != "" {
		stop.Detail += fmt.Sprintf("; on stderr it said: %.500s", scrub.String(said))
	}
	a.run.Observed.Stop, a.run.Stop = &stop, stop
	return reading, nil
}
