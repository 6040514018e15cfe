package attempt

import (
	"context"
	"errors"
	"fmt"

	"github.com/bench/bench/internal/ask"
	"github.com/bench/bench/internal/check/judge"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// maxUnanswered is how many runs in a row the judge may fail to answer on. One
// such run may just be too much for it, but two suggest that it answers on none.
const maxUnanswered = 2

// Judge implements schedule.Worker.
func (w *Worker) Judge(ctx context.Context, run *record.Run) (spend.Amount, error) {
	return w.judge(ctx, run, nil, "")
}

// judge adds the judge's decisions to a saved run. See judge.StoredWork for steps and answer.
func (w *Worker) judge(ctx context.Context, run *record.Run, steps *judge.Steps, answer string) (spent spend.Amount, err error) {
	// On a full disk the answer could not be saved. A resume will ask for it.
	if w.JudgeModel == nil || !run.Counts() || w.Results.Full() {
		return spent, nil
	}
	work, err := judge.StoredWork(&replay.Recording{Dir: w.Results.Dir, Experiment: w.Experiment}, run, steps, answer)
	if err != nil {
		return spent, fmt.Errorf("cannot judge %s: %w", run.ID, err)
	}
	triedBefore := run.Judgement != nil
	judgement, failure := w.JudgeModel.Decide(ctx, w.Experiment, work)
	if judgement != nil {
		spent = spend.Of(judgement.Usage, judgement.CostUSD)
		judge.KeepEarlier(run.Judgement, judgement)
		if err := w.Results.SaveJudgement(judgement); err != nil {
			return spent, err
		}
		run.Judgement = judgement
		measure.Grade(w.Experiment, run)
	}
	switch {
	case failure == nil:
		if judgement != nil {
			w.unanswered.Store(0)
		}
	case errors.Is(failure, ask.ErrUnanswered) && w.toleratesNoAnswer(triedBefore):
		w.Logf("%s: warning: it is not judged: %v", run.ID, failure)
	default:
		return spent, fmt.Errorf("cannot judge %s: %w", run.ID, failure)
	}
	return spent, nil
}

// toleratesNoAnswer counts a run on which the judge gave no usable answer, and
// reports whether the experiment goes on. Runs that the judge has failed on before
// are not counted: they are judged first on resume, and would stop it again.
func (w *Worker) toleratesNoAnswer(triedBefore bool) bool {
	return w.JudgeOptional || triedBefore || w.unanswered.Add(1) < maxUnanswered
}
