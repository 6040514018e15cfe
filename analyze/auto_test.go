package analyze_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	. "github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/wording"
	"github.com/bench/bench/record"
)

func TestLooks(t *testing.T) {
	for _, c := range []struct {
		design record.Design
		agents int
		want   []int
	}{
		{record.Design{MaxBlocks: 100}, 1, []int{8, 10, 12, 14, 16, 18, 21, 24, 28, 32, 37, 43, 49, 56, 64, 74, 85, 100}},
		{record.Design{MaxBlocks: 31}, 2, []int{8, 10, 12, 14, 15}},
		{record.Design{MaxBlocks: 5}, 1, []int{5}},
		{record.Design{MaxBlocks: 15, Looks: []int{9}}, 1, []int{8, 9, 10, 12, 14, 15}},
	} {
		c.design.Auto = true
		e := &record.Experiment{Design: c.design, Agents: make([]record.Agent, c.agents)}
		var got []int
		for done := 0; NextLook(e, done) > done; done = NextLook(e, done) {
			got = append(got, NextLook(e, done))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: looks at %v, want %v", c.design, got, c.want)
		}
	}
}

func TestNoLookComesBeforeEveryTaskHasRun(t *testing.T) {
	s := newSample(20, 20, guidedHas(0.5, 1)).auto()
	if first, second := NextLook(s.e, 0), NextLook(s.e, 20); first != 20 || second != 21 {
		t.Errorf("the looks come after %d and %d blocks, want 20 and 21", first, second)
	}
	if Settled(s.e, s.runs[:2*12], s.e.Agents[0]) || !Settled(s.e, s.runs, s.e.Agents[0]) {
		t.Error("a clear saving should settle it after 20 blocks, and not after 12")
	}
}

func TestNoAdviceWithoutGrounds(t *testing.T) {
	allFail := func(run *record.Run, guided bool) { noisy(1, 1)(run, guided); run.Metrics[record.Score] = 0 }
	for name, s := range map[string]sample{"one pair": newSample(1, 1, guidedHas(0.9, 1)), "every run fails": newSample(2, 4, allFail)} {
		if c := s.comparison(); c.Verdict != Inconclusive || c.Settle != nil {
			t.Errorf("%s: %s", name, c.Sentence())
		}
	}
}

func TestSettled(t *testing.T) {
	resumed := newSample(4, 32, noisy(2, 1)).auto()
	resumed.e.Design.Looks, resumed.e.Design.MaxBlocks = []int{100}, 101
	waiting := newSample(4, 12, guidedHas(0.5, 1)).auto()
	waiting.e.Conditions = append(waiting.e.Conditions, record.Condition{Name: "other"})
	rising := noisy(2, 1)
	lacking := func(blocks, unknown int) sample {
		return newSample(4, blocks, func(run *record.Run, guided bool) {
			if guided && run.Block <= unknown {
				delete(run.Metrics, record.Tokens)
			}
		}).auto()
	}
	for name, c := range map[string]struct {
		sample
		want bool
	}{
		"a clear saving":             {newSample(4, 12, guidedHas(0.5, 1)).auto(), true},
		"the same, between looks":    {newSample(4, 13, guidedHas(0.5, 1)).auto(), false},
		"a condition has yet to run": {waiting, false},
		"too early to tell":          {newSample(4, 8, noisy(2, 0.8)).auto(), false},
		"nothing to find":            {newSample(4, 32, noisy(2, 1)).auto(), true},
		"the same, asked to go on":   {resumed, false},
		"two early runs lack tokens": {lacking(8, 2), false},
		"too many ever to outweigh":  {lacking(24, 20), true},
		"the same, but the score may be rising": {newSample(4, 32, func(run *record.Run, guided bool) {
			rising(run, guided)
			if !guided && run.Repeat%2 == 0 || guided && run.Repeat%4 == 0 {
				run.Metrics[record.Score] = 0
			}
		}).auto(), false},
		"a saving that may come from failing": {newSample(4, 12, func(run *record.Run, guided bool) {
			guidedHas(0.5, 1)(run, guided)
			if guided && run.Repeat == 1 || !guided && run.Repeat == 2 {
				run.Metrics[record.Score] = 0
			}
		}).auto(), false},
		"invalid": {newSample(4, 8, func(run *record.Run, _ bool) {
			run.Metrics[record.Tokens] = float64(1 + run.Block*len(run.Condition)%7)
			run.Findings = []record.Finding{{Kind: record.BaselineSawSkill}}
		}).auto(), true},
		"out of blocks": {newSample(4, 100, func(run *record.Run, _ bool) { run.Status = record.InfraError }).auto(), true},
	} {
		if got := Settled(c.e, c.runs, c.e.Agents[0]); got != c.want {
			t.Errorf("%s: settled is %v: %s", name, got, c.comparison().Sentence())
		}
	}
}

func TestGivingUpIsInconclusive(t *testing.T) {
	c := newSample(4, 32, noisy(2, 1)).auto().comparison()
	if c.Verdict != Inconclusive || c.Settle.MaxBlocks <= 100 {
		t.Errorf("%s %+v", c.Sentence(), c.Settle)
	}
}

func TestAdvisedRunsUsuallySettleIt(t *testing.T) {
	advised, settled := 0, 0
	for seed := range uint64(100) {
		first := newSample(4, 12, noisy(seed, 0.8)).comparison()
		if first.Settle == nil {
			continue
		}
		if first.Settle.More != (first.Settle.Runs-3)*4*2 {
			t.Fatalf("%+v does not add up", first.Settle)
		}
		s := newSample(4, 4*first.Settle.Runs, noisy(seed, 0.8))
		s.e.Design.Looks = []int{3}
		advised++
		if s.comparison().Verdict != Inconclusive {
			settled++
		}
	}
	if advised < 50 || settled*10 < advised*7 {
		t.Errorf("the advice settled %d of %d", settled, advised)
	}
}

func TestForecast(t *testing.T) {
	plan := func(tasks, runs int) *record.Experiment { return newSample(tasks, tasks*runs, guidedHas(1, 1)).e }
	// SciPy: nct.sf(t.isf(0.02, 53), 53, d / (0.25 * sqrt(2/30))) is 0.8 at this d.
	o := Forecast(plan(6, 5), nil)
	if want := -math.Expm1(-0.190715); o.Runs != 60 || math.Abs(*o.Detectable-want) > 0.001 || o.Measured || o.Tokens != nil {
		t.Errorf("got %+v, want %v detectable", o, want)
	}

	earlier := newSample(1, 10, func(run *record.Run, _ bool) { run.Metrics[record.CostUSD] = 0.25 }).runs
	if o := Forecast(plan(6, 5), earlier); !o.Measured || *o.Detectable > 0.1 || *o.CostUSD != 15 || o.Seconds != nil {
		t.Errorf("after quiet runs: %+v", o)
	}
	other := plan(6, 5)
	other.Agents[0].Model = "dearer"
	if o := Forecast(other, earlier); o.Measured || o.CostUSD != nil {
		t.Errorf("after another model's runs: %+v", o)
	}
	if o := Forecast(plan(1, 3), nil); !o.TooSmall || o.Detectable != nil || !strings.Contains(wording.Outlook(record.Design{}, o), "--runs 4") {
		t.Errorf("1 task, 3 runs: %+v", o)
	}
}

func TestTooSmallMeansNoVerdictIsPossible(t *testing.T) {
	for tasks := 1; tasks <= 8; tasks++ {
		for runs := 1; runs <= 5; runs++ {
			best, same := newSample(tasks, tasks*runs, guidedHas(0.01, 1)), newSample(tasks, tasks*runs, guidedHas(1, 1))
			tooSmall := Forecast(best.e, nil).TooSmall
			if tooSmall != (best.comparison().Verdict == Inconclusive) || tooSmall && same.comparison().Verdict != Inconclusive {
				t.Errorf("%d x %d: too small is %v, but: %s", tasks, runs, tooSmall, best.comparison().Sentence())
			}
		}
	}
}
