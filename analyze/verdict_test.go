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

func TestVerdicts(t *testing.T) {
	baselineScores := func(score float64, then func(*record.Run, bool)) func(*record.Run, bool) {
		return func(run *record.Run, guided bool) { run.Metrics[record.Score] = score; then(run, guided) }
	}
	savesBut := func(blocks int, change func(*record.Run)) func(*record.Run, bool) {
		return func(run *record.Run, guided bool) {
			guidedHas(0.5, 1)(run, guided)
			if guided && run.Block <= blocks {
				change(run)
			}
		}
	}
	fails := func(run *record.Run) { run.Metrics[record.Score] = 0 }
	without := func(metric record.Metric) func(*record.Run, bool) {
		return func(run *record.Run, _ bool) { delete(run.Metrics, metric) }
	}
	for _, c := range []struct {
		name          string
		tasks, blocks int
		edit          func(*record.Run, bool)
		want          Verdict
		says          string
	}{
		{"saving", 4, 20, guidedHas(0.5, 1), Better, "Better: on these 4 tasks, guided took 50% fewer tokens than plain (95% interval -"},
		{"cost", 4, 20, guidedHas(2, 1), Worse, "more tokens than plain"},
		{"higher score", 4, 12, baselineScores(0.75, guidedHas(1, 1)), Better, "scored 0.25 higher than plain"},
		{"lower score", 4, 20, guidedHas(1, 0), Worse, "scored 1.00 lower than plain"},
		{"one each way", 4, 20, guidedHas(0.5, 0), Mixed, "p<0.001) but took 50% fewer tokens"},
		{"saving with a score down by 0.05", 4, 20, savesBut(1, fails), Better, "fewer tokens"},
		{"saving with a score down by 0.1", 4, 20, savesBut(2, fails), Mixed, "but may have scored 0.10 lower"},
		{"saving with more limits", 4, 20, savesBut(1, func(r *record.Run) { r.Status = record.Limit }), Mixed, "1 of 20 for guided, 0 of 20 for plain"},
		{"saving where every run fails", 4, 20, baselineScores(0, guidedHas(0.5, 0)), Mixed, "but every run scored 0"},
		{"the same", 4, 20, guidedHas(1, 1), NoDifference, "No difference: on these 4 tasks, guided does about as well as plain"},
		{"the same, ungraded", 4, 20, without(record.Score), NoDifference, "about as well"},
		{"the same, few runs with no usage", 4, 12, without(record.Tokens), Inconclusive, "score 0.00"},
		{"the same, many runs with no usage", 4, 40, without(record.Tokens), NoDifference, "score 0.00"},
		{"noise", 4, 12, noisy(1, 1), Inconclusive, "more runs would settle it"},
		{"3 runs of 1 task, however far apart", 1, 3, guidedHas(0.01, 0), Inconclusive, "cannot yet be told from plain"},
		{"3 runs of 1 task, however alike", 1, 3, guidedHas(1, 1), Inconclusive, "cannot yet be told from plain"},
		{"1 run", 1, 1, guidedHas(0.5, 1), Inconclusive, "too few runs for an interval"},
		{"no figures", 1, 3, func(r *record.Run, _ bool) { clear(r.Metrics) }, Inconclusive, "no task in common with a score or tokens"},
		{"a fault", 4, 20, savesBut(1, func(r *record.Run) { r.Findings = []record.Finding{{Kind: record.OutsideWorkspace}} }),
			Invalid, "because the agent worked outside its workspace"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := newSample(c.tasks, c.blocks, c.edit).comparison()
			if got.Verdict != c.want || !strings.Contains(got.Sentence(), c.says) {
				t.Errorf("got %s: %s\nwant %s: ...%s...", got.Verdict, got.Sentence(), c.want, c.says)
			}
		})
	}
}

func TestRepeatsDoNotPassForTasks(t *testing.T) {
	for _, blocks := range []int{12, 400} {
		c := newSample(4, blocks, guidedHas(0.5, 1)).comparison()
		if c.Verdict != Better || c.Metrics[record.Tokens].N != blocks {
			t.Errorf("these tasks: %s with n = %d", c.Sentence(), c.Metrics[record.Tokens].N)
		}
		if g := c.General; g.Verdict != Inconclusive || g.Tasks != 4 || g.Effort != nil || !strings.Contains(c.TasksLikeThese().Rest, "at least 6 tasks") {
			t.Errorf("tasks like these: %+v", g)
		}
	}
	if g := newSample(6, 18, guidedHas(0.5, 1)).comparison().General; g.Verdict != Better {
		t.Errorf("6 tasks, all wins: %+v", g)
	}
}

func TestAGainOnOneTaskIsNoClaimAboutOthers(t *testing.T) {
	c := newSample(8, 160, func(run *record.Run, guided bool) {
		guidedHas(map[string]float64{"t0": 0.1, "t1": 1.25}[run.Task]+1e-9, 1)(run, guided && run.Task <= "t1")
	}).comparison()
	if c.Verdict != Better || c.General.Verdict != Inconclusive {
		t.Errorf("%s\n%s", c.Sentence(), c.TasksLikeThese())
	}
	for _, task := range c.Tasks {
		if task.Hurts != (task.Task == "t1") {
			t.Errorf("%s hurts: %v, with tokens %s", task.Task, task.Hurts, figures(task.Effort.Estimate))
		}
	}
}

func TestAMixedVerdictIsNotBetterForTasksLikeThese(t *testing.T) {
	c := newSample(12, 120, func(run *record.Run, guided bool) {
		guidedHas(0.5, 1)(run, guided)
		if guided && run.Task == "t0" {
			run.Metrics[record.Score] = 0
		}
	}).comparison()
	if c.Verdict != Mixed || c.General.Verdict != Mixed {
		t.Errorf("%s\n%s", c.Sentence(), c.TasksLikeThese())
	}
}

func TestTasksAreComparedWithThemselves(t *testing.T) {
	s := newSample(2, 40, guidedHas(1, 1))
	// guided has mostly run the cheap task, and plain the dear one.
	s.runs = slices.DeleteFunc(s.runs, func(r *record.Run) bool { return r.Repeat > 6 && (r.Task == "t1") == (r.Condition == record.Guided) })
	if d := s.comparison().Metrics[record.Tokens]; *d.Delta > -0.4 || math.Abs(*d.Effect) > 0.05 || d.Significant() {
		t.Errorf("the medians differ by %v, and the effect is %s", *d.Delta, figures(d.Estimate))
	}
}

func TestTheBaselineIsNotChosenByAlphabet(t *testing.T) {
	s := newSample(4, 20, guidedHas(0.5, 1))
	s.e.Conditions = []record.Condition{{Name: "without_skill"}, {Name: "with_skill"}}
	for _, run := range s.runs {
		run.Condition = map[string]string{record.Plain: "without_skill", record.Guided: "with_skill"}[run.Condition]
	}
	if c := s.comparison(); c.Verdict != Better || c.Baseline != "without_skill" {
		t.Error(c.Sentence())
	}
}

func TestOneConditionIsNotComparedWithZeros(t *testing.T) {
	for _, absent := range []string{record.Plain, record.Guided} {
		s := newSample(1, 1, guidedHas(1, 1))
		r := Analyze(s.e, slices.DeleteFunc(s.runs, func(r *record.Run) bool { return r.Condition == absent }))
		if len(r.Comparisons) != 0 || len(r.Summaries) != 1 || r.Summaries[0].Metrics[record.Tokens].N != 1 || !strings.HasPrefix(wording.Notes(s.e, r)[0], absent+" has no runs") {
			t.Errorf("without %s: %+v", absent, r)
		}
	}
	if r := Analyze(&record.Experiment{}, nil); len(r.Summaries)+len(r.Comparisons) != 0 {
		t.Errorf("no runs: %+v", r)
	}
}

func TestZerosInARatio(t *testing.T) {
	c := newSample(1, 6, func(run *record.Run, guided bool) {
		run.Metrics[record.Tokens] = map[bool]float64{true: 8}[guided]
	}).comparison()
	if d := c.Metrics[record.Tokens]; d.Delta != nil || c.Verdict != Worse || !strings.Contains(c.Notes()[0], "count as 4") {
		t.Errorf("delta %v: %s %q", d.Delta, c.Sentence(), c.Notes())
	}
}

func TestUnknownFiguresAreLeftOutAndSaid(t *testing.T) {
	c := newSample(4, 20, func(run *record.Run, guided bool) {
		if guided && run.Repeat == 1 && run.Task != "t0" {
			delete(run.Metrics, record.Tokens)
		}
	}).comparison()
	if d := c.Metrics[record.Tokens]; d.N != 17 || c.Verdict != NoDifference || !strings.Contains(c.Notes()[0], "Only 37 of the 40 runs have a value for tokens") {
		t.Errorf("n = %d: %s %q", d.N, c.Sentence(), c.Notes())
	}
}

func TestTheBudgetIsShared(t *testing.T) {
	p := func(change func(*record.Experiment)) (float64, string) {
		s := newSample(4, 20, noisy(1, 0.6))
		change(s.e)
		r := Analyze(s.e, s.runs)
		return *r.Comparisons[0].Metrics[record.Tokens].P, strings.Join(wording.Notes(s.e, r), " ")
	}
	alone, _ := p(func(*record.Experiment) {})
	for _, c := range []struct {
		factor float64
		note   string
		change func(*record.Experiment)
	}{
		{2, "The 2 comparisons", func(e *record.Experiment) { e.Conditions = append(e.Conditions, record.Condition{Name: "other"}) }},
		{3, "The 3 comparisons", func(e *record.Experiment) {
			e.Agents = append(e.Agents, record.Agent{Name: "b"}, record.Agent{Name: "c"})
		}},
		{8, "Runs were added after the result could be seen (1 time)", func(e *record.Experiment) { e.Design.Looks = []int{3} }},
		{24, "(2 times)", func(e *record.Experiment) { e.Design.Looks = []int{3, 4} }},
	} {
		if got, notes := p(c.change); math.Abs(got/alone-c.factor) > 1e-6 || !strings.Contains(notes, c.note) {
			t.Errorf("p grew %v times, want %v; notes %q lack %q", got/alone, c.factor, notes, c.note)
		}
	}
}

func TestEffortGetsTheBudgetThatTheScoreCannotUse(t *testing.T) {
	p := func(failures int) float64 {
		s := newSample(4, 20, noisy(1, 0.6))
		for _, run := range s.runs[:failures] {
			run.Metrics[record.Score] = 0
		}
		return *s.comparison().Metrics[record.Tokens].P
	}
	if few, many := p(3)/p(0), p(12)/p(0); math.Abs(few-1) > 1e-6 || math.Abs(many-2) > 1e-6 {
		t.Errorf("p grew %v times with 3 failures and %v times with 12, want 1 and 2", few, many)
	}
}

func TestAStopCountsAsALook(t *testing.T) {
	p := func(auto bool, blocks int, stops ...int) float64 {
		s := newSample(4, 24, noisy(1, 0.6))
		if auto {
			s = s.auto()
		}
		s.e.Design.Stops, s.runs = stops, s.runs[:2*blocks]
		return *s.comparison().Metrics[record.Tokens].P
	}
	// The report at the half may spend a quarter of the budget, which leaves three quarters.
	if got := p(false, 24, 12) / p(false, 24); math.Abs(got-4.0/3) > 1e-6 {
		t.Errorf("a stop at the half made p %v times as large, want 4/3", got)
	}
	if got := p(false, 18, 12) / p(false, 18); math.Abs(got-3) > 1e-6 {
		t.Errorf("at three quarters, a stop at the half made p %v times as large, want 3", got)
	}
	if p(false, 12, 12) != p(false, 12) || p(true, 24, 9, 11, 13) <= p(true, 24) {
		t.Error("only a stop that was resumed counts, and it counts under auto too")
	}
}

func TestDriftDoesNotWidenTheInterval(t *testing.T) {
	width := func(drift float64) float64 {
		rest := noisy(1, 0.7)
		d := newSample(4, 24, func(run *record.Run, guided bool) {
			rest(run, guided)
			run.Metrics[record.Tokens] *= math.Pow(drift, float64(run.Block))
		}).comparison().Metrics[record.Tokens]
		return math.Log1p(*d.High) - math.Log1p(*d.Low)
	}
	if steady, drifting := width(1), width(1.15); drifting > 1.15*steady {
		t.Errorf("the interval is %.3f wide in logs, and %.3f under drift", steady, drifting)
	}
}

func TestOtherMetricsAreAdjustedForTheirNumber(t *testing.T) {
	s := newSample(4, 20, noisy(1, 0.6))
	for _, run := range s.runs {
		for _, metric := range []record.Metric{record.Seconds, record.Rounds, record.Steps, record.CostUSD} {
			run.Metrics[metric] = run.Metrics[record.Tokens]
		}
	}
	m := s.comparison().Metrics
	if ratio := *m[record.Seconds].P / *m[record.Tokens].P; math.Abs(ratio-4) > 1e-6 {
		t.Errorf("one of 4 other metrics has %v times the p of the effort, which has the verdict's whole budget", ratio)
	}
}

func TestPassRates(t *testing.T) {
	s := newSample(2, 8, func(run *record.Run, guided bool) { run.Passed = new(guided && (run.Task == "t0" || run.Repeat == 1)) })
	r := Analyze(s.e, s.runs)
	guided := r.Summaries[1]
	// t0 passes 4 times in 4, and t1 once.
	want := []PassK{{1, 0.625, 0.625}, {2, 0.75, 0.5}, {3, 0.875, 0.5}, {4, 1, 0.5}}
	if guided.Pass.Count != 5 || guided.Pass.N != 8 || !slices.Equal(guided.PassK, want) || *r.Comparisons[0].Pass.Effect != 0.625 {
		t.Errorf("pass %+v, by k %v", guided.Pass, guided.PassK)
	}
}

func TestFormatsDoNotRoundAcrossAThreshold(t *testing.T) {
	got := []string{wording.Change(-0.0004, true), wording.Change(0.004, false), wording.Change(0, true), wording.Change(-0.314, true), wording.P(0.04999), wording.P(0.05), wording.P(1e-9)}
	want := []string{"-0.04%", "+0.004", "0%", "-31%", "p=0.049", "p=0.050", "p<0.001"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
