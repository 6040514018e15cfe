package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/record"
)

// A TaskSummary is a task as bench understood it.
type TaskSummary struct {
	Name   string         `json:"name"`
	Prompt string         `json:"prompt"`
	System string         `json:"system,omitempty"`
	Inputs []InputSummary `json:"inputs"`
	Setup  []string       `json:"setup,omitempty"`
	Checks []CheckSummary `json:"checks"`
}

// An InputSummary is a file or folder that a task's workspace starts with.
type InputSummary struct {
	From    string `json:"from,omitempty"` // empty for text that the suite holds
	To      string `json:"to,omitempty"`   // empty if it is missing
	Missing bool   `json:"missing,omitempty"`
}

// A CheckSummary is a check, and whether it counts towards the score.
type CheckSummary struct {
	record.Check
	Scored bool `json:"scored"`
}

func (p *Plan) summarizeTasks() []TaskSummary {
	scrub := p.scrubber()
	summaries := make([]TaskSummary, len(p.suite.Tasks))
	for i, task := range p.suite.Tasks {
		s := TaskSummary{
			Name: task.Name, Prompt: scrub.String(task.Prompt), System: scrub.String(task.System),
			Inputs: []InputSummary{}, Checks: []CheckSummary{},
		}
		for _, f := range task.Files {
			s.Inputs = append(s.Inputs, InputSummary{From: f.From, To: f.To})
		}
		for _, name := range task.Missing {
			s.Inputs = append(s.Inputs, InputSummary{From: name, Missing: true})
		}
		for _, command := range task.Setup {
			s.Setup = append(s.Setup, scrub.String(command))
		}
		for _, check := range p.Experiment.Tasks[i].Checks {
			s.Checks = append(s.Checks, CheckSummary{check, measure.Scored(p.Experiment, check)})
		}
		summaries[i] = s
	}
	return summaries
}

// Graded reports whether a run of the task gets a score.
func (t TaskSummary) Graded() bool {
	return slices.ContainsFunc(t.Checks, func(c CheckSummary) bool { return c.Scored })
}

// taskWarnings are what the audit would say of the tasks after the runs.
func taskWarnings(e *record.Experiment) []string {
	var naming []string
	for _, task := range e.Tasks {
		if measure.PromptNamesGuidance(e, task) {
			naming = append(naming, task.Name)
		}
	}
	if len(naming) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the prompt names the skill in %d of %d tasks, so the baseline is sent to look for a skill that it does not have; "+
		"write them as a user would: %s", len(naming), len(e.Tasks), strings.Join(naming, ", "))}
}
