// Package wording puts the results of package analyze into sentences. Reports,
// gates and plans share it, so that they cannot word one result in two ways. It
// decides nothing: every sentence follows from fields of the result.
package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
)

// A Comparison is one of a result's comparisons, with what is needed to word it.
type Comparison struct {
	analyze.Comparison
	minEffect         float64
	baseline, treated analyze.Summary
}

// Of prepares c, which is one of r's comparisons.
func Of(r *analyze.Result, c analyze.Comparison) Comparison {
	w := Comparison{Comparison: c, minEffect: r.MinEffect}
	w.baseline, w.treated = r.Sides(c)
	return w
}

// Sentence gives the verdict, the size of the effect and how sure it is. It holds
// the names of conditions, which are the user's text.
func (c Comparison) Sentence() string {
	return prose.Capital(prose.Words(c.Verdict)) + ": " + c.Explanation()
}

// Explanation is Sentence without the verdict that opens it.
func (c Comparison) Explanation() string {
	effort := c.Effort.Metric.Label()
	switch {
	case c.Verdict == analyze.Invalid:
		return c.whyInvalid()
	case c.Reason == analyze.TasksNotRun:
		return c.grounds(c.Verdict, c.Basis) + "."
	case c.Score.Verdict == "" && c.Effort.Unknown:
		return fmt.Sprintf("%s and %s have no score, and too many runs have no value for %s.", c.Condition, c.Baseline, effort)
	case c.Score.Verdict == "" && c.Effort.Verdict == "":
		return fmt.Sprintf("%s and %s have no task in common with a score or %s for both.", c.Condition, c.Baseline, effort)
	}
	text := "on this task, "
	if len(c.Tasks) > 1 {
		text = fmt.Sprintf("on these %d tasks, ", len(c.Tasks))
	}
	text += c.grounds(c.Verdict, c.Basis)
	if c.Settle != nil {
		text += fmt.Sprintf("; about %s would settle it", prose.Count(c.Settle.More, "more run"))
	}
	return text + "."
}

// grounds gives the figures that a verdict rests on, as a clause.
func (c Comparison) grounds(verdict analyze.Verdict, b analyze.Basis) string {
	var found string
	switch name := c.Condition; {
	case b.Reason == analyze.TasksNotRun:
		return fmt.Sprintf("%s cannot be set against %s, since %d of the %d planned tasks have no runs to compare", name, c.Baseline, c.NotRun, c.AllTasks)
	case b.Reason == analyze.TradeOff:
		return fmt.Sprintf("%s %s but %s", name, scored(b.Score, c.Baseline), took(b.Effort, ""))
	case b.Score.Significant() && b.Effort.Significant():
		found = fmt.Sprintf("%s %s and %s", name, scored(b.Score, c.Baseline), took(b.Effort, ""))
	case b.Score.Significant():
		found = name + " " + scored(b.Score, c.Baseline)
	case b.Effort.Significant():
		found = name + " " + took(b.Effort, c.Baseline)
	default:
		found = c.likeness(verdict, b)
	}
	return prose.Join(", but ", found, c.objection(b))
}

// objection words the reason why a difference was not credited, and is empty if there is none.
func (c Comparison) objection(b analyze.Basis) string {
	o := b.Objection
	change := func() string { return describe(o.Estimate, isRelative(o.Metric)) }
	switch b.Reason {
	case analyze.BillMoved:
		return Bill(*o.Bill)
	case analyze.PlaceboMatches:
		if o.Effect == nil {
			return "the placebo has no runs to compare it with"
		}
		return "neutral text may do as well: against the placebo the change is " + change()
	case analyze.WarmCache:
		return "that may come from what the provider happened to have in its cache"
	case analyze.ScoreMayFall:
		return "may have " + scored(b.Score, "")
	case analyze.MoreLimits:
		return "the cheaper condition hit a limit more often (" + c.limitCounts() + ")"
	case analyze.FewerPasses:
		return "the pass rate changed by " + change()
	case analyze.UnknownEffort:
		return fmt.Sprintf("no run of %s on the task `%s` has a value for %s", o.Condition, o.Task, b.Effort.Metric.Label())
	case analyze.UnfinishedRuns:
		if b.Score.Verdict == "" {
			return "the cheaper condition left more of its runs unfinished"
		}
		return "with the runs that crashed, hit a limit, were not graded or did none of the work counted as failures, the change in score is " + change()
	case analyze.AllFail:
		return "every run scored 0, and failing sooner is no gain"
	case analyze.TaskBroken:
		return fmt.Sprintf("%s failed the task `%s` in every run, and the other condition in none", o.Condition, o.Task)
	case analyze.FailedRuns:
		return "a run that fails earns no saving, and on that count the change is " + change()
	case analyze.Unchecked:
		return "no check shows that the work was done"
	}
	return ""
}

// likeness gives the figures of a comparison that found no difference.
func (c Comparison) likeness(verdict analyze.Verdict, b analyze.Basis) string {
	score, effort := b.Score, b.Effort
	var figures []string
	if effort.Effect != nil {
		figures = append(figures, effort.Metric.Label()+" "+describe(effort.Estimate, isRelative(effort.Metric)))
	}
	if score.Effect != nil && (*score.Effect != 0 || effort.Effect == nil) {
		figures = append(figures, "score "+describe(score.Estimate, false))
	} else if score.Effect != nil {
		figures = append(figures, "the same score")
	}
	if effort.Unknown {
		figures = append(figures, "too many runs that have no value for "+effort.Metric.Label())
	}
	relation := "cannot yet be told from"
	if verdict == analyze.NoDifference {
		relation = "does about as well as"
	}
	return fmt.Sprintf("%s %s %s, with %s", c.Condition, relation, c.Baseline, strings.Join(figures, " and "))
}

// scored writes "scored 0.25 higher than plain (95% interval ...)".
func scored(score analyze.Conclusion, baseline string) string {
	way := "higher"
	if *score.Effect < 0 {
		way = "lower"
	}
	return fmt.Sprintf("scored %s %s%s (%s)", size(*score.Effect, false), way, than(baseline), sureness(score.Estimate, false))
}

// took writes "took 28% fewer tokens than plain (95% interval ...)".
func took(effort analyze.Conclusion, baseline string) string {
	verb, way, what := "took", "more", " "+effort.Metric.Label()
	if *effort.Effect < 0 {
		way = "less"
		if strings.HasSuffix(what, "s") {
			way = "fewer"
		}
	}
	if effort.Metric == record.CostUSD {
		verb, what = "cost", ""
	}
	relative := isRelative(effort.Metric)
	return fmt.Sprintf("%s %s %s%s%s (%s)", verb, size(*effort.Effect, relative), way, what, than(baseline), sureness(effort.Estimate, relative))
}

func than(baseline string) string {
	if baseline == "" {
		return ""
	}
	return " than " + baseline
}

func (c Comparison) limitCounts() string {
	return fmt.Sprintf("%d of %d for %s, %d of %d for %s",
		c.treated.Limits, c.treated.Runs, c.Condition, c.baseline.Limits, c.baseline.Runs, c.Baseline)
}

func (c Comparison) whyInvalid() string {
	reasons := make([]string, len(c.Faults))
	for i, kind := range c.Faults {
		reasons[i] = faultInWords(kind)
	}
	slices.Sort(reasons)
	return fmt.Sprintf("these runs cannot show whether %s does better than %s, because %s.", c.Condition, c.Baseline, strings.Join(reasons, " and "))
}

func faultInWords(kind record.FindingKind) string {
	switch kind {
	case record.BaselineSawSkill:
		return "the baseline saw the guidance"
	case record.SawOtherGuidance:
		return "a condition saw another's guidance"
	case record.SkillMissing:
		return "the agent was not offered the skill"
	case record.OutsideWorkspace:
		return "the agent worked outside its workspace"
	case record.ArmsDiffer:
		return "the conditions differ by more than the guidance"
	case record.UnevenFailures:
		return "so many runs were left out that the rest are a biased sample"
	case record.UnscoredRuns:
		return "so many runs have no score that a loss in quality could be hidden"
	}
	return "the audit found " + string(kind)
}
