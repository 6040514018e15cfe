package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
)

// levelGate reads a rule on one condition's own figure.
func levelGate(condition string, info record.MetricInfo, b bound) (Gate, error) {
	if b.percent && info.Relative {
		return Gate{}, fmt.Errorf("a level of %s is a number without %%; for a change, write %[1]s alone", info.Metric)
	}
	return Gate{apply: func(r *analyze.Result) []ruleOutcome {
		var outcomes []ruleOutcome
		summaries := summariesOf(r, condition)
		for _, s := range summaries {
			name := s.Condition
			if len(summaries) > 1 {
				name = prose.Join(" ", s.Agent, s.Model, s.Condition)
			}
			if reason := tooOftenUnknown(info.Metric, s); reason != "" {
				outcomes = append(outcomes, ruleOutcome{text: reason})
			} else if v, what, ok := levelOf(s, info.Metric); ok {
				if strict, differs := s.Strict[info.Metric]; differs && b.admits(v) && !b.admits(strict) {
					v, what = strict, strictly+what
				}
				outcomes = append(outcomes, ruleOutcome{b.admits(v), fmt.Sprintf("%s of %s is %s", what, name, b.show(v, b.percent))})
			} else {
				outcomes = append(outcomes, ruleOutcome{text: fmt.Sprintf("%s was not recorded for %s", info.Metric, name)})
			}
		}
		if outcomes == nil {
			return []ruleOutcome{{text: fmt.Sprintf("no runs have the condition %q; there are %s", condition, conditionsOf(r))}}
		}
		return outcomes
	}}, nil
}

// summariesOf finds a condition by name. Where no condition is called plain or
// guided, those stand for the baseline and for all the others but a placebo.
func summariesOf(r *analyze.Result, condition string) []analyze.Summary {
	pick := func(keep func(name string) bool) []analyze.Summary {
		return slices.DeleteFunc(slices.Clone(r.Summaries), func(s analyze.Summary) bool { return !keep(s.Condition) })
	}
	named := pick(func(name string) bool { return name == condition })
	if len(named) > 0 || len(r.Comparisons) == 0 || condition != record.Plain && condition != record.Guided {
		return named
	}
	if condition == record.Plain {
		return pick(func(name string) bool { return name == r.Comparisons[0].Baseline })
	}
	return pick(func(name string) bool { return name != r.Comparisons[0].Baseline && name != record.Placebo })
}

// levelOf takes the mean of scores, whose median hides failures until half the
// runs fail, and the median of other metrics.
func levelOf(s analyze.Summary, metric record.Metric) (v float64, what string, ok bool) {
	level, ok := s.Metrics[metric]
	switch {
	case metric == passRate && s.Pass != nil:
		return s.Pass.Rate, "the pass rate", true
	case metric == skillUsed && s.SkillUsed != nil:
		return s.SkillUsed.Rate, "skill use", true
	case metric == record.Score:
		return level.Mean, "the mean score", ok
	}
	return level.Median, "median " + string(metric), ok
}

func conditionsOf(r *analyze.Result) string {
	var names []string
	for _, s := range r.Summaries {
		names = append(names, s.Condition)
	}
	if names == nil {
		return "no runs at all"
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
