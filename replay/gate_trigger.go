package replay

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
)

func passesTrigger(s analyze.TriggerScore) ruleOutcome {
	return ruleOutcome{s.Verdict == analyze.TriggerPass, cmp.Or(s.Reason, "it passes")}
}

// triggerGate reads a bound on a figure of a trigger experiment. After a rate,
// ".low" or ".high" names an end of its interval, which makes the rule a test.
func triggerGate(subject string, b bound) (Gate, bool) {
	name, end, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(subject), "-", "_"), ".")
	rateOf := map[string]func(analyze.TriggerScore) *analyze.TriggerRate{
		"recall":         func(s analyze.TriggerScore) *analyze.TriggerRate { return s.Recall },
		"false_triggers": func(s analyze.TriggerScore) *analyze.TriggerRate { return s.FalseTriggers },
		"compliance":     func(s analyze.TriggerScore) *analyze.TriggerRate { return s.Compliance },
	}[name]
	switch {
	case name == "overall" && end == "":
		if b.percent || b.value < 1 { // "overall>=0.9" could hardly fail, so it means 90
			b.amount = amount{value: 100 * b.value}
		}
		return Gate{apply: eachTriggerScore(func(s analyze.TriggerScore) ruleOutcome { return b.onTrigger(subject, s, s.Overall) })}, true
	case rateOf == nil || end != "" && end != "low" && end != "high":
		return Gate{}, false
	}
	if !b.percent && b.value > 1 { // no rate is above 1, so "false_triggers<=10" can only mean 10%
		b.amount = amount{value: b.value / 100, percent: true}
	}
	return Gate{test: end != "", apply: eachTriggerScore(func(s analyze.TriggerScore) ruleOutcome {
		var v *float64
		if rate := rateOf(s); rate != nil {
			v = map[string]*float64{"": &rate.Rate, "low": &rate.Low, "high": &rate.High}[end]
		}
		return b.onTrigger(subject, s, v)
	})}, true
}

func (b bound) onTrigger(subject string, s analyze.TriggerScore, v *float64) ruleOutcome {
	switch {
	case v == nil:
		return ruleOutcome{text: subject + " is not known"}
	case s.Verdict == analyze.TriggerNoResult:
		return ruleOutcome{text: s.Reason}
	}
	return ruleOutcome{b.admits(*v), fmt.Sprintf("%s is %s", subject, b.show(*v, b.percent))}
}

// eachTriggerScore applies a rule to every agent, model and skill.
func eachTriggerScore(apply func(analyze.TriggerScore) ruleOutcome) func(*analyze.Result) []ruleOutcome {
	return func(r *analyze.Result) (outcomes []ruleOutcome) {
		if r.Trigger == nil || len(r.Trigger.Scores) == 0 {
			return []ruleOutcome{{text: "the rule is for the results of 'bench trigger'"}}
		}
		for _, s := range r.Trigger.Scores {
			o := apply(s)
			if len(r.Trigger.Scores) > 1 {
				o.text = prose.Join(" ", s.Agent, s.Model, s.Skill) + ": " + o.text
			}
			outcomes = append(outcomes, o)
		}
		return outcomes
	}
}
