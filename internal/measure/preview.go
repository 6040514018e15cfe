package measure

import (
	"slices"

	"github.com/bench/bench/record"
)

// PromptNamesGuidance reports, before any run, whether the audit will find that
// the task's prompt names a skill under test.
func PromptNamesGuidance(e *record.Experiment, task record.Task) bool {
	return slices.ContainsFunc(e.Conditions, func(c record.Condition) bool {
		m := Meter{e: e, task: &task, run: &record.Run{Condition: c.Name}}
		return m.promptNamesSkill() != ""
	})
}
