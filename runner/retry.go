package runner

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/record"
)

// run takes a job from its first attempt to its saved result. It is called
// holding a slot, and calls proven once the agent is seen to work.
func (x *execution) run(ctx context.Context, j job, proven func()) error {
	release := sync.OnceFunc(func() { <-x.slots })
	defer release()
	for n := 1; ; n++ {
		if !x.sleep(x.health.pause()) {
			return nil
		}
		run, draft, err := x.attempt(ctx, j, n, proven)
		if err != nil {
			x.fail(err) // before the slot is free for another run
			return nil
		}
		if run.Status != record.InfraError && run.Detail != interruptedDetail {
			x.fail(x.checkMetered(run))
			x.fail(x.health.note(j, run))
			proven()
			release()
			runtime.Gosched() // the next run starts here and now, and saving waits for a processor
			return x.finish(ctx, j, run, draft)
		}
		wait, again := backOff(run.Stop, n)
		if !again {
			x.fail(x.health.note(j, run))
		}
		if err := x.store.saveAttempt(run, draft, !again); err != nil || ctx.Err() != nil {
			x.fail(err)
			return nil
		}
		if !again {
			x.cfg.logf("%s %s: %s", x.tally.count(), j.id, describeStop(run))
			return nil
		}
		if x.halted.Err() != nil {
			return nil
		}
		x.cfg.logf("%s: %s; trying again in %s", j.id, describeStop(run), wait)
		if run.Cause == record.CauseRateLimit || run.Cause == record.CauseQuota {
			x.health.holdAll(wait)
		} else if !x.sleep(wait) {
			return nil
		}
	}
}

// backOff says whether a fault may pass, and how long to wait after the nth attempt.
func backOff(stop record.Stop, n int) (wait time.Duration, again bool) {
	if stop.Status != record.InfraError || agent.WaitsTooLong(stop) {
		return 0, false
	}
	wait = max(time.Duration(stop.RetryAfter*float64(time.Second)), time.Second<<(2*(n-1)))
	switch stop.Cause {
	case record.CauseLogin:
		return 0, false
	case record.CauseQuota:
		return wait, stop.RetryAfter > 0 && n < 4
	case record.CauseRateLimit, record.CauseNetwork:
		return wait, n < 4
	}
	// These mostly come again, and may have cost a whole run.
	return wait, n < 2
}

// sleep reports whether the experiment is still going after d.
func (x *execution) sleep(d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-x.halted.Done():
		}
	}
	return x.halted.Err() == nil
}

// finish saves a run, and only then has it judged.
func (x *execution) finish(ctx context.Context, j job, run *record.Run, draft *resultdir.Draft) error {
	if err := x.store.saveRun(run, draft); err != nil {
		return err
	}
	err := x.judgeRun(ctx, run)
	x.cfg.logf("%s %s: %s", x.tally.count(), j.id, describeRun(run))
	return err
}

func describeRun(run *record.Run) string {
	parts := []string{describeStop(run)}
	for _, figure := range []struct {
		metric record.Metric
		format string
	}{{record.Score, "score %.2f"}, {record.Tokens, "%.0f tokens"}, {record.Seconds, "%.1f s"}} {
		if v, ok := run.Metrics[figure.metric]; ok {
			parts = append(parts, fmt.Sprintf(figure.format, v))
		}
	}
	return strings.Join(parts, ", ")
}

func describeStop(run *record.Run) string {
	text := string(run.Status)
	if run.Cause != "" {
		text += " (" + string(run.Cause) + ")"
	}
	if run.Detail != "" && !run.Counts() {
		text += ": " + run.Detail
	} else if run.Status == record.Incomplete {
		text += ": the agent's output ends without a final event"
	}
	return text
}
