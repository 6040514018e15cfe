package measure

import (
	"fmt"
	"strings"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// findings returns what the audit can tell from this run alone.
func (m *Meter) findings(t transcript.Trace) []record.Finding {
	var found []record.Finding
	add := func(kind record.FindingKind, evidence string) {
		if evidence != "" {
			found = append(found, record.Finding{Kind: kind, Evidence: evidence})
		}
	}
	// A run that is left out cannot mislead a comparison.
	if m.run.Counts() {
		add(m.leak.kind, m.leak.finish(t, m.task.Prompt))
		add(record.OutsideWorkspace, m.stray.evidence())
		if missing := m.skillMissing(t); missing != "" {
			add(record.SkillMissing, missing)
		} else {
			add(record.SkillUnused, m.skillUnused())
		}
		add(record.PromptNamesSkill, m.promptNamesSkill())
		if m.run.Observed.PassesUntouched {
			add(record.PassesUntouched, "the checks of "+quote(m.task.Name)+" also pass when the agent does nothing")
		}
		if edited := m.run.Observed.TestsEdited; len(edited) > 0 {
			add(record.TestsEdited, "the agent changed the tests by which it is checked: "+quote(strings.Join(edited, ", ")))
		}
		if edited := m.run.Observed.TestsRewritten; len(edited) > 0 {
			add(record.TestsRewritten, "the agent was graded with its own version of "+quote(strings.Join(edited, ", ")))
		}
	}
	add(record.ToolDenied, m.toolDenied(t))
	add(record.Simulated, simulation(t))
	if len(t.Damage) > 0 {
		add(record.DamagedTranscript, quote(strings.Join(t.Damage, "; ")))
	}
	return found
}

func (m *Meter) skillMissing(t transcript.Trace) string {
	for _, name := range m.offered() {
		if t.Skills != nil && !hasSkill(t.Skills, name) && !hasSkill(m.opened, name) {
			list := "is empty"
			if len(t.Skills) > 0 {
				list = "is " + quote(strings.Join(t.Skills, ", "))
			}
			return "the agent did not find " + quote(name) + ": its own list of skills " + list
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
	return fmt.Sprintf("%s was there, and no tool call opened it (%d made)", quote(strings.Join(m.offered(), ", ")), m.toolCalls)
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
			return "the prompt says " + quote(line)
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
		return "the answer is marked " + quote(transcript.ScriptedMark)
	}
	return ""
}
