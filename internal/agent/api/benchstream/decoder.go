// Package benchstream is bench's own transcript format, which the built-in agents write
// and any program behind --agent-cmd may print.
//
// A sum is unknown if some round lacks its part, unless the end event gives the total.
package benchstream

import (
	"cmp"
	"strconv"

	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// An Event is a line of our own stream, which docs/agents.md describes. It
// is flat, and all but Type is optional, so that a shell script can print it.
type Event struct {
	Bench int    `json:"bench,omitempty"` // the stream's version, on its first line
	Type  string `json:"type"`            // start, round, call, tool, retry or end

	Model     string   `json:"model,omitempty"`
	Version   string   `json:"version,omitempty"`
	Workspace string   `json:"workspace,omitempty"`
	Skills    []string `json:"skills,omitzero"`
	Simulated bool     `json:"simulated,omitempty"`

	Text    string        `json:"text,omitempty"`
	Usage   *record.Usage `json:"usage,omitempty"`
	CostUSD *float64      `json:"cost_usd,omitempty"`

	ID       string    `json:"id,omitempty"`
	Tool     string    `json:"tool,omitempty"`
	Input    loose.Raw `json:"input,omitempty"`
	Command  string    `json:"command,omitempty"`
	Path     string    `json:"path,omitempty"`
	Skill    string    `json:"skill,omitempty"`
	Output   string    `json:"output,omitempty"`
	ExitCode *int      `json:"exit_code,omitempty"`
	Failed   *bool     `json:"failed,omitempty"`

	Answer     string       `json:"answer,omitempty"`
	Seconds    *float64     `json:"seconds,omitempty"`
	Error      string       `json:"error,omitempty"`
	Cause      record.Cause `json:"cause,omitempty"`
	RetryAfter float64      `json:"retry_after,omitempty"`
}

// Format describes the bench format to a transcript.Parser.
func Format() transcript.Format {
	return transcript.Format{
		Name:       "bench",
		Matches:    func(f loose.Fields) bool { return string(f["bench"]) == "1" && f.Has("type") },
		NewDecoder: func(b *transcript.Builder) transcript.Decoder { return &decoder{Builder: b} },
	}
}

type decoder struct {
	*transcript.Builder
	calls int
	// These are set if some round gave no tokens, or no cost. The sum is then unknown.
	lacksUsage, lacksCost bool
	ended                 bool
}

func (d *decoder) Decode(line []byte) error {
	var e Event
	if err := loose.Unmarshal(line, &e); err != nil {
		return err
	}
	d.Trace.Model = cmp.Or(e.Model, d.Trace.Model)
	d.Trace.Simulated = cmp.Or(e.Simulated, d.Trace.Simulated)
	switch e.Type {
	case "start":
		d.Trace.Version, d.Trace.Workspace, d.Trace.Skills = e.Version, e.Workspace, e.Skills
	case "round":
		d.readRound(&e)
	case "call":
		d.BeginCall(d.step(&e))
	case "tool":
		d.EndCall(d.step(&e))
	case "retry":
		d.Trace.Retrying = new(e.stop())
	case "end":
		d.readEnd(&e)
	}
	return nil
}

func (d *decoder) readRound(e *Event) {
	d.CountRound()
	d.Say(e.Text, false)
	d.addUsageAndCost(e)
	d.lacksUsage = d.lacksUsage || e.Usage == nil
	d.lacksCost = d.lacksCost || e.CostUSD == nil
}

func (d *decoder) addUsageAndCost(e *Event) {
	if e.Usage != nil {
		d.AddUsage(*e.Usage)
	}
	if e.CostUSD != nil {
		d.AddCost(*e.CostUSD)
	}
}

// readEnd takes totals, where the event has them, over the sum of the rounds.
func (d *decoder) readEnd(e *Event) {
	d.checkLost()
	d.ended = true
	if e.Usage != nil {
		d.Trace.Usage, d.lacksUsage = nil, false
	}
	if e.CostUSD != nil {
		d.Trace.CostUSD, d.lacksCost = nil, false
	}
	d.addUsageAndCost(e)
	if e.Answer != d.Trace.Answer {
		d.Say(e.Answer, false)
	}
	if e.Seconds != nil && *e.Seconds >= 0 {
		d.Trace.Seconds = e.Seconds
	}
	if e.Error == "" && e.Cause == "" {
		d.Stop(record.Stop{Status: record.Completed})
	} else {
		d.Stop(e.stop())
	}
}

// step describes a call. A result adds to the call of the same ID, if one is open.
func (d *decoder) step(e *Event) transcript.Step {
	d.calls++
	s := transcript.NewCall(cmp.Or(e.ID, "#"+strconv.Itoa(d.calls)), cmp.Or(e.Tool, "bash"), e.Input)
	if open := d.OpenCall(e.ID); open != nil {
		s = *open
	}
	s.Command = cmp.Or(e.Command, s.Command)
	s.Path = cmp.Or(e.Path, s.Path)
	s.Skill = cmp.Or(e.Skill, s.Skill)
	s.Output, s.ExitCode, s.Outcome = e.Output, e.ExitCode, record.Unreported
	if e.Failed != nil {
		s.Outcome = transcript.OutcomeOf(!*e.Failed)
	} else if s.Tool != transcript.ToolBash {
		s.Outcome = record.Succeeded
	}
	return s
}

func (e *Event) stop() record.Stop {
	stop := ending.FromError(e.Error, 0)
	if e.Cause != "" {
		stop = ending.For(e.Cause, e.Error)
	}
	stop.RetryAfter = cmp.Or(max(e.RetryAfter, 0), stop.RetryAfter)
	return stop
}

// checkLost makes the sums unknown if an event was lost before the end, since it may have been
// a round.
func (d *decoder) checkLost() {
	if d.Lost > 0 && !d.ended {
		d.Trace.Rounds, d.lacksUsage, d.lacksCost = nil, true, true
	}
}

func (d *decoder) Finish() {
	d.checkLost()
	if d.lacksUsage {
		d.Trace.Usage = nil
	}
	if d.lacksCost {
		d.Trace.CostUSD = nil
	}
}
