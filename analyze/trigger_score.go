package analyze

import (
	"math"
	"slices"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// The verdicts on a skill's triggering.
const (
	TriggerPass     = "pass"
	TriggerFail     = "fail"
	TriggerNoResult = "no_result"
)

// passingOverall is the overall score from which skilleval passes a skill.
const passingOverall = 50

// A TriggerScore describes some prompts' runs. A name is empty where the score pools several.
type TriggerScore struct {
	Agent   string `json:"agent"`
	Model   string `json:"model"`
	Skill   string `json:"skill"`
	Verdict string `json:"verdict"`
	Reason  string `json:"reason,omitempty"` // why it is no pass

	// Recall is how often the skill fired when it should, FalseTriggers how
	// often when it should not, and Compliance how often it was then followed.
	Recall        *TriggerRate `json:"recall"`
	FalseTriggers *TriggerRate `json:"false_triggers"`
	Compliance    *TriggerRate `json:"compliance"`
	// Rating is the judge's mean, from 0 to 100.
	Rating *float64 `json:"rating"`
	// Overall is skilleval's score, from 0 to 100; nil without a judge.
	Overall *float64 `json:"overall"`

	Runs    int `json:"runs"`     // those that tell whether the skill fired
	LeftOut int `json:"left_out"` // the others
}

// A TriggerRate is a share in which each prompt weighs the same. Count and N
// are runs, but the interval rests on Prompts: repeats are no further prompts.
type TriggerRate struct {
	Proportion
	Prompts int `json:"prompts"`
}

// A rateSum adds up prompts.
type rateSum struct {
	count, n int
	shares   float64
	prompts  int // with a run that counts
	planned  int
}

func (s *rateSum) add(count, n int) {
	s.planned++
	if n > 0 {
		s.count, s.n, s.prompts = s.count+count, s.n+n, s.prompts+1
		s.shares += float64(count) / float64(n)
	}
}

// rate returns nil if no prompt has a run. The prompts' shares need not add up to a whole
// number, which the interval needs, so they are rounded outwards.
func (s rateSum) rate() *TriggerRate {
	if s.prompts == 0 {
		return nil
	}
	const slack = 1e-9 // thirds do not add up exactly
	low, _ := stats.RateInterval(int(s.shares+slack), s.prompts)
	_, high := stats.RateInterval(int(math.Ceil(s.shares-slack)), s.prompts)
	return &TriggerRate{Proportion{Count: s.count, N: s.n, Rate: s.shares / float64(s.prompts), Low: low, High: high}, s.prompts}
}

// A triggerSums adds up what a TriggerScore is made of.
type triggerSums struct {
	should, shouldNot, followed rateSum
	ratings                     float64
	leftOut                     int
	judged                      bool // the experiment has a judge
}

func (s *triggerSums) add(p promptRuns) {
	var fires, known, follows, judged int
	for _, run := range p.runs {
		yes, ok := fired(run)
		if !ok {
			s.leftOut++
			continue
		}
		known++
		if yes {
			fires++
		}
		if result := p.followed(run); result != nil {
			s.ratings += *result.Score
			judged++
			if result.Passed {
				follows++
			}
		}
	}
	if p.task.Trigger.Should {
		s.should.add(fires, known)
		s.followed.add(follows, judged)
	} else {
		s.shouldNot.add(fires, known)
	}
	s.judged = s.judged || slices.ContainsFunc(p.task.Checks, func(c record.Check) bool { return check.BasisOf(c) == check.ByJudge })
}

func scorePrompts(a record.Agent, skill string, prompts []promptRuns) TriggerScore {
	var sums triggerSums
	for _, p := range prompts {
		sums.add(p)
	}
	s := TriggerScore{
		Agent: a.Name, Model: a.Model, Skill: skill, Runs: sums.should.n + sums.shouldNot.n, LeftOut: sums.leftOut,
		Recall: sums.should.rate(), FalseTriggers: sums.shouldNot.rate(), Compliance: sums.followed.rate(), Overall: sums.overall(),
	}
	if sums.followed.n > 0 {
		s.Rating = new(100 * sums.ratings / float64(sums.followed.n))
	}
	s.Verdict, s.Reason = sums.verdict(s)
	return s
}

// overall is skilleval's formula: 50 for right decisions, 30 for compliance and
// 20 for the judge's rating. It is unknown where a judge's answer is due and
// there is none.
func (s *triggerSums) overall() *float64 {
	runs := s.should.n + s.shouldNot.n
	if runs == 0 || !s.judged || s.should.count > 0 && s.followed.n == 0 {
		return nil
	}
	score := 50 * float64(s.should.count+s.shouldNot.n-s.shouldNot.count) / float64(runs)
	if n := float64(s.followed.n); n > 0 {
		score += (30*float64(s.followed.count) + 20*s.ratings) / n
	}
	return new(math.Round(score))
}

// verdict looks at recall and false triggers first. A skill that fires on every
// prompt would get an overall score of 75, so that score cannot decide alone.
func (s *triggerSums) verdict(score TriggerScore) (verdict, reason string) {
	mostlyUnrun := func(r rateSum) bool { return 2*r.prompts <= r.planned }
	switch {
	case !mostlyUnrun(s.should) && score.Recall.Rate <= 0.5:
		return TriggerFail, "it misses at least half of its prompts"
	case !mostlyUnrun(s.shouldNot) && score.FalseTriggers.Rate >= 0.5:
		return TriggerFail, "it fires on at least half of the prompts that are not its own"
	case s.should.planned == 0 || s.shouldNot.planned == 0:
		return TriggerNoResult, "a verdict needs both prompts that should fire it and prompts that should not"
	case mostlyUnrun(s.should) || mostlyUnrun(s.shouldNot):
		return TriggerNoResult, "too many prompts have no run that counts"
	case score.Overall != nil && *score.Overall < passingOverall:
		return TriggerFail, "its overall score is below 50"
	}
	return TriggerPass, ""
}
