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
	switch {
	case j.score.found() && j.effort.found():
		link := "and"
		if j.verdict == Mixed {
			link = "but"
		}
		return fmt.Sprintf("%s %s %s %s", name, scored(score, baseline), link, m.took(effort, ""))
	case j.score.found():
		return name + " " + scored(score, baseline)
	case j.effort.found() && j.cheaperScoresLess():
		return fmt.Sprintf("%s %s, but may have %s", name, m.took(effort, baseline), scored(score, ""))
	case j.effort.found() && j.cheaperHitsLimits():
		return fmt.Sprintf("%s %s, but the cheaper condition hit a limit more often (%s)", name, m.took(effort, baseline), m.limitCounts())
	case j.effort.found() && j.allFail:
		return fmt.Sprintf("%s %s, but every run scored 0, and failing sooner is no gain", name, m.took(effort, baseline))
	case j.effort.found():
		return name + " " + m.took(effort, baseline)
	}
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
