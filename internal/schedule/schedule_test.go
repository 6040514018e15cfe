package schedule

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

func TestFirstRunGoesAloneAndThenJobsBoundTheRest(t *testing.T) {
	w, result, err := simulate(t, newConfig(3, 3), (*try).succeed)
	same(t, "error", errorText(err), "")
	same(t, "starts", w.starts(), []float64{0, 1, 1, 60, 61, 61})
	same(t, "blocks", blockSizes(result.Finished), []int{2, 2, 2})
}

func TestBadLoginCostsOneRun(t *testing.T) {
	w, _, err := simulate(t, newConfig(5, 4), func(t *try) {
		time.Sleep(time.Second)
		t.fail(record.CauseLogin, 0)
	})
	same(t, "error", errorText(err), "fake is not logged in: oops\nrun 'fake login'")
	same(t, "attempts", len(w.tries), 1)
}

func TestSlowJudgeHoldsNoSlotButCannotFallFarBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &fakeWorker{act: (*try).succeed, judge: func(*record.Run) (spend.Amount, error) {
			time.Sleep(time.Hour)
			return spend.Amount{}, nil
		}}
		_, err := w.run(t.Context(), newConfig(2, 1))
		same(t, "error", errorText(err), "")
		same(t, "starts", w.starts(), []float64{0, 60, 3660, 3720})
	})
}

func TestRunIsSavedBeforeItsJudgeFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &fakeWorker{act: (*try).succeed, judge: func(*record.Run) (spend.Amount, error) {
			return spend.Amount{}, errors.New("no judge")
		}}
		result, err := w.run(t.Context(), newConfig(5, 2))
		same(t, "error", errorText(err), "no judge")
		same(t, "finished", len(result.Finished), len(w.tries))
	})
}

func TestDrainLetsRunningAgentsFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg, drain := newConfig(5, 2), make(chan struct{})
		cfg.Drain = drain
		time.AfterFunc(runTime/2, func() { close(drain) })
		w := &fakeWorker{act: (*try).succeed}
		result, err := w.run(t.Context(), cfg)
		same(t, "cancelled", errors.Is(err, context.Canceled), true)
		same(t, "attempts", len(w.tries), 2)
		same(t, "blocks", blockSizes(result.Finished), []int{2})
		same(t, "stops", cfg.Experiment.Design.Stops, nil)
	})
}

func TestCancelEndsRunningAgentsAndKeepsTheirAttempts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(runTime/2, cancel)
		w := &fakeWorker{act: (*try).succeed}
		result, err := w.run(ctx, newConfig(5, 2))
		same(t, "cancelled", errors.Is(err, context.Canceled), true)
		same(t, "time taken", time.Since(w.began), runTime/2)
		same(t, "finished", len(result.Finished), 0)
		same(t, "failed attempts", len(w.failed), 2)
	})
}

func TestWordsOfAnAgentDoNotMakeARunInterrupted(t *testing.T) {
	_, result, err := simulate(t, newConfig(1, 1), func(t *try) {
		t.succeed()
		t.Run.Detail = "interrupted by the user"
	})
	same(t, "error", errorText(err), "")
	same(t, "finished", len(result.Finished), 2)
}

func TestStopsAreCounted(t *testing.T) {
	failInBlock3 := func(t *try) {
		if t.job.Block == 3 {
			t.fail(record.CauseQuota, 0)
		} else {
			t.succeed()
		}
	}
	for name, c := range map[string]struct {
		tokens       int64
		act          func(*try)
		before, want []int
	}{
		"the planned end":      {act: (*try).succeed},
		"a budget":             {tokens: 300, act: (*try).succeed, want: []int{2}},
		"a fault":              {act: failInBlock3, before: []int{1}, want: []int{1, 2}},
		"the same place again": {act: failInBlock3, before: []int{2}, want: []int{2}},
		"before any result":    {act: func(t *try) { t.fail(record.CauseLogin, 0) }},
	} {
		cfg := newConfig(5, 1)
		cfg.Budget.Tokens, cfg.Experiment.Design.Stops = c.tokens, c.before
		_, _, _ = simulate(t, cfg, c.act)
		same(t, name, cfg.Experiment.Design.Stops, c.want)
	}
}

// autoConfig looks after every second block, and stops each agent at the look given for it.
func autoConfig(stopAt map[string]int, looks *[][]int) Config {
	cfg := newConfig(0, 8)
	cfg.Experiment.Design.Auto, cfg.Experiment.Design.MaxBlocks = true, 20
	cfg.NextLook = func(_ *record.Experiment, done int) int { return done + 2 }
	cfg.Decided = func(_ *record.Experiment, runs []*record.Run, agent record.Agent) bool {
		var own []*record.Run
		for _, run := range runs {
			if run.Agent == agent.Name {
				own = append(own, run)
			}
		}
		*looks = append(*looks, blockSizes(own))
		return len(blockSizes(own)) >= stopAt[agent.Name]
	}
	return cfg
}

func TestAutoLooksAtWholeBlocksAndStopsEachAgentApart(t *testing.T) {
	var looks [][]int
	cfg := autoConfig(map[string]int{"fake": 2, "other": 4}, &looks)
	cfg.Experiment.Agents = append(cfg.Experiment.Agents, record.Agent{Name: "other"})
	_, result, err := simulate(t, cfg, (*try).succeed)
	same(t, "error", errorText(err), "")
	same(t, "looks", looks, [][]int{{2, 2}, {2, 2}, {2, 2, 2, 2}})
	same(t, "blocks", blockSizes(result.Finished), []int{4, 4, 2, 2})
	same(t, "concluded", cfg.Experiment.Concluded, true)
}

func TestAutoEndsAtMaxBlocks(t *testing.T) {
	cfg := autoConfig(map[string]int{"fake": 99}, new([][]int))
	cfg.Experiment.Design.MaxBlocks = 3
	_, result, _ := simulate(t, cfg, (*try).succeed)
	same(t, "blocks", blockSizes(result.Finished), []int{2, 2, 2})
}

func TestAutoThatMeetsItsBudgetIsNotConcluded(t *testing.T) {
	cfg := autoConfig(map[string]int{"fake": 99}, new([][]int))
	cfg.Budget.Tokens = 300
	_, result, _ := simulate(t, cfg, (*try).succeed)
	same(t, "limit", result.Limit, "--max-tokens")
	same(t, "concluded", cfg.Experiment.Concluded, false)
}

func TestResumedAutoDoesNotRepeatALookThatItPassed(t *testing.T) {
	var looks [][]int
	cfg := autoConfig(map[string]int{"fake": 2}, &looks)
	cfg.Earlier.Finished = []*record.Run{
		earlierRun("plain", 1), earlierRun("guided", 1), earlierRun("plain", 2), earlierRun("guided", 2), earlierRun("plain", 3),
	}
	w, _, _ := simulate(t, cfg, (*try).succeed)
	same(t, "looks", looks, [][]int{{2, 2, 2, 2}})
	same(t, "new runs", blockSizes(w.saved), []int{0, 0, 1, 2})
}

func TestStatus(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg := newConfig(2, 1)
		cfg.Earlier.Finished = []*record.Run{earlierRun("plain", 1)}
		s := New(cfg)
		w := &fakeWorker{e: cfg.Experiment, act: func(t *try) {
			t.monitor.Doing("thinking")
			t.monitor.Spent(spend.Amount{Tokens: new(7.0)})
			t.succeed()
		}}
		got := make(chan Status, 1)
		time.AfterFunc(90*time.Second, func() { got <- s.Status() })
		began := time.Now()
		_, _ = s.Run(t.Context(), w)
		same(t, "status", <-got, Status{
			Done: 2, Total: 4, Spent: spend.Amount{Tokens: new(207.0)}, Left: 180 * time.Second,
			Running: []Activity{{Run: w.tries[1].job.ID, Started: began.Add(runTime), Doing: "thinking"}},
		})
	})
}
