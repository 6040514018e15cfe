package agent

import (
	"cmp"
	"strconv"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A benchEvent is a line of our own stream, which docs/transcripts.md describes. It
// is flat, and all but Type is optional, so that a shell script can print it.
type benchEvent struct {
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

	ID       string  `json:"id,omitempty"`
	Tool     string  `json:"tool,omitempty"`
	Input    rawJSON `json:"input,omitempty"`
	Command  string  `json:"command,omitempty"`
	Path     string  `json:"path,omitempty"`
	Skill    string  `json:"skill,omitempty"`
	Output   string  `json:"output,omitempty"`
	ExitCode *int    `json:"exit_code,omitempty"`
	Failed   *bool   `json:"failed,omitempty"`

	Answer     string       `json:"answer,omitempty"`
	Seconds    *float64     `json:"seconds,omitempty"`
	Error      string       `json:"error,omitempty"`
	Cause      record.Cause `json:"cause,omitempty"`
	RetryAfter float64      `json:"retry_after,omitempty"`
}

func benchStream() stream {
	return stream{
		name:  "bench",
		knows: func(f fields) bool { return string(f["bench"]) == "1" && f.has("type") },
		open:  func(f *fold) decoder { return &benchDecoder{fold: f} },
	}
}

type benchDecoder struct {
	*fold
	calls int
	// A sum that lacks a round would pass for the whole, so it is unknown.
	lacksUsage, lacksCost bool
	ended                 bool
}

func (d *benchDecoder) event(line []byte) error {
	var e benchEvent
	if err := unmarshal(line, &e); err != nil {
		return err
	}
	override(&d.trace.Model, e.Model)
	override(&d.trace.Simulated, e.Simulated)
	switch e.Type {
	case "start":
		d.trace.Version, d.trace.Workspace, d.trace.Skills = e.Version, e.Workspace, e.Skills
	case "round":
		d.readRound(&e)
	case "call":
		d.begin(d.step(&e))
	case "tool":
		d.end(d.step(&e))
	case "retry":
		d.trace.Retrying = new(e.stop())
	case "end":
		d.readEnd(&e)
	}
	return nil
}

func (d *benchDecoder) readRound(e *benchEvent) {
	d.round()
	d.say(e.Text, false)
	d.pay(e)
	d.lacksUsage = d.lacksUsage || e.Usage == nil
	d.lacksCost = d.lacksCost || e.CostUSD == nil
}

func (d *benchDecoder) pay(e *benchEvent) {
	if e.Usage != nil {
		d.bill(*e.Usage)
	}
	if e.CostUSD != nil {
		d.charge(*e.CostUSD)
	}
}

// readEnd takes totals, where the event has them, over the sum of the rounds.
func (d *benchDecoder) readEnd(e *benchEvent) {
	d.checkLost()
	d.ended = true
	if e.Usage != nil {
		d.trace.Usage, d.lacksUsage = nil, false
	}
	if e.CostUSD != nil {
		d.trace.CostUSD, d.lacksCost = nil, false
	}
	d.pay(e)
	if e.Answer != d.trace.Answer {
		d.say(e.Answer, false)
	}
	if e.Seconds != nil && *e.Seconds >= 0 {
		d.trace.Seconds = e.Seconds
	}
	if e.Error == "" && e.Cause == "" {
		d.stop(record.Stop{Status: record.Completed})
	} else {
		d.stop(e.stop())
	}
}

// step describes a call. A result adds to the call of the same ID, if one is open.
func (d *benchDecoder) step(e *benchEvent) transcript.Step {
	d.calls++
	s := toolCall(cmp.Or(e.ID, "#"+strconv.Itoa(d.calls)), cmp.Or(e.Tool, "bash"), e.Input)
	if open := d.pending(e.ID); open != nil {
		s = *open
	}
	override(&s.Command, e.Command)
	override(&s.Path, e.Path)
	override(&s.Skill, e.Skill)
	s.Output, s.ExitCode, s.Outcome = e.Output, e.ExitCode, record.Unreported
	if e.Failed != nil {
		s.Outcome = outcome(!*e.Failed)
	} else if s.Tool != transcript.ToolBash {
		s.Outcome = record.Succeeded
	}
	return s
}

func (e *benchEvent) stop() record.Stop {
	stop := failure(e.Error, 0)
	if e.Cause != "" {
		stop = stopped(e.Cause, e.Error)
	}
	override(&stop.RetryAfter, max(e.RetryAfter, 0))
	return stop
}

// checkLost allows that a lost event was a round.
func (d *benchDecoder) checkLost() {
	if d.lost > 0 && !d.ended {
		d.trace.Rounds, d.lacksUsage, d.lacksCost = nil, true, true
	}
}

func (d *benchDecoder) finish() {
	d.checkLost()
	if d.lacksUsage {
		d.trace.Usage = nil
	}
	if d.lacksCost {
		d.trace.CostUSD = nil
	}
}
