// Package atif decodes Harbor's Agent Trajectory Interchange Format, in which any agent's
// run may be stored.
//
// The format has no exit codes and does not say how a run ended. Rounds are inferred
// unless each step counts its requests.
package atif

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// Format describes the atif format to a transcript.Parser.
func Format() transcript.Format {
	return transcript.Format{
		Name:       "atif",
		Matches:    func(e loose.Fields) bool { return strings.HasPrefix(e.Text("schema_version"), "ATIF") },
		NewDecoder: func(b *transcript.Builder) transcript.Decoder { return &decoder{Builder: b} },
	}
}

// A decoder reads one trajectory, which is a single JSON object.
type decoder struct {
	*transcript.Builder
	turnOver bool // the agent's latest step called no tool
}

func (d *decoder) Decode(line []byte) error {
	var t trajectory
	if err := loose.Unmarshal(line, &t); err != nil || t.Schema == "" {
		return err
	}
	d.Trace.Version, d.Trace.Model = t.Agent.Version, t.Agent.Model
	usage, cost := d.trajectory(&t, false)
	d.AddUsage(usage)
	d.AddCost(cost)
	d.SetSeconds(t.seconds())
	d.Resume()
	if t.Continued == "" && slices.ContainsFunc(t.Steps, func(s step) bool { return s.Source == "agent" }) {
		d.Stop(record.Stop{Status: record.Completed})
	}
	if e := new(export); t.Extra.Has("bench") && loose.Unmarshal(t.Extra["bench"], e) == nil {
		d.restore(e)
	}
	return nil
}

// restore applies the figures that bench export stored beside a trajectory, so that an
// exported run measures as it did before.
func (d *decoder) restore(e *export) {
	t := &d.Trace
	t.Simulated, t.Rounds, t.Seconds = e.Simulated, nil, nil
	level := func(m record.Metric) transcript.Level { return transcript.InferredIf(slices.Contains(e.Inferred, m)) }
	t.Accuracy = transcript.Accuracy{Rounds: level(record.Rounds), Usage: level(record.Tokens), Calls: level(record.ToolCalls)}
	if _, counted := e.Metrics[record.ToolCalls]; !counted {
		t.Accuracy.Calls = transcript.Partial
	}
	if slices.Contains([]record.Status{record.Completed, record.Limit, record.InfraError, record.Incomplete}, e.Status) {
		d.Stop(e.Stop)
	}
	d.SetSeconds(e.Metrics[record.Seconds])
	if rounds, ok := e.Metrics[record.Rounds]; ok {
		t.Rounds = new(int(rounds))
	}
	if written := int64(e.Metrics[record.CacheWriteTokens]); t.Usage != nil && written > 0 && written <= t.Usage.Input {
		t.Usage.Input, t.Usage.CacheWrite = t.Usage.Input-written, written
	}
}

// trajectory emits the steps and returns what they cost. Some writers count subagents in
// final_metrics and some do not, so it takes the larger of that total and the sum over the
// steps.
func (d *decoder) trajectory(t *trajectory, subagent bool) (usage record.Usage, cost float64) {
	for i := range t.Steps {
		if s := &t.Steps[i]; !s.Copied {
			d.step(s, subagent)
			m := s.Metrics
			usage.Add(record.Usage{Input: m.Prompt - m.Cached, CacheRead: m.Cached, Output: m.Completion})
			cost += m.Cost
		}
	}
	for i := range t.Subagents {
		u, c := d.trajectory(&t.Subagents[i], true)
		usage.Add(u)
		cost += c
	}
	if f := t.Final; f.Prompt+f.Completion >= usage.Total() {
		usage = record.Usage{Input: f.Prompt - f.Cached, CacheRead: f.Cached, Output: f.Completion}
	}
	return usage, max(cost, t.Final.Cost)
}

func (d *decoder) step(s *step, subagent bool) {
	if !subagent {
		d.followTurns(s)
	}
	if s.Source == "agent" {
		if !subagent {
			d.countRequests(s)
		}
		d.Say(string(s.Message), subagent)
	}
	for _, c := range s.Calls {
		call := transcript.NewCall(c.ID, c.Name, c.Arguments)
		call.Subagent = subagent
		d.BeginCall(call)
	}
	for _, r := range s.Observation.Results {
		// A terminal agent gives one result for all the commands of a step. It goes to the
		// last.
		if r.CallID == "" && len(s.Calls) > 0 {
			r.CallID = s.Calls[len(s.Calls)-1].ID
			for _, c := range s.Calls[:len(s.Calls)-1] {
				d.result(result{CallID: c.ID})
			}
		}
		d.result(r)
	}
}

// followTurns decides what becomes of the answer when a new turn starts. After Claude Code's
// notice that a background task has ended, the answer so far is kept. After a message from the
// user, it is dropped.
func (d *decoder) followTurns(s *step) {
	switch notice := strings.Contains(string(s.Message), "<task-notification>"); {
	case s.Source == "agent":
		d.turnOver = len(s.Calls) == 0
	case notice && d.turnOver:
		d.KeepAnswer()
	case !notice && s.Source == "user" && d.Trace.Answer != "":
		d.EarlierAnswers = nil
	}
}

func (d *decoder) result(r result) {
	call := d.OpenCall(r.CallID)
	if call == nil {
		return
	}
	extra := loose.Object(r.Extra)
	call.Output, call.Outcome = string(r.Content), record.Unreported
	call.ExitCode, _ = transcript.NumberAfter(string(extra["exit_code"]), "")
	if extra.Is("outcome", string(record.Succeeded), string(record.Failed), string(record.Denied), string(record.Unfinished)) {
		call.Outcome = record.Outcome(extra.Text("outcome"))
	}
	d.EndCall(*call)
}

func (d *decoder) countRequests(s *step) {
	d.Trace.Model = cmp.Or(d.Trace.Model, s.Model)
	if s.Requests == nil {
		d.Trace.Accuracy.Rounds = transcript.Inferred
	}
	if n := *cmp.Or(s.Requests, new(uint16(1))); n > 0 {
		d.CountRound()
		*d.Trace.Rounds += int(n) - 1
	}
}

// seconds is the time from the first step to the last, or 0.
func (t *trajectory) seconds() float64 {
	if len(t.Steps) == 0 {
		return 0
	}
	first, err1 := time.Parse(time.RFC3339, t.Steps[0].Time)
	last, err2 := time.Parse(time.RFC3339, t.Steps[len(t.Steps)-1].Time)
	if err1 != nil || err2 != nil {
		return 0
	}
	return last.Sub(first).Seconds()
}

func (*decoder) Finish() {}
