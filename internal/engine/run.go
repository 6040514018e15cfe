package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/attempt"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/schedule"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// Run makes the plan's runs, and saves each as it ends. If it stops early, it
// returns the runs so far along with an error that says how to resume. The
// recording is nil only if nothing was started.
func (p *Plan) Run(ctx context.Context) (*replay.Recording, error) {
	if err := p.Ready(); err != nil {
		return nil, err
	}
	p.claimDefaultDir()
	results, err := openResults(p.Dir, p.Experiment, p.earlier)
	if err != nil {
		return nil, err
	}
	result, stopped := p.scheduler.Run(ctx, newWorker(p, results))
	rec, err := closeResults(results, p.Experiment, result.Finished)
	switch {
	case stopped != nil:
		err = stopped // it is the likely cause of any later error
	case err == nil && result.Limit == "" && len(rec.Runs) > 0 && !slices.ContainsFunc(rec.Runs, (*record.Run).Counts):
		err = fault.Environment("no run finished: %s", schedule.DescribeStop(rec.Runs[0]))
	}
	if result.Limit != "" {
		p.cfg.Logf("Stopped at %s. To go on, give a higher one to: %s", result.Limit, p.resumeCommand())
	}
	return rec, p.WithRemedy(err)
}

func newScheduler(p *Plan) *schedule.Scheduler {
	cfg := schedule.Config{
		Experiment: p.Experiment, Earlier: earlierWork(p.earlier),
		Jobs: p.cfg.Jobs, Budget: p.cfg.Budget(),
		NextLook: analyze.NextLook, Decided: analyze.Settled,
		Drain: p.cfg.Drain, Log: p.cfg.Log,
	}
	for _, c := range p.cells {
		cfg.LoginHelp = append(cfg.LoginHelp, c.agent.Login)
	}
	return schedule.New(cfg)
}

func newWorker(p *Plan, results *resultdir.Writer) *attempt.Worker {
	w := &attempt.Worker{
		Experiment: p.Experiment, Setup: p.Setup, Results: results,
		Hooks: p.cfg.Hooks, Scrubber: p.scrubber, JudgeModel: p.judge,
		// A trigger experiment can tell without a judge whether a skill fires, and its
		// default judge is the model under test, which may be too weak for the job.
		JudgeOptional: p.Experiment.Kind == record.KindTrigger && p.cfg.Judge == "",
		KeepWorkspace: p.cfg.KeepWorkspace,
		Logf:          p.cfg.Logf,
	}
	for _, c := range p.cells {
		w.Agents = append(w.Agents, c.agent)
	}
	return w
}

// earlierWork sorts out what a resumed folder holds. rec is nil for a new experiment.
func earlierWork(rec *replay.Recording) (earlier schedule.Earlier) {
	if rec == nil {
		return earlier
	}
	earlier.Failed = rec.Attempts
	for _, run := range rec.Runs {
		// A recording also lists, among its runs, the last attempt at each run that
		// failed every time. Such a run has no run.json of its own.
		if disk.Exists(filepath.Join(rec.Dir, filepath.FromSlash(resultdir.RunPath(run.ID, resultdir.RunFile)))) {
			earlier.Finished = append(earlier.Finished, run)
		} else {
			earlier.GivenUp = append(earlier.GivenUp, run)
		}
	}
	return earlier
}

// openResults locks the results folder and writes the header. earlier is what the
// folder held when the plan was made, and is nil for a new experiment.
func openResults(dir string, e *record.Experiment, earlier *replay.Recording) (*resultdir.Writer, error) {
	w, err := resultdir.Lock(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot write the results: %w", err)
	}
	if err = checkUnchanged(w, earlier); err == nil {
		err = w.SaveExperiment(e)
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// checkUnchanged fails if another bench has written to the folder since the plan
// was made. There is time for that while a target is being built.
func checkUnchanged(w *resultdir.Writer, earlier *replay.Recording) error {
	taken, err := used(w.Dir)
	if err != nil || !taken {
		return err
	}
	if earlier == nil {
		return errTaken(w.Dir)
	}
	ids, err := w.List(resultdir.RunsDir)
	if err == nil && len(ids) != len(earlierWork(earlier).Finished) {
		return fmt.Errorf("another bench added runs to %s just now; try again", w.Dir)
	}
	return err
}

// closeResults lists the saved files in the header, so that replay can tell if one
// goes missing. It then unlocks the folder, and reads it back as replay would.
func closeResults(w *resultdir.Writer, e *record.Experiment, finished []*record.Run) (*replay.Recording, error) {
	e.Saved = nil
	for _, run := range finished {
		e.Saved = append(e.Saved, resultdir.RunPath(run.ID, resultdir.RunFile))
		if run.Judgement != nil {
			e.Saved = append(e.Saved, resultdir.RunPath(run.ID, resultdir.JudgementFile))
		}
	}
	slices.Sort(e.Saved)
	saveErr := errors.Join(w.SaveExperiment(e), w.Close())
	rec, err := load(w.Dir)
	return rec, errors.Join(saveErr, err)
}

// WithRemedy adds to an error the command that resumes the experiment.
func (p *Plan) WithRemedy(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, schedule.ErrBrokenCheck):
		return err // mending the check changes the suite, so there is nothing to resume
	case errors.Is(err, context.Canceled):
		err = interrupted{err}
	}
	return fmt.Errorf("%w\nFinished runs are kept. To go on: %s", err, p.resumeCommand())
}

// interrupted puts context.Canceled in the user's words.
type interrupted struct{ cause error }

func (interrupted) Error() string   { return "interrupted" }
func (i interrupted) Unwrap() error { return i.cause }

func (p *Plan) resumeCommand() string {
	if p.cfg.Within != "" {
		return "bench improve --resume " + shell.Quote(p.cfg.Within)
	}
	if p.cfg.Command == spec.Trigger {
		return "bench trigger --resume " + shell.Quote(p.Dir)
	}
	return "bench --resume " + shell.Quote(p.Dir)
}
