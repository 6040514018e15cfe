package atif

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
	"github.com/bench/bench/report"
)

const notes = "Exported by bench. Each tool call is a step of its own, so steps are not model requests: extra.bench.metrics has the rounds."

func convert(r *report.Report, run *record.Run) (*trajectory, error) {
	prompt, err := report.Prompt(r.Recording, run)
	if err != nil {
		return nil, err
	}
	who := agent{Name: cmp.Or(run.Agent, "unknown"), Version: cmp.Or(run.AgentVersion, "unknown"), Model: cmp.Or(run.ModelUsed, run.Model)}
	main := &trajectory{Schema: version, Session: run.ID, Agent: who, Notes: notes}
	main.Steps = []step{{ID: 1, Time: run.Started, Source: "user", Message: prompt}}
	// A stream does not say which subagent took a step, so they share one trajectory.
	sub := &trajectory{Schema: version, ID: run.ID + "-subagents", Agent: who}
	trace, err := readrun.Steps(r.Recording.Experiment, run, r.Recording.Transcript, func(s transcript.Step) {
		if s.Subagent {
			sub.add(s)
		} else {
			main.add(s)
		}
	})
	if err != nil {
		return nil, err
	}
	if len(sub.Steps) > 0 {
		main.Subagents = []*trajectory{sub}
	}
	if trace.Answer != "" && strings.TrimSpace(main.Steps[len(main.Steps)-1].Message) != strings.TrimSpace(trace.Answer) {
		main.add(transcript.Step{Text: trace.Answer})
	}
	if r.Simulated() {
		main.Notes = "Simulated: no real model was behind this run. " + notes
	}
	main.Final = newTotals(run, trace.Usage, len(main.Steps))
	main.Extra.Bench = &outcome{
		Condition: run.Condition, Task: run.Task, Repeat: run.Repeat, Simulated: r.Simulated(), Stop: run.Stop,
		Passed: run.Passed, Metrics: run.Metrics, Inferred: run.Inferred, Checks: run.Checks, Findings: run.Findings,
	}
	return main, nil
}

func newTotals(run *record.Run, usage *record.Usage, steps int) totals {
	t := totals{Steps: steps}
	if usage != nil {
		t.Prompt, t.Completion, t.Cached = new(usage.Total()-usage.Output), &usage.Output, &usage.CacheRead
	}
	if cost, ok := run.Metrics[record.CostUSD]; ok {
		t.CostUSD = &cost
	}
	return t
}

// add appends s. A call joins what the agent said just before it.
func (t *trajectory) add(s transcript.Step) {
	n := len(t.Steps)
	if s.Tool == "" || n == 0 || t.Steps[n-1].Source != "agent" || t.Steps[n-1].Calls != nil {
		t.Steps = append(t.Steps, step{ID: n + 1, Source: "agent", Message: s.Text})
	}
	if s.Tool == "" {
		return
	}
	last := &t.Steps[len(t.Steps)-1]
	id := cmp.Or(s.ID, fmt.Sprintf("call-%d", last.ID))
	last.Calls = []call{{ID: id, Name: cmp.Or(s.Name, string(s.Tool)), Arguments: arguments(s)}}
	if s.Outcome != record.Unfinished {
		r := result{CallID: id, Content: s.Output}
		r.Extra.Outcome, r.Extra.ExitCode, r.Extra.Marks = s.Outcome, s.ExitCode, s.Marks
		last.Observation.Results = []result{r}
	}
}

// arguments returns the call's arguments as a JSON object. The format requires one, and some
// agents give a bare string instead.
func arguments(s transcript.Step) json.RawMessage {
	if input := strings.TrimSpace(s.Input); strings.HasPrefix(input, "{") && json.Valid([]byte(input)) {
		return json.RawMessage(strings.ToValidUTF8(input, "\uFFFD"))
	}
	data, _ := json.Marshal(struct { // strings always encode
		Command string `json:"command,omitempty"`
		Path    string `json:"path,omitempty"`
		Skill   string `json:"skill,omitempty"`
		Input   string `json:"input,omitempty"`
	}{s.Command, s.Path, s.Skill, s.Input})
	return data
}
