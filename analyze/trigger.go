package analyze

import (
	"cmp"
	"slices"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/record"
)

// A TriggerResult says whether skills fire when they should, and only then.
type TriggerResult struct {
	// Scores has one entry per agent, model and skill of the plan.
	Scores []TriggerScore `json:"scores"`
	// ByModel pools the skills, and BySkill the agents and models. Each is empty
	// where there is nothing to pool.
	ByModel []TriggerScore `json:"by_model"`
	BySkill []TriggerScore `json:"by_skill"`
	Wrong   []WrongPrompt  `json:"wrong"`
}

// A WrongPrompt is one on which an agent and model erred in some runs.
type WrongPrompt struct {
	Agent   string `json:"agent"`
	Model   string `json:"model"`
	Skill   string `json:"skill"`
	Task    string `json:"task"`
	Prompt  string `json:"prompt"`
	Problem string `json:"problem"` // missed, false_trigger or not_followed
	// Runs are the IDs of the wrong runs, out of Of.
	Runs []string `json:"runs"`
	Of   int      `json:"of"`
	// TakenBy names the other skills that a run which missed opened.
	TakenBy []string `json:"taken_by,omitempty"`
	Reason  string   `json:"reason,omitempty"` // the judge's
}

// A promptRuns is one prompt of a trigger experiment, with its runs.
type promptRuns struct {
	task *record.Task
	runs []*record.Run
}

func analyzeTrigger(e *record.Experiment, runs []*record.Run) *TriggerResult {
	r := &TriggerResult{Scores: []TriggerScore{}, ByModel: []TriggerScore{}, BySkill: []TriggerScore{}, Wrong: []WrongPrompt{}}
	runs = slices.SortedFunc(slices.Values(runs), func(a, b *record.Run) int { return cmp.Compare(a.ID, b.ID) })
	skills := triggerSkills(e)
	for _, a := range e.Agents {
		all := promptsOf(e, runs, func(run *record.Run) bool { return run.Agent == a.Name && run.Model == a.Model })
		for _, skill := range skills {
			r.Scores = append(r.Scores, scorePrompts(a, skill, ofSkill(all, skill)))
		}
		if len(skills) > 1 {
			r.ByModel = append(r.ByModel, scorePrompts(a, "", all))
		}
		for _, p := range all {
			r.Wrong = append(r.Wrong, p.wrong(a)...)
		}
	}
	if len(e.Agents) > 1 {
		all := promptsOf(e, runs, func(*record.Run) bool { return true })
		for _, skill := range skills {
			r.BySkill = append(r.BySkill, scorePrompts(record.Agent{}, skill, ofSkill(all, skill)))
		}
	}
	return r
}

func triggerSkills(e *record.Experiment) (names []string) {
	for _, task := range e.Tasks {
		if task.Trigger != nil && !slices.Contains(names, task.Trigger.Skill) {
			names = append(names, task.Trigger.Skill)
		}
	}
	return names
}

func promptsOf(e *record.Experiment, runs []*record.Run, keep func(*record.Run) bool) (prompts []promptRuns) {
	byTask := map[string][]*record.Run{}
	for _, run := range runs {
		if keep(run) {
			byTask[run.Task] = append(byTask[run.Task], run)
		}
	}
	for i, task := range e.Tasks {
		if task.Trigger != nil {
			prompts = append(prompts, promptRuns{&e.Tasks[i], byTask[task.Name]})
		}
	}
	return prompts
}

func ofSkill(prompts []promptRuns, skill string) []promptRuns {
	return slices.DeleteFunc(slices.Clone(prompts), func(p promptRuns) bool { return p.task.Trigger.Skill != skill })
}

// fired says whether a run opened the skill, and whether that is known. A run
// that hit a limit before any tool call never showed what it would do.
func fired(run *record.Run) (yes, known bool) {
	if !run.Counts() || run.SkillUsed == nil {
		return false, false
	}
	return *run.SkillUsed, *run.SkillUsed || run.Status == record.Completed || run.Metrics[record.ToolCalls] > 0
}

// followed returns the judge's answer on a run that rightly fired, or nil.
func (p promptRuns) followed(run *record.Run) *record.CheckResult {
	if yes, _ := fired(run); !yes || !p.task.Trigger.Should {
		return nil
	}
	for _, c := range p.task.Checks {
		if result := measure.ResultOf(c, run); check.BasisOf(c) == check.ByJudge && result.Score != nil {
			return &result
		}
	}
	return nil
}

func (p promptRuns) wrong(a record.Agent) []WrongPrompt {
	t := p.task.Trigger
	misfired := WrongPrompt{Agent: a.Name, Model: a.Model, Skill: t.Skill, Task: p.task.Name, Prompt: p.task.Prompt, Problem: "false_trigger"}
	ignored := misfired
	ignored.Problem = "not_followed"
	if t.Should {
		misfired.Problem = "missed"
	}
	for _, run := range p.runs {
		yes, known := fired(run)
		if !known {
			continue
		}
		misfired.Of++
		if yes != t.Should {
			misfired.Runs = append(misfired.Runs, run.ID)
			if !yes {
				misfired.TakenBy = append(misfired.TakenBy, run.SkillsOpened...)
			}
		}
		if result := p.followed(run); result != nil {
			ignored.Of++
			if !result.Passed {
				ignored.Runs, ignored.Reason = append(ignored.Runs, run.ID), result.Evidence
			}
		}
	}
	slices.Sort(misfired.TakenBy)
	misfired.TakenBy = slices.Compact(misfired.TakenBy)
	return slices.DeleteFunc([]WrongPrompt{misfired, ignored}, func(w WrongPrompt) bool { return w.Runs == nil })
}
