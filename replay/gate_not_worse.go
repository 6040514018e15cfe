package replay

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/wording"
	"github.com/bench/bench/record"
)

// notWorseGate reads the margins of not-worse: a percentage for effort, a
// number for score, or both.
func notWorseGate(margins string) (Gate, error) {
	var effort, score float64
	for text := range strings.FieldsFuncSeq(margins, func(r rune) bool { return r == ',' }) {
		a, err := parseAmount(text)
		margin := &score
		if a.percent {
			margin = &effort
		}
		if err != nil || a.value <= 0 || !a.percent && a.value > 1 || *margin != 0 {
			return Gate{}, errors.New("the margins are a percentage for effort and a number up to 1 for score, both above 0, as in not-worse:10%,0.05")
		}
		*margin = a.value
	}
	return Gate{test: true, apply: eachComparison(func(r *analyze.Result, c analyze.Comparison) ruleOutcome {
		return notWorse(r, c, effort, cmp.Or(score, analyze.ScoreMargin))
	})}, nil
}

// notWorse asks that the intervals rule out a loss beyond the margins, in
// whichever of score and effort any run has, and that nothing else shows such a
// loss. effortMargin is 0 unless the rule states one.
func notWorse(r *analyze.Result, c analyze.Comparison, effortMargin, scoreMargin float64) ruleOutcome {
	held, texts := true, []string(nil)
	check := func(metric record.Metric, b bound) {
		if !recorded(r, c, metric) {
			return
		}
		info, _ := metric.Info()
		part := intervalOutcome(r, c, info, b)
		held = held && part.held
		texts = append(texts, fmt.Sprintf("%s (margin %s)", part.text, b.showChange(b.value, info.Relative)))
	}
	check(record.Score, bound{amount: amount{value: -scoreMargin}})
	check(r.Primary, bound{upper: true, amount: amount{value: cmp.Or(effortMargin, r.MinEffect)}})
	if texts == nil {
		return ruleOutcome{text: fmt.Sprintf("neither score nor %s was recorded", r.Primary)}
	}
	if loss := hiddenLoss(r, c, effortMargin, scoreMargin); loss != "" {
		held, texts = false, append(texts, loss)
	}
	return ruleOutcome{held, strings.Join(texts, "; ")}
}

// hiddenLoss describes a loss that the mean score and the effort of a typical run
// do not show, or returns "".
func hiddenLoss(r *analyze.Result, c analyze.Comparison, effortMargin, scoreMargin float64) string {
	const tooManyIdle = 3 // one or two may be chance, as where the baseline left a scratch file
	switch {
	case c.MoreUnfinished:
		return c.Condition + " crashed or hit a limit more often, and no run has a score"
	case c.BrokenTask != "":
		return fmt.Sprintf("but %s failed the task `%s` in every run, and %s in none", c.Condition, c.BrokenTask, c.Baseline)
	case c.IdleRuns >= tooManyIdle:
		return fmt.Sprintf("but %d runs of %s changed no file where %s always did, and no check noticed; add one that only finished work meets", c.IdleRuns, c.Condition, c.Baseline)
	case c.Pass != nil && c.Pass.Significant() && *c.Pass.Effect < -scoreMargin:
		return "but the pass rate changed by " + wording.Change(*c.Pass.Effect, false)
	}
	effort := c.Metrics[r.Primary]
	saves := effort.Significant() && *effort.Effect < 0
	for _, bill := range c.Bill {
		beyondMargin := bill.Change > cmp.Or(effortMargin, r.MinEffect) && (bill.Clear || bill.Large)
		if beyondMargin || saves && effortMargin == 0 && bill.Clear && bill.Change > 0 {
			return "but " + wording.Bill(bill)
		}
	}
	return ""
}

func recorded(r *analyze.Result, c analyze.Comparison, metric record.Metric) bool {
	for _, s := range r.Summaries {
		if _, ok := s.Metrics[metric]; ok && s.Agent == c.Agent && s.Model == c.Model {
			return true
		}
	}
	return false
}
