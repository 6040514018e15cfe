package schedule

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bench/bench/record"
)

func TestBackOffByCause(t *testing.T) {
	const noCredit = "fake is out of quota or credit: oops"
	for _, c := range []struct {
		cause      record.Cause
		retryAfter float64
		starts     []float64
		err        string
	}{
		{cause: record.CauseNetwork, starts: []float64{0, 1, 5, 21}},
		{cause: record.CauseRateLimit, starts: []float64{0, 1, 5, 21}},
		{cause: record.CauseRateLimit, retryAfter: 10, starts: []float64{0, 10, 20, 36}},
		{cause: record.CauseRateLimit, retryAfter: 86400, starts: []float64{0}, err: noCredit},
		{cause: record.CauseQuota, starts: []float64{0}, err: noCredit},
		{cause: record.CauseQuota, retryAfter: 30, starts: []float64{0, 30, 60, 90}, err: noCredit},
		{cause: record.CauseCrash, starts: []float64{0, 1}},
		{cause: record.CauseDenied, starts: []float64{0, 1}},
		{cause: record.CauseSetup, starts: []float64{0, 1}, err: "task.plain-r1 could not start: oops"},
		{cause: record.CauseLogin, starts: []float64{0}, err: "fake is not logged in: oops\nrun 'fake login'"},
	} {
		t.Run(fmt.Sprint(c.cause, c.retryAfter), func(t *testing.T) {
			cfg := newConfig(1, 1)
			cfg.Experiment.Conditions = cfg.Experiment.Conditions[:1]
			w, _, err := simulate(t, cfg, func(t *try) { t.fail(c.cause, c.retryAfter) })
			same(t, "starts", w.starts(), c.starts)
			same(t, "error", errorText(err), c.err)
			same(t, "saved attempts", len(w.failed), len(c.starts))
		})
	}
}

func TestOnlyInfrastructureErrorsAreRetried(t *testing.T) {
	for _, status := range []record.Status{record.Completed, record.Limit, record.Incomplete} {
		w, result, _ := simulate(t, newConfig(1, 1), func(t *try) { t.Run.Status = status })
		same(t, string(status)+": attempts", len(w.tries), 2)
		same(t, string(status)+": finished", len(result.Finished), 2)
	}
}

func TestOnlyALimitOfTheProviderHoldsAllRuns(t *testing.T) {
	for cause, want := range map[record.Cause][]float64{
		record.CauseRateLimit: {0, 1, 101, 101, 161},
		record.CauseQuota:     {0, 1, 101, 101, 161},
		record.CauseNetwork:   {0, 1, 60, 101, 120},
	} {
		w, _, _ := simulate(t, newConfig(2, 2), func(t *try) {
			if t.order == 2 {
				t.fail(cause, 100)
			} else {
				t.succeed()
			}
		})
		same(t, string(cause), w.starts(), want)
	}
}

func TestPauseThatIsExtendedHoldsRunsThatAlreadyWait(t *testing.T) {
	w, _, _ := simulate(t, newConfig(1, 2), func(t *try) {
		switch t.order {
		case 1:
			t.succeed()
			t.fail(record.CauseRateLimit, 100)
		case 2:
			t.fail(record.CauseRateLimit, 100)
		default:
			t.succeed()
		}
	})
	same(t, "starts", w.starts(), []float64{0, 1, 160, 160})
}

func TestDrainEndsTheWaitForARetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg, drain := newConfig(1, 1), make(chan struct{})
		cfg.Drain = drain
		time.AfterFunc(5*time.Second, func() { close(drain) })
		w := &fakeWorker{act: func(t *try) { t.fail(record.CauseRateLimit, 100) }}
		_, err := w.run(t.Context(), cfg)
		same(t, "cancelled", errors.Is(err, context.Canceled), true)
		same(t, "time taken", time.Since(w.began), 5*time.Second)
		same(t, "attempts", len(w.tries), 1)
	})
}

func TestRetriedCrashIsStillMarked(t *testing.T) {
	cfg := newConfig(3, 2)
	crashedEarlier := earlierRun("plain", 3)
	crashedEarlier.Stop = record.Stop{Status: record.InfraError, Cause: record.CauseCrash}
	cfg.Earlier.Failed = []*record.Run{crashedEarlier}
	_, result, _ := simulate(t, cfg, func(t *try) {
		switch {
		case t.n == 1 && t.job.ID == "task.guided-r1":
			t.fail(record.CauseCrash, 0)
		case t.n == 1 && t.job.ID == "task.guided-r2":
			t.fail(record.CauseNetwork, 0)
		default:
			t.succeed()
		}
	})
	same(t, "finished", len(result.Finished), 6)
	same(t, "marked", idsWhere(result.Finished, func(r *record.Run) bool { return r.Crashed }), []string{"task.guided-r1", "task.plain-r3"})
}
