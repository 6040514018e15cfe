package schedule

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

func TestBudgetNeverSplitsABlock(t *testing.T) {
	for jobs := 1; jobs <= 5; jobs++ {
		for tokens := int64(50); tokens < 1000; tokens += 150 {
			cfg := newConfig(20, jobs)
			cfg.Experiment.Conditions = append(cfg.Experiment.Conditions, record.Condition{Name: "placebo"})
			cfg.Budget.Tokens = tokens
			_, result, err := simulate(t, cfg, (*try).succeed)
			name, sizes := fmt.Sprintf("%d jobs, %d tokens: ", jobs, tokens), blockSizes(result.Finished)
			same(t, name+"error", errorText(err), "")
			same(t, name+"limit", result.Limit, "--max-tokens")
			same(t, name+"blocks", sizes, slices.Repeat([]int{3}, len(sizes)))
			same(t, name+"budget used", int64(100*len(result.Finished)) >= tokens, true)
		}
	}
}

func TestResumeOverBudgetCompletesOnlyBlocksThatWereBegun(t *testing.T) {
	cfg := newConfig(5, 1)
	cfg.Budget.Tokens = 100
	cfg.Earlier.Finished = []*record.Run{earlierRun("plain", 1), earlierRun("guided", 3)}
	_, result, _ := simulate(t, cfg, (*try).succeed)
	same(t, "blocks", blockSizes(result.Finished), []int{2, 0, 2})
}

func TestWhatCountsAgainstTheBudget(t *testing.T) {
	for name, c := range map[string]struct {
		budget spend.Budget
		act    func(*try)
		judge  func(*record.Run) (spend.Amount, error)
		blocks int
	}{
		"runs": {budget: spend.Budget{Tokens: 600}, act: (*try).succeed, blocks: 3},
		"failed attempts": {budget: spend.Budget{Tokens: 600}, blocks: 2, act: func(t *try) {
			t.succeed()
			if t.n == 1 {
				t.fail(record.CauseNetwork, 0)
			}
		}},
		"the judge": {budget: spend.Budget{Tokens: 600}, act: (*try).succeed, blocks: 1, judge: func(*record.Run) (spend.Amount, error) {
			return spend.Amount{Tokens: new(400.0)}, nil
		}},
		"runs that report nothing, as the largest": {budget: spend.Budget{Tokens: 600}, blocks: 3, act: func(t *try) {
			t.Run.Status = record.Limit
			if t.order == 1 {
				t.succeed()
			}
		}},
		"tokens with no cost, at the others' price": {budget: spend.Budget{CostUSD: 6}, blocks: 3, act: func(t *try) {
			t.succeed()
			if t.order == 1 {
				t.Run.Metrics[record.CostUSD] = 1
			} else {
				t.Run.Status = record.Limit
			}
		}},
	} {
		synctest.Test(t, func(t *testing.T) {
			cfg, w := newConfig(9, 1), &fakeWorker{act: c.act, judge: c.judge}
			cfg.Budget = c.budget
			result, err := w.run(t.Context(), cfg)
			same(t, name+": error", errorText(err), "")
			same(t, name+": blocks", len(blockSizes(result.Finished)), c.blocks)
		})
	}
}

func TestBudgetCountsRunsUnderWay(t *testing.T) {
	cfg := newConfig(9, 4)
	cfg.Budget.Tokens = 1000
	_, result, _ := simulate(t, cfg, func(t *try) {
		t.monitor.Spent(spend.Amount{Tokens: new(1000.0)})
		t.succeed()
	})
	same(t, "blocks", blockSizes(result.Finished), []int{2})
}

func TestStopsIfTheBudgetCannotBeKept(t *testing.T) {
	for name, c := range map[string]struct {
		budget   spend.Budget
		status   record.Status
		cutoff   Cutoff
		finished int
		err      string
	}{
		"no tokens":    {spend.Budget{Tokens: 1}, record.Completed, NoCutoff, 1, "reported no tokens"},
		"no cost":      {spend.Budget{CostUSD: 1}, record.Completed, NoCutoff, 1, "reported no cost"},
		"cut short":    {spend.Budget{Tokens: 1}, record.Limit, NoCutoff, 4, "4 runs were cut short and reported no tokens"},
		"answer known": {spend.Budget{Tokens: 1}, record.Completed, AnswerKnown, 10, ""},
		"no budget":    {spend.Budget{}, record.Completed, NoCutoff, 10, ""},
	} {
		cfg := newConfig(5, 1)
		cfg.Budget = c.budget
		_, result, err := simulate(t, cfg, func(t *try) { t.Run.Status, t.Cutoff = c.status, c.cutoff })
		same(t, name+": finished", len(result.Finished), c.finished)
		if (err == nil) != (c.err == "") || !strings.Contains(errorText(err), c.err) {
			t.Errorf("%s: got the error %v, want %q", name, err, c.err)
		}
	}
}
