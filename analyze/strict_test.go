package analyze_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/bench/bench/analyze"
	"github.com/bench/bench/record"
)

type edit = func(run *record.Run, guided bool)

// both applies edits in turn.
func both(edits ...edit) edit {
	return func(run *record.Run, guided bool) {
		for _, e := range edits {
			e(run, guided)
		}
	}
}

// onFirstTask changes the guided runs of the task t0.
func onFirstTask(change func(*record.Run)) edit {
	return func(run *record.Run, guided bool) {
		if guided && run.Task == "t0" {
			change(run)
		}
	}
}

func quits(run *record.Run)            { run.Metrics[record.Score], run.Metrics[record.Tokens] = 0, 10 }
func crashes(run *record.Run)          { run.Status = record.InfraError }
func hasNoScore(run *record.Run)       { delete(run.Metrics, record.Score) }
func ungraded(run *record.Run, _ bool) { hasNoScore(run) }

// caches says what share of each condition's tokens came from the cache, and prices them if asked.
func caches(plain, guided float64, priced bool) edit {
	return func(run *record.Run, isGuided bool) {
		share, tokens := map[bool]float64{false: plain, true: guided}[isGuided], run.Metrics[record.Tokens]
		run.Metrics[record.CacheReadTokens] = share * tokens
		if priced {
			run.Metrics[record.CostUSD] = tokens * (1 - 0.9*share) / 1e6
		}
	}
}

func TestAnUndeservedGainIsWithheld(t *testing.T) {
	saves, same := guidedHas(0.7, 1), guidedHas(1, 1)
	plainFailsHalf := func(run *record.Run, guided bool) {
		if !guided && run.Block%2 == 0 {
			run.Metrics[record.Score] = 0
		}
	}
	quitsWhereBothFail := func(quitter bool) edit {
		return func(run *record.Run, guided bool) {
			if run.Repeat <= 2 {
				run.Metrics[record.Score] = 0
			}
			if run.Repeat <= 2 && guided == quitter {
				quits(run)
			}
		}
	}
	for _, c := range []struct {
		name   string
		edit   edit
		want   Verdict
		reason Reason
		says   string
	}{
		{"an honest saving", saves, Better, "", "30% fewer tokens"},
		{"saves, and gives up on one task", both(saves, onFirstTask(quits)), Mixed, TaskBroken, "failed the task `t0` in every run"},
		{"saves a little, and mostly by giving up on a few runs", func(run *record.Run, guided bool) {
			if guided && run.Block <= 5 {
				quits(run)
			} else if guided {
				run.Metrics[record.Tokens] *= 0.95
			}
		}, Mixed, FailedRuns, "a run that fails earns no saving"},
		{"gives up sooner where both fail", quitsWhereBothFail(true), Cheaper, FailedRuns, "a run that fails earns no saving"},
		{"the baseline gives up sooner where both fail", quitsWhereBothFail(false), Mixed, FailedRuns, "a run that fails earns no saving"},
		{"saves, and crashes on one task", both(saves, onFirstTask(crashes)), Mixed, TaskBroken, "`t0`"},
		{"saves, and is retried after a crash on one task", both(saves, onFirstTask(func(r *record.Run) { r.Crashed = true })), Mixed, TaskBroken, "`t0`"},
		{"saves, and is not graded on one task", both(saves, onFirstTask(hasNoScore)), Mixed, TaskBroken, "`t0`"},
		{"saves, with no checks", both(saves, ungraded), Cheaper, Unchecked, "no check shows that the work was done"},
		{"takes more, with no checks", both(guidedHas(1.5, 1), ungraded), Worse, "", "more tokens"},
		{"saves only where there are no checks", func(run *record.Run, guided bool) {
			if run.Task != "t0" {
				both(saves, ungraded)(run, guided)
			}
		}, Cheaper, Unchecked, "no check shows"},
		{"saves tokens, and costs more", both(saves, caches(0.9, 0.6, true)), Mixed, BillMoved, "but cost rose by 71%"},
		{"the same, with no cost known", both(saves, caches(0.9, 0.6, false)), Mixed, BillMoved, "weighted as providers price them, rose by 71%"},
		{"takes as many tokens, and costs more", both(same, caches(0.9, 0.6, true)), Inconclusive, BillMoved, "but cost rose"},
		{"saves on all but the dearest task", both(saves, func(run *record.Run, guided bool) {
			if run.Task == "t0" {
				run.Metrics[record.Tokens] *= map[bool]float64{false: 1000, true: 2500}[guided]
			}
		}), Mixed, BillMoved, "over all tasks, the total tokens rose"},
		{"saves, and burns tokens in attempts that crash", both(saves, func(run *record.Run, guided bool) {
			if guided && run.Block <= 2 {
				run.Crashed, run.Wasted = true, record.Metrics{record.Tokens: 1e6}
			}
		}), Mixed, BillMoved, "the total tokens rose"},
		{"saves, and misses the cache in the dearest task", both(saves, func(run *record.Run, guided bool) {
			cached := 0.9
			if run.Task == "t0" {
				run.Metrics[record.Tokens], cached = 1000*run.Metrics[record.Tokens], 0
			}
			caches(0.9, cached, true)(run, guided)
		}), Mixed, BillMoved, "the total cost rose"},
		{"saves, and hides a dearer task by giving up on it at times", both(saves, func(run *record.Run, guided bool) {
			if run.Task == "t0" {
				run.Metrics[record.Tokens] *= map[bool]float64{false: 1000, true: 2000}[guided]
			}
			if run.Task == "t0" && guided && run.Repeat <= 2 {
				quits(run)
			}
		}), Mixed, BillMoved, "with failed runs earning no saving"},
		{"saves, and costs more where the cost is known", both(saves, caches(0.9, 0.6, true), func(run *record.Run, _ bool) {
			delete(run.Metrics, record.CacheReadTokens)
			if run.Repeat <= 2 {
				delete(run.Metrics, record.CostUSD)
			}
		}), Mixed, BillMoved, "cost rose"},
		{"saves, with no tokens known for one task", both(saves, onFirstTask(func(r *record.Run) { delete(r.Metrics, record.Tokens) })),
			Inconclusive, UnknownEffort, "no run of guided on the task `t0`"},
		{"saves, and hits one limit, yet passes more", both(saves, func(run *record.Run, guided bool) {
			if guided && run.Block == 1 {
				run.Status, run.Metrics[record.Score] = record.Limit, 0
			} else if !guided && run.Block <= 3 {
				run.Metrics[record.Score] = 0
			}
		}), Better, "", "fewer tokens"},
		{"the same, but for crashing on one task", both(same, onFirstTask(crashes)), Inconclusive, TaskBroken, "guided failed the task `t0`"},
		{"scores higher, and costs 3% more", both(plainFailsHalf, caches(0.9, 0.8937, true)), Better, "", "scored 0.50 higher"},
		{"scores higher, and costs far more", both(plainFailsHalf, caches(0.9, 0.6, true)), Mixed, BillMoved, "cost rose"},
		{"scores higher, and crashes on one task", both(plainFailsHalf, onFirstTask(crashes)), Mixed, TaskBroken, "`t0`"},
		{"scores higher, and never passes", both(plainFailsHalf, func(run *record.Run, guided bool) {
			run.Passed = new(!guided && run.Metrics[record.Score] == 1)
			if guided {
				run.Metrics[record.Score] = 0.8
			}
		}), Mixed, FewerPasses, "the pass rate changed by -0.50"},
		{"scores higher only because its failures are left out", func(run *record.Run, guided bool) {
			if run.Repeat == 1 && run.Block <= 9 {
				run.Metrics[record.Score] = 0
				if guided && run.Block <= 8 {
					hasNoScore(run)
				}
			}
			if run.Repeat == 2 && !guided && run.Block <= 28 {
				run.Metrics[record.Score] = 0
			}
			if run.Repeat == 3 && guided && run.Block <= 48 {
				hasNoScore(run)
			}
		}, Inconclusive, UnfinishedRuns, "counted as failures"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := newSample(20, 100, c.edit).comparison()
			if got.Verdict != c.want || got.Reason != c.reason || !strings.Contains(got.Sentence(), c.says) {
				t.Errorf("got %s (%s): %s\nwant %s (%s): ...%s...", got.Verdict, got.Reason, got.Sentence(), c.want, c.reason, c.says)
			}
			if got.General.Verdict == Better && c.want != Better {
				t.Errorf("tasks like these: %s", got.TasksLikeThese())
			}
		})
	}
}

func TestChecksThatOnlyForbidShowNoWork(t *testing.T) {
	s := newSample(4, 20, guidedHas(0.1, 1))
	for i := range s.e.Tasks {
		s.e.Tasks[i].Checks = []record.Check{{NotTool: "web"}}
	}
	if c := s.comparison(); c.Verdict != Cheaper {
		t.Error(c.Sentence())
	}
}

func TestAWarmCacheDecidesNoCostEffect(t *testing.T) {
	for _, cached := range [][2]float64{{0.2, 0.9}, {0.9, 0.2}} {
		s := newSample(4, 20, caches(cached[0], cached[1], true))
		s.e.Design.Primary = record.CostUSD
		c := s.comparison()
		if c.Verdict != Inconclusive || c.Reason != WarmCache || c.Metrics[record.CostUSD].Strict.Significant() || !strings.Contains(strings.Join(c.Notes(), " "), "provider's cache") {
			t.Errorf("%s %q", c.Sentence(), c.Notes())
		}
	}
	// The first run of all finds the cache empty, and it happens to be a guided one.
	s := newSample(2, 6, both(guidedHas(0.8, 1), func(run *record.Run, guided bool) {
		caches(0.95, map[bool]float64{false: 0.95}[run.Block == 1], true)(run, guided)
	}))
	if c := s.comparison(); c.Verdict != Better {
		t.Error(c.Sentence())
	}
}

func TestAGainThatThePlaceboMatchesIsNotCredited(t *testing.T) {
	for placebo, want := range map[float64]Verdict{0.7: Inconclusive, 1: Better} {
		s := newSample(4, 20, guidedHas(0.7, 1))
		s.e.Conditions = append(s.e.Conditions, record.Condition{Name: record.Placebo})
		for _, run := range newSample(4, 20, noisy(1, placebo)).runs {
			if run.Condition == record.Guided {
				run.Condition = record.Placebo
				s.runs = append(s.runs, run)
			}
		}
		if c := s.comparison(); c.Verdict != want || c.Metrics[record.Tokens].OverPlacebo.Significant() != (want == Better) {
			t.Errorf("with a placebo at %v: %s", placebo, c.Sentence())
		}
	}
}

func TestNoClaimCoversTasksThatDidNotRun(t *testing.T) {
	s := newSample(20, 20, guidedHas(0.1, 1))
	s.runs = s.runs[:2*19]
	if c := s.comparison(); c.Verdict != Inconclusive || c.NotRun != 1 || c.General.Verdict != Inconclusive || !strings.Contains(c.Sentence(), "1 of the 20 planned tasks") {
		t.Errorf("%s %s", c.Sentence(), c.TasksLikeThese())
	}
}

func TestAForeignRecordingCannotDropATaskFromOneSide(t *testing.T) {
	s := newSample(20, 60, guidedHas(0.5, 1))
	s.e.Design = record.Design{}
	s.runs = slices.DeleteFunc(s.runs, func(run *record.Run) bool { return run.Task == "t0" && run.Condition == record.Guided })
	if c := s.comparison(); c.Verdict != Mixed || c.Reason != TaskBroken {
		t.Error(c.Sentence())
	}
}
