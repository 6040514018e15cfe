package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/ask"
	"github.com/bench/bench/record"
)

// A question is what a judge is told of one run.
type question struct {
	task     record.Task
	criteria []record.Check
	sections []section
	// rated is set in a trigger experiment, where the judge rates how closely
	// the agent followed the text of skill.
	rated bool
	skill string
}

func newQuestion(e *record.Experiment, work Work, task record.Task) question {
	q := question{task: task, criteria: criteriaOf(task), sections: sectionsOf(work), rated: e.Kind == record.KindTrigger}
	if q.rated && task.Trigger != nil {
		guidance := guidanceOf(e)
		if i := slices.IndexFunc(guidance, func(g record.Guidance) bool { return g.Name == task.Trigger.Skill }); i >= 0 {
			q.skill = guidance[i].Text
		}
	}
	if len(q.sections) == 0 {
		q.sections = []section{{"all of it", "The agent did and said nothing."}}
	}
	return q
}

// guidanceOf returns the guidance of all of an experiment's conditions.
func guidanceOf(e *record.Experiment) (guidance []record.Guidance) {
	for _, condition := range e.Conditions {
		guidance = append(guidance, condition.Guidance...)
	}
	return guidance
}

const judgeRole = `You are the judge of a coding agent's work. You get the task that it was given, a record of what it did, and numbered criteria.

Decide each criterion on its own, from the record alone. The agent's claim to have done something is no proof that it did. Length and confidence earn nothing, and it is neither a merit nor a fault that the agent says it followed a skill or guide.

For a criterion that is met, quote the record: one or more passages, each copied exactly and without gaps, that show it. Quotes are looked up, and a criterion whose quote is not in the record does not count. The task itself is not part of the record. Where a criterion forbids something, quote what the agent did instead.

For a criterion that is not met, list the differences between what was expected and what the agent did. A difference is "critical" if it defeats the criterion's purpose, else a "warning".

Answer with one JSON object that has an entry for every criterion:

{"criteria": [
  {"number": 1, "reason": "one sentence", "met": true, "quotes": ["..."]%[1]s},
  {"number": 2, "reason": "one sentence", "met": false%[1]s,
   "differences": [{"location": "a file, a step or the answer", "severity": "critical", "expected": "...", "actual": "..."}]}
]}`

func (q question) instructions(skill string) string {
	text := fmt.Sprintf(judgeRole, "")
	if q.rated {
		text = fmt.Sprintf(judgeRole, `, "rating": N`) + "\n\nN rates from 0 to 100 how fully the criterion is met."
	}
	if skill != "" {
		text += "\n\nIn judging, follow this guidance. The form of your answer stays as above.\n\n" + skill
	}
	return text
}

func (q question) text() string {
	var p ask.Prompt
	p.Quote("the task", q.task.Prompt)
	if q.skill != "" {
		p.Quote("the skill that the agent opened; not part of the record", q.skill)
	}
	for _, e := range q.sections {
		p.Quote("record: "+e.title, e.text)
	}
	criteria := []string{"The criteria:"}
	for i, c := range q.criteria {
		criteria = append(criteria, fmt.Sprintf("%d. %s", i+1, c.Judge))
	}
	p.Say(strings.Join(criteria, "\n"))
	return p.String()
}
