package schedule

import (
	"context"
	"sync"
	"time"

	"github.com/bench/bench/internal/backoff"
	"github.com/bench/bench/record"
)

// runJob takes a job from its first attempt to its saved and judged result. It
// is called with a slot held. Errors halt the experiment before the slot is
// freed, so that no other run starts in between.
func (s *Scheduler) runJob(ctx context.Context, job Job, agentWorks func()) {
	a := s.tryUntilResult(ctx, job, &Monitor{job.ID, s.progress, agentWorks, s.haltIf})
	if a != nil {
		s.haltIf(checkBudgetIsKept(s.cfg.Budget, a, s.progress.spent()))
		s.haltIf(s.failures.note(job, a))
	}
	// An attempt can see ctx end a moment before s.running, which is derived from it, does.
	s.haltIf(context.Cause(ctx))
	agentWorks()
	s.freeSlot()
	if a == nil {
		return
	}
	// The run is saved first, so that a judge that fails cannot lose it.
	if err := a.SaveRun(); err != nil {
		s.halt(err)
		return
	}
	s.history.addFinished(a.Run)
	spent, err := a.Judge(ctx)
	s.progress.addSpent(spent)
	s.haltIf(err)
	s.logDone(job, describeRun(a.Run))
}

// tryUntilResult returns the first attempt that can stand as the job's result,
// and saves those before it as failed. It returns nil if the job is given up or
// the experiment halts.
func (s *Scheduler) tryUntilResult(ctx context.Context, job Job, m *Monitor) *Attempt {
	for n := 1; s.waitOutPause(); n++ {
		a, err := s.try(ctx, job, n, m)
		if err != nil {
			s.halt(err)
			return nil
		}
		run := a.Run
		if run.Status != record.InfraError && a.Cutoff != Interrupted {
			return a
		}
		wait, again := nextTry(run.Stop, n)
		if !again {
			s.haltIf(s.failures.note(job, a))
		}
		if err := a.SaveFailed(); err != nil {
			s.halt(err)
			return nil
		}
		s.history.addFailed(run, !again)
		switch {
		case ctx.Err() != nil:
			return nil
		case !again:
			s.logDone(job, DescribeStop(run))
			return nil
		case s.halted():
			return nil
		}
		s.logf("%s: %s; trying again in %s", job.ID, DescribeStop(run), wait)
		if run.Cause == record.CauseRateLimit || run.Cause == record.CauseQuota {
			s.pause.extend(wait) // any other run would meet the same limit
		} else {
			_ = backoff.Sleep(s.running, wait) // the loop checks for a halt
		}
	}
	return nil
}

// try makes one attempt, and counts what it used.
func (s *Scheduler) try(ctx context.Context, job Job, n int, m *Monitor) (*Attempt, error) {
	s.progress.begin(job.ID)
	a, err := s.worker.Try(ctx, job, n, m)
	if err != nil {
		s.progress.abandon(job.ID)
		return nil, err
	}
	s.progress.end(job.ID, a.Run)
	return a, nil
}

func (s *Scheduler) logDone(job Job, description string) {
	done, total := s.progress.countDone()
	s.logf("[%d/%d] %s: %s", done, total, job.ID, description)
}

// Retryable reports whether a run that ended with stop is worth a second attempt.
func Retryable(stop record.Stop) bool {
	_, again := nextTry(stop, 1)
	return again
}

// nextTry says whether to try again after the nth attempt ended with stop, and
// how long to wait first: 1, 4 and then 16 seconds, or longer if the provider asks.
func nextTry(stop record.Stop, n int) (wait time.Duration, again bool) {
	policy := backoff.Policy{Tries: 4, First: time.Second, Growth: 4}
	switch {
	case stop.Status != record.InfraError, stop.Cause == record.CauseLogin, backoff.TooLong(stop):
		return 0, false
	case stop.Cause == record.CauseQuota && stop.RetryAfter <= 0:
		return 0, false // the provider does not say that the quota will be renewed
	case stop.Cause != record.CauseQuota && stop.Cause != record.CauseRateLimit && stop.Cause != record.CauseNetwork:
		// A crash, a refused tool or a failed setup usually happens again, and each
		// attempt may cost as much as a whole run.
		policy.Tries = 2
	}
	return policy.After(n, time.Duration(stop.RetryAfter*float64(time.Second)))
}

// A pause is a time during which the provider has asked for no requests.
type pause struct {
	mu    sync.Mutex
	until time.Time
}

// extend makes the pause last at least d from now.
func (p *pause) extend(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(d); until.After(p.until) {
		p.until = until
	}
}

func (p *pause) left() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Until(p.until)
}

// waitOutPause returns true when an attempt may start, and false if the
// experiment halts first. Another run may extend the pause during the wait.
func (s *Scheduler) waitOutPause() bool {
	for !s.halted() {
		left := s.pause.left()
		if left <= 0 {
			return true
		}
		_ = backoff.Sleep(s.running, left) // the loop checks for a halt
	}
	return false
}
