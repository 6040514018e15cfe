package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
)

// sentence opens a report. It starts with the verdict, so that a condition's
// name keeps its letter case.
func (m *match) sentence(j judgement, settle *Settle) string {
	name, baseline := m.treated.condition, m.baseline.condition
	if j.reason == TasksNotRun {
		return "Inconclusive: " + m.grounds(j) + "."
	}
	if j.score.verdict == "" && m.effort.patchy {
		return fmt.Sprintf("Inconclusive: %s and %s have no score, and too many runs have no value for %s.", name, baseline, m.primary.Label())
	}
	if j.score.verdict == "" && j.effort.verdict == "" {
		return fmt.Sprintf("Inconclusive: %s and %s have no task in common with a score or %s for both.", name, baseline, m.primary.Label())
	}
	where := "on this task"
	if len(m.pairs) > 1 {
		where = fmt.Sprintf("on these %d tasks", len(m.pairs))
	}
	text := fmt.Sprintf("%s: %s, %s", prose.Capital(prose.Words(j.verdict)), where, m.grounds(j))
	if settle != nil {
		text += fmt.Sprintf("; about %s would settle it", prose.Count(settle.More, "more run"))
	}
	return text + "."
}

// grounds gives the figures that a verdict rests on, as a clause.
func (m *match) grounds(j judgement) string {
	name, baseline := m.treated.condition, m.baseline.condition
	score, effort := j.score.Estimate, j.effort.Estimate
	if j.reason == TasksNotRun {
		return fmt.Sprintf("%s cannot be set against %s, since %d of the %d planned tasks have no runs to compare", name, baseline, m.notRun, len(m.tasks))
	}
	var found string
	switch {
	case j.reason == TradeOff:
		return fmt.Sprintf("%s %s but %s", name, scored(score, baseline), m.took(effort, ""))
	case j.score.found() && j.effort.found():
		found = fmt.Sprintf("%s %s and %s", name, scored(score, baseline), m.took(effort, ""))
	case j.score.found():
		found = name + " " + scored(score, baseline)
	case j.effort.found():
		found = name + " " + m.took(effort, baseline)
	default:
		found = m.likeness(j)
	}
	return prose.Join(", but ", found, m.objection(j))
}

// objection words the judgement's reason, and is empty if it has none.
func (m *match) objection(j judgement) string {
	const unfinishedMore = "the cheaper condition left more of its runs unfinished"
	switch j.reason {
	case BillMoved:
		return j.billAgainst.String()
	case PlaceboMatches:
		if j.overPlacebo.Effect == nil {
			return "the placebo has no runs to compare it with"
		}
		return "neutral text may do as well: against the placebo the change is " + j.overPlacebo.describe(j.effort.verdict == Better && m.effort.relative)
	case WarmCache:
		return "that may come from what the provider happened to have in its cache"
	case ScoreMayFall:
		return "may have " + scored(j.score.Estimate, "")
	case MoreLimits:
		return "the cheaper condition hit a limit more often (" + m.limitCounts() + ")"
	case UnfinishedRuns:
		if j.score.verdict == "" {
			return unfinishedMore
		}
		return "with the runs that crashed, hit a limit or were not graded counted as failures, the change in score is " + j.strictScore.describe(false)
	case AllFail:
		return "every run scored 0, and failing sooner is no gain"
	case TaskBroken:
		return "the cheaper condition failed the task " + "`" + j.brokenTask + "`" + " in every run, and the other in none"
	case FailedRuns:
		if j.score.verdict == "" && j.strictScore.verdict != "" {
			return unfinishedMore
		}
		return "a run that fails earns no saving, and on that count the change is " + j.strictEffort.describe(m.effort.relative)
	case Unchecked:
		return "no check shows that the work was done"
	}
	return ""
}

// String writes "over all tasks, the total cost rose by 60%".
func (c BillChange) String() string {
	what, way := c.Measure.Label(), "rose"
	if c.Measure == WeightedTokens {
		what = "tokens, weighted as providers price them,"
	}
	if c.Total {
		what = "over all tasks, the total " + what
	}
	if c.Change < 0 {
		way = "fell"
	}
	return fmt.Sprintf("%s %s by %s", what, way, formatSize(c.Change, true))
}

// likeness gives the figures of a comparison that found no difference.
func (m *match) likeness(j judgement) string {
	name, baseline := m.treated.condition, m.baseline.condition
	score, effort := j.score.Estimate, j.effort.Estimate
	var figures []string
	if effort.Effect != nil {
		figures = append(figures, m.primary.Label()+" "+effort.describe(m.effort.relative))
	}
	if score.Effect != nil && (*score.Effect != 0 || effort.Effect == nil) {
		figures = append(figures, "score "+score.describe(false))
	} else if score.Effect != nil {
		figures = append(figures, "the same score")
	}
	if m.effort.patchy {
		figures = append(figures, "too many runs that have no value for "+m.primary.Label())
	}
	relation := "cannot yet be told from"
	if j.verdict == NoDifference {
		relation = "does about as well as"
	}
	return fmt.Sprintf("%s %s %s, with %s", name, relation, baseline, strings.Join(figures, " and "))
}

// scored writes "scored 0.25 higher than plain (95% interval ...)".
func scored(e Estimate, baseline string) string {
	way := "higher"
	if *e.Effect < 0 {
		way = "lower"
	}
	return fmt.Sprintf("scored %s %s%s (%s)", formatSize(*e.Effect, false), way, than(baseline), e.sureness(false))
}

// took writes "took 28% fewer tokens than plain (95% interval ...)".
func (m *match) took(e Estimate, baseline string) string {
	verb, way, what := "took", "more", " "+m.primary.Label()
	if *e.Effect < 0 {
		way = "less"
		if strings.HasSuffix(what, "s") {
			way = "fewer"
		}
	}
	if m.primary == record.CostUSD {
		verb, what = "cost", ""
	}
	relative := m.effort.relative
	return fmt.Sprintf("%s %s %s%s%s (%s)", verb, formatSize(*e.Effect, relative), way, what, than(baseline), e.sureness(relative))
}

func than(baseline string) string {
	if baseline == "" {
		return ""
	}
	return " than " + baseline
}

func (m *match) limitCounts() string {
	return fmt.Sprintf("%d of %d for %s, %d of %d for %s",
		m.treated.limits, m.treated.runs, m.treated.condition, m.baseline.limits, m.baseline.runs, m.baseline.condition)
}

func (m *match) invalidSentence(faults []record.FindingKind) string {
	reasons := make([]string, len(faults))
	for i, kind := range faults {
		reasons[i] = faultInWords(kind)
	}
	slices.Sort(reasons)
	return fmt.Sprintf("Invalid: these runs cannot show whether %s does better than %s, because %s.",
		m.treated.condition, m.baseline.condition, strings.Join(reasons, " and "))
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
