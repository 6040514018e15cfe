package agent

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/bench/bench/record"
)

func atifStream() stream {
	return stream{
		name:  "atif",
		knows: func(e fields) bool { return strings.HasPrefix(e.text("schema_version"), "ATIF") },
		open:  func(f *fold) decoder { return &atifDecoder{fold: f} },
	}
}

// atifDecoder reads Harbor's Agent Trajectory Interchange Format, in which one
// object is the whole run. It has no exit codes and no word on how a run ended.
type atifDecoder struct {
	*fold
	turnOver bool // the agent's latest step called no tool
}

func (d *atifDecoder) event(line []byte) error {
	var t atifTrajectory
	if err := unmarshal(line, &t); err != nil || t.Schema == "" {
		return err
	}
	d.trace.Version, d.trace.Model = t.Agent.Version, t.Agent.Model
	usage, cost := d.trajectory(&t, false)
	d.bill(usage)
	d.charge(cost)
	d.took(t.seconds())
	d.resume()
	if t.Continued == "" && slices.ContainsFunc(t.Steps, func(s atifStep) bool { return s.Source == "agent" }) {
		d.stop(record.Stop{Status: record.Completed})
	}
	if export := new(atifExport); t.Extra.has("bench") && unmarshal(t.Extra["bench"], export) == nil {
		d.restore(export)
	}
	return nil
}

// restore takes back what a run lost by being exported.
func (d *atifDecoder) restore(e *atifExport) {
	t := &d.trace
	t.Simulated, t.Rounds, t.Seconds = e.Simulated, nil, nil
	_, counted := e.Metrics[record.ToolCalls]
	t.CallsMissing, t.OmitsCalls = !counted, slices.Contains(e.Inferred, record.ToolCalls)
	t.RoundsInferred, t.UsageInferred = slices.Contains(e.Inferred, record.Rounds), slices.Contains(e.Inferred, record.Tokens)
	if slices.Contains([]record.Status{record.Completed, record.Limit, record.InfraError, record.Incomplete}, e.Status) {
		d.stop(e.Stop)
	}
	d.took(e.Metrics[record.Seconds])
	if rounds, ok := e.Metrics[record.Rounds]; ok {
		t.Rounds = new(int(rounds))
	}
	if written := int64(e.Metrics[record.CacheWriteTokens]); t.Usage != nil && written > 0 && written <= t.Usage.Input {
		t.Usage.Input, t.Usage.CacheWrite = t.Usage.Input-written, written
	}
}

// trajectory emits the steps and returns what they cost. Writers differ on
// whether final_metrics covers subagents, so the larger total is the whole.
func (d *atifDecoder) trajectory(t *atifTrajectory, subagent bool) (usage record.Usage, cost float64) {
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

func (d *atifDecoder) step(s *atifStep, subagent bool) {
	if !subagent {
		d.followTurns(s)
	}
	if s.Source == "agent" {
		if !subagent {
			d.countRequests(s)
		}
		d.say(string(s.Message), subagent)
	}
	for _, c := range s.Calls {
		call := toolCall(c.ID, c.Name, c.Arguments)
		call.Subagent = subagent
		d.begin(call)
	}
	for _, r := range s.Observation.Results {
		if r.CallID == "" && len(s.Calls) > 0 { // one screen, after all of the step's commands
			r.CallID = s.Calls[len(s.Calls)-1].ID
			for _, c := range s.Calls[:len(s.Calls)-1] {
				d.result(atifResult{CallID: c.ID})
			}
		}
		d.result(r)
	}
}

// followTurns keeps the answer when Claude Code's notice of a background task
// starts a turn. A user's own message asks for a new answer.
func (d *atifDecoder) followTurns(s *atifStep) {
	switch notice := strings.Contains(string(s.Message), "<task-notification>"); {
	case s.Source == "agent":
		d.turnOver = len(s.Calls) == 0
	case notice && d.turnOver:
		d.keepAnswer()
	case !notice && s.Source == "user" && d.trace.Answer != "":
		d.kept = nil
	}
}

func (d *atifDecoder) result(r atifResult) {
	call := d.pending(r.CallID)
	if call == nil {
		return
	}
	extra := arguments(r.Extra)
	call.Output, call.Outcome = string(r.Content), record.Unreported
	call.ExitCode, _ = numberAfter(string(extra["exit_code"]), "")
	if extra.is("outcome", string(record.Succeeded), string(record.Failed), string(record.Denied), string(record.Unfinished)) {
		call.Outcome = record.Outcome(extra.text("outcome"))
	}
	d.end(*call)
}

func (d *atifDecoder) countRequests(s *atifStep) {
	d.trace.Model = cmp.Or(d.trace.Model, s.Model)
	d.trace.RoundsInferred = d.trace.RoundsInferred || s.Requests == nil
	if n := *cmp.Or(s.Requests, new(uint16(1))); n > 0 {
		d.round()
		*d.trace.Rounds += int(n) - 1
	}
}

// seconds is the time from the first step to the last, or 0.
func (t *atifTrajectory) seconds() float64 {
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

func (*atifDecoder) finish() {}
