package check

import (
	"github.com/bench/bench/internal/action"
	"github.com/bench/bench/record"
)

// skillKind asks that the agent opened a skill, or one of its files.
var skillKind = kind{
	key:   "skill",
	field: func(c record.Check) any { return c.Skill },
	watch: func(c record.Check, _ bool) watcher { return &skillWatcher{name: c.Skill, wanted: true} },
}

// notSkillKind asks that it did not.
var notSkillKind = kind{
	key:   "not_skill",
	field: func(c record.Check) any { return c.NotSkill },
	watch: func(c record.Check, _ bool) watcher { return &skillWatcher{name: c.NotSkill} },
}

type skillWatcher struct {
	name     string
	wanted   bool
	openedBy string
}

func (w *skillWatcher) step(s Step) {
	if w.openedBy == "" && action.HasSkill(s.Guidance, w.name) {
		w.openedBy = s.Describe()
	}
}

func (w *skillWatcher) loadedByPrompt(skill string) {
	if action.SameSkill(w.name, skill) {
		w.openedBy = "the prompt"
	}
}

func (w *skillWatcher) result(string) record.CheckResult {
	return useResult(w.name, w.openedBy, w.wanted)
}
