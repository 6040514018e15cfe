package analyze_test

import (
	"fmt"
	"math"
	"testing"

	. "github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/record"
)

// triggerScore scores prompts whose runs are given as letters: f fired and was
// followed, i fired and was ignored, q stayed quiet, x crashed, t timed out idle.
func triggerScore(should, shouldNot []string) TriggerScore {
	e := &record.Experiment{Kind: record.KindTrigger, Agents: []record.Agent{{}}}
	var runs []*record.Run
	for i, letters := range append(should, shouldNot...) {
		task := record.Task{Name: fmt.Sprint(i), Trigger: &record.Trigger{Skill: "s", Should: i < len(should)}}
		if task.Trigger.Should {
			task.Checks = []record.Check{{Name: "follows", Judge: "it does"}}
		}
		e.Tasks = append(e.Tasks, task)
		for _, letter := range letters {
			run := &record.Run{Task: task.Name, SkillUsed: new(letter == 'f' || letter == 'i')}
			run.Status = map[rune]record.Status{'x': record.InfraError, 't': record.Limit}[letter]
			if run.Status == "" {
				run.Status = record.Completed
			}
			run.Judgement = &record.Judgement{Checks: []record.CheckResult{evidence.Result("follows", letter == 'f', "")}}
			runs = append(runs, run)
		}
	}
	return Analyze(e, runs).Trigger.Scores[0]
}

func TestTriggerVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		should, shouldNot []string
		want              string // verdict, overall, left out
	}{
		"right":           {[]string{"f", "f"}, []string{"q", "q"}, "pass 100 0"},
		"always fires":    {[]string{"f", "f"}, []string{"f", "f"}, "fail 75 0"},
		"never fires":     {[]string{"q"}, []string{"q", "q", "q"}, "fail 38 0"},
		"never followed":  {[]string{"i", "i", "q"}, []string{"q"}, "fail 38 0"},
		"one crash":       {[]string{"f", "f", "x"}, []string{"q"}, "pass 100 1"},
		"all crash":       {[]string{"x"}, []string{"x"}, "no_result -1 2"},
		"negatives stall": {[]string{"f"}, []string{"t", "t", "q"}, "no_result 100 2"},
		"no negatives":    {[]string{"f"}, nil, "no_result 100 0"},
	} {
		s, overall := triggerScore(c.should, c.shouldNot), -1.0
		if s.Overall != nil {
			overall = *s.Overall
		}
		if got := fmt.Sprint(s.Verdict, " ", overall, " ", s.LeftOut); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestTriggerRepeatsAreNoFurtherPrompts(t *testing.T) {
	r := triggerScore([]string{"ffffff", "ffffff", "ffffff", "ffffff"}, nil).Recall
	if want := math.Pow(0.025, 1.0/4); r.N != 24 || r.Prompts != 4 || math.Abs(r.Low-want) > 1e-6 {
		t.Errorf("got %+v, want a low end of %v", r, want)
	}
	// One prompt with many runs weighs no more than one with few.
	if r = triggerScore([]string{"fffffffff", "q"}, nil).Recall; r.Rate != 0.5 {
		t.Errorf("got %+v", r)
	}
}
