package measure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/action"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// findings returns what the audit can tell from this run alone.
func (m *Meter) findings(t transcript.Trace) []record.Finding {
	var found []record.Finding
	add := func(kind record.FindingKind, text string) {
		if text != "" {
			found = append(found, record.Finding{Kind: kind, Evidence: text})
		}
	}
	// A run that is left out cannot mislead a comparison.
	if m.run.Counts() {
		add(m.leak.kind, m.leak.finish(t, m.task.Prompt))
		add(record.OutsideWorkspace, m.outside.finding())
		if missing := m.skillMissing(t); missing != "" {
			add(record.SkillMissing, missing)
		} else {
			add(record.SkillUnused, m.skillUnused())
		}
		add(record.PromptNamesSkill, m.promptNamesSkill())
		if len(m.run.Observed.PassedUntouched) > 0 && PassesIdle(m.e, *m.task, m.run) {
			add(record.PassesUntouched, "the checks of "+evidence.Quote(m.task.Name)+" also pass when the agent does nothing")
		}
		if edited := m.run.Observed.TestsEdited; len(edited) > 0 {
			add(record.TestsEdited, "the agent changed the tests by which it is checked: "+evidence.Quote(strings.Join(edited, ", ")))
		}
		if edited := m.run.Observed.TestsRewritten; len(edited) > 0 {
			add(record.TestsRewritten, "the agent was graded with its own version of "+evidence.Quote(strings.Join(edited, ", ")))
		}
	}
	add(record.ToolDenied, m.toolDenied(t))
	add(record.Simulated, simulation(t))
	if len(t.Damage) > 0 {
		add(record.DamagedTranscript, evidence.Quote(strings.Join(t.Damage, "; ")))
	}
	return found
}

func (m *Meter) skillMissing(t transcript.Trace) string {
	for _, name := range m.offered() {
		if t.Skills != nil && !action.HasSkill(t.Skills, name) && !action.HasSkill(m.opened, name) {
			list := "is empty"
			if len(t.Skills) > 0 {
				list = "is " + evidence.Quote(strings.Join(t.Skills, ", "))
			}
			return "the agent did not find " + evidence.Quote(name) + ": its own list of skills " + list
		}
	}
	return ""
}

func (m *Meter) skillUnused() string {
	if used := m.run.SkillUsed; used == nil || *used || m.task.Trigger != nil || m.run.Condition == record.Placebo {
		return ""
	}
	for _, check := range m.task.Checks {
		if check.NotSkill != "" && underTest(m.e, check.NotSkill) {
			return "" // the task wants it left alone
		}
	}
	return fmt.Sprintf("%s was there, and no tool call opened it (%d made)", evidence.Quote(strings.Join(m.offered(), ", ")), m.toolCalls)
}

func (m *Meter) promptNamesSkill() string {
	if m.task.Trigger != nil {
		return ""
	}
	target := ""
	if m.e.Target != nil {
		target = m.e.Target.Bin
	}
	for _, name := range m.offered() {
		if line, ok := skillMention(m.task.Prompt, name, target); ok {
			return "the prompt says " + evidence.Quote(line)
		}
	}
	return ""
}

func (m *Meter) toolDenied(t transcript.Trace) string {
	if m.denied == "" && t.Denials > 0 {
		return fmt.Sprintf("the agent reports refused tool calls: %d", t.Denials)
	}
	return m.denied
}

func simulation(t transcript.Trace) string {
	if t.Simulated {
		return "the stream says that no real model was behind it"
	}
	if strings.Contains(t.Answer, transcript.ScriptedMark) {
		return "the answer is marked " + evidence.Quote(transcript.ScriptedMark)
	}
	return ""
}

// PromptNamesGuidance reports, before any run, whether the audit will find that
// the task's prompt names a skill under test.
func PromptNamesGuidance(e *record.Experiment, task record.Task) bool {
	return slices.ContainsFunc(e.Conditions, func(c record.Condition) bool {
		m := Meter{e: e, task: &task, run: &record.Run{Condition: c.Name}}
		return m.promptNamesSkill() != ""
	})
}
