// Package agystream decodes the output of "agy -p --output-format stream-json".
//
// Rounds and tokens are exact, and agy counts its own steps. Only later releases give a
// command's exit code; without it, errors are inferred from the output. If steps are
// missing from a transcript, only the total of its tokens is known.
package agystream

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// Format describes the agy format to a transcript.Parser.
func Format() transcript.Format {
	return transcript.Format{
		Name: "agy",
		Matches: func(e loose.Fields) bool {
			return e.Is("event", "init", "step_update", "result") && e.Has(e.Text("event"))
		},
		NewDecoder: func(b *transcript.Builder) transcript.Decoder { return &decoder{Builder: b} },
		SharedDir:  "/antigravity-cli/scratch",
	}
}

// decoder reads the Antigravity CLI's stream-json, in which a step comes
// once for each of its states.
type decoder struct {
	*transcript.Builder
	// finished remembers the latest steps that were done, since agy may repeat one.
	// Step i is stored as i+1, at i modulo the length.
	finished [64]uint
	next     uint // the index after the highest so far
	skipped  bool // an index was left out
	totalled bool // the result gave the tokens
	denied   int
}

type event struct {
	Event string `json:"event"`
	Init  struct {
		Cwd   string `json:"cwd"`
		Model string `json:"model"`
	} `json:"init"`
	Step   step   `json:"step_update"`
	Result result `json:"result"`
}

type step struct {
	Index uint   `json:"step_index"`
	State string `json:"state"`
	Type  string `json:"step_type"`
	Text  string `json:"text_delta"`
	Usage usage  `json:"usage"`
	Tool  string `json:"tool_name"`
	Info  struct {
		Parameters loose.Raw `json:"parameters"`
		Output     string    `json:"output"`
		Error      loose.Raw `json:"error"`
	} `json:"tool_info"`
}

type result struct {
	Status   string      `json:"status"`
	Reason   string      `json:"finished_reason"`
	Response string      `json:"response"`
	Error    string      `json:"error"`
	Seconds  float64     `json:"duration_seconds"`
	Usage    usage       `json:"usage"`
	Denied   []loose.Raw `json:"denied_actions"`
}

// usage has the fields of record.Usage, so that it converts to it.
type usage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_tokens"`
	CacheWrite int64 `json:"-"`
	Output     int64 `json:"output_tokens"`
}

func (d *decoder) Decode(line []byte) error {
	var e event
	if err := loose.Unmarshal(line, &e); err != nil {
		return err
	}
	switch e.Event {
	case "init":
		d.Trace.Workspace, d.Trace.Model = e.Init.Cwd, e.Init.Model
	case "step_update":
		d.step(&e.Step)
	case "result":
		d.conclude(&e.Result)
	}
	return nil
}

func (d *decoder) step(s *step) {
	slot := &d.finished[s.Index%uint(len(d.finished))]
	if *slot == s.Index+1 {
		return
	}
	d.skipped, d.next = d.skipped || s.Index > d.next, max(d.next, s.Index+1)
	done := s.State == "DONE" || s.State == "ERROR"
	if done {
		*slot = s.Index + 1
		transcript.Increment(&d.Trace.Steps)
		d.AddUsage(record.Usage(s.Usage))
	}
	switch s.Type {
	case "agent_response":
		d.SayPart(s.Text)
		if done {
			d.Flush()
			d.CountRound()
		}
	case "tool":
		d.tool(s, done)
	}
}

func (d *decoder) tool(s *step, done bool) {
	id := strconv.FormatUint(uint64(s.Index), 10)
	var call transcript.Step
	if open := d.OpenCall(id); open != nil && (s.Info.Parameters == nil || open.Input == string(s.Info.Parameters)) {
		call = *open
	} else {
		call = transcript.NewCall(id, s.Tool, s.Info.Parameters)
	}
	if !done {
		d.BeginCall(call)
		return
	}
	call.Output, call.Outcome = s.Info.Output, transcript.OutcomeOf(s.State == "DONE")
	if s.State == "ERROR" {
		message := loose.Object(s.Info.Error).Text("message")
		call.Output = cmp.Or(call.Output, message)
		if strings.Contains(message, "denied permission") || strings.HasPrefix(message, "permission check failed") {
			call.Outcome = record.Denied
			d.denied++
		}
	} else if call.Tool == transcript.ToolBash {
		call.Outcome = record.Unreported
		call.ExitCode, call.Output = splitExitCode(call.Output)
	}
	d.EndCall(call)
}

// splitExitCode takes the exit code from the sentence with which later releases start a
// command's output. Only the start is searched, since the command may print the same words.
func splitExitCode(output string) (code *int, rest string) {
	const header = 160 // room for the lines that say when the command ran
	const sentence = "The command exited with code "
	at := strings.Index(output[:min(len(output), header)], sentence)
	if at < 0 {
		return nil, output
	}
	code, rest = transcript.NumberAfter(output[at:], sentence)
	if code == nil {
		return nil, output
	}
	rest = strings.TrimPrefix(strings.TrimLeft(rest, ". \t\r\n"), "Output:")
	return code, strings.TrimLeft(rest, "\t\r\n")
}

func (d *decoder) conclude(r *result) {
	d.Flush()
	if total := transcript.KnownUsage(record.Usage(r.Usage)); total != nil {
		if d.skipped && d.Trace.Usage != nil && d.Trace.Usage.Total() < total.Total() {
			// Steps are missing from the transcript, and their tokens with them. So some were
			// requests, and the others may have been calls.
			d.Trace.Rounds, d.Trace.Steps, d.Trace.Accuracy.Calls = nil, nil, transcript.Partial
		}
		d.SetUsage(*total)
		d.totalled = true
	}
	d.SetSeconds(r.Seconds)
	d.Trace.Denials = max(0, len(r.Denied)-d.denied)
	d.Trace.Answer = cmp.Or(r.Response, d.Trace.Answer)
	succeeded := r.Status == "SUCCESS" && r.Error == ""
	switch {
	case r.Reason == "print_timeout", strings.Contains(r.Error, TimedOut):
		d.Stop(ending.For(record.CauseTimeout, r.Error))
	case len(r.Denied) > 0 && (r.Response == "" || !succeeded):
		d.Stop(ending.For(record.CauseDenied, "a tool was denied: "+string(r.Denied[0])))
	case !succeeded:
		d.Stop(ending.FromError(cmp.Or(r.Error, "the run ended with status "+r.Status), 0))
	case d.Trace.Answer == "" && d.Trace.Usage == nil && d.Trace.Rounds == nil:
		d.Stop(ending.For(record.CauseCrash, "the run reported success, with no answer and no tokens"))
	default:
		d.Stop(record.Stop{Status: record.Completed})
	}
}

func (d *decoder) Finish() {
	if d.Lost > 0 && !d.totalled {
		d.Trace.Usage = nil
	}
}

// TimedOut is how agy says that --print-timeout passed. Some releases say it
// on stderr alone, and report success.
const TimedOut = "print timeout after"
