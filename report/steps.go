package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

const noTranscript = "The recording has no transcript of this run."

// actor names what took a step: a kind of tool, or the agent's own voice.
func actor(s transcript.Step) string {
	switch s.Tool {
	case "":
		return "said"
	case transcript.ToolOther, transcript.ToolMCP:
		return cmp.Or(s.Name, string(s.Tool))
	default:
		return string(s.Tool)
	}
}

// subject is what a step said, ran or touched.
func subject(s transcript.Step) string {
	if s.Tool == transcript.ToolGrep || s.Tool == transcript.ToolFind {
		return cmp.Or(s.Input, s.Path)
	}
	return cmp.Or(s.Text, s.Command, s.Skill, prose.Join(" ", s.Path, enclosed(s.Part)), s.Input)
}

// marks returns labels for what is notable about a step, such as an error or a help call. The
// first word of each label names its kind, which the page uses as a style.
func marks(s transcript.Step) []string {
	var marks []string
	add := func(on bool, mark string) {
		if on {
			marks = append(marks, mark)
		}
	}
	failure := "error"
	if s.Inferred {
		failure += " (inferred)"
	} else if s.ExitCode != nil && *s.ExitCode != 0 {
		failure += fmt.Sprintf(" (exit %d)", *s.ExitCode)
	}
	add(s.Error, failure)
	add(s.Outcome == record.Denied, "denied")
	add(s.Outcome == record.Unfinished, "unfinished")
	add(s.Help, "help")
	add(s.Opened != "", "skill "+s.Opened)
	add(s.Repeated, "repeated read")
	add(s.Subagent, "subagent")
	return marks
}

// figures returns the run's value of each metric, after its label.
func figures(run *record.Run, metrics []record.Metric) []string {
	var texts []string
	for _, m := range metrics {
		text := m.Label() + " " + figure.Cell(m, metric(run, m)).Text
		if slices.Contains(run.Inferred, m) {
			text += " (inferred)"
		}
		texts = append(texts, text)
	}
	return texts
}

// facts are what is known of a run besides its figures and steps.
func facts(run *record.Run) []render.Item {
	var items []render.Item
	if run.Status != record.Completed {
		items = append(items, render.Item{Label: "ended", Tone: render.Warn, Text: ending(run)})
	}
	for _, f := range run.Findings {
		if f.Kind != record.Simulated {
			item := render.Item{Label: string(f.Kind), Tone: render.Warn, Quote: f.Evidence}
			if measure.Invalidates(f.Kind) {
				item.Tone = render.Bad
			}
			items = append(items, item)
		}
	}
	for _, c := range run.Checks {
		items = append(items, checkItem(c))
	}
	if len(run.Checks) == 0 && run.Passed == nil {
		items = append(items, render.Item{Label: "checks", Text: notGraded})
	}
	if len(run.Changes) > 0 {
		var list strings.Builder
		for _, c := range run.Changes {
			fmt.Fprintf(&list, "%-8s %s\n", c.Kind, c.Path)
		}
		items = append(items, render.Item{Label: "changed", Text: prose.Count(len(run.Changes), "file"), Quote: list.String()})
	}
	return items
}
