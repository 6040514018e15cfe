package agent

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

func agyStream() stream {
	return stream{
		name: "agy",
		knows: func(e fields) bool {
			return e.is("event", "init", "step_update", "result") && e.has(e.text("event"))
		},
		open: func(f *fold) decoder { return &agyDecoder{fold: f} },
	}
}

// agyDecoder reads the Antigravity CLI's stream-json, in which a step comes
// once for each of its states.
type agyDecoder struct {
	*fold
	latest   agyEvent // kept here to spare an allocation for each line
	finished [64]uint // the latest finished steps, as index+1 at index modulo the length
	next     uint     // the index after the highest so far
	skipped  bool     // an index was left out
	totalled bool     // the result gave the tokens
	denied   int
}

type agyEvent struct {
	Event string `json:"event"`
	Init  struct {
		Cwd   string `json:"cwd"`
		Model string `json:"model"`
	} `json:"init"`
	Step   agyStep   `json:"step_update"`
	Result agyResult `json:"result"`
}

type agyStep struct {
	Index uint     `json:"step_index"`
	State string   `json:"state"`
	Type  string   `json:"step_type"`
	Text  string   `json:"text_delta"`
	Usage agyUsage `json:"usage"`
	Tool  string   `json:"tool_name"`
	Info  struct {
		Parameters rawJSON `json:"parameters"`
		Output     string  `json:"output"`
		Error      rawJSON `json:"error"`
	} `json:"tool_info"`
}

type agyResult struct {
	Status   string    `json:"status"`
	Reason   string    `json:"finished_reason"`
	Response string    `json:"response"`
	Error    string    `json:"error"`
	Seconds  float64   `json:"duration_seconds"`
	Usage    agyUsage  `json:"usage"`
	Denied   []rawJSON `json:"denied_actions"`
}

// agyUsage has the fields of record.Usage, so that it converts to it.
type agyUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_tokens"`
	CacheWrite int64 `json:"-"`
	Output     int64 `json:"output_tokens"`
}

func (d *agyDecoder) event(line []byte) error {
	e := &d.latest
	*e = agyEvent{}
	if err := unmarshal(line, e); err != nil {
		return err
	}
	switch e.Event {
	case "init":
		d.trace.Workspace, d.trace.Model = e.Init.Cwd, e.Init.Model
	case "step_update":
		d.step(&e.Step)
	case "result":
		d.conclude(&e.Result)
	}
	return nil
}

func (d *agyDecoder) step(s *agyStep) {
	slot := &d.finished[s.Index%uint(len(d.finished))]
	if *slot == s.Index+1 {
		return
	}
	d.skipped, d.next = d.skipped || s.Index > d.next, max(d.next, s.Index+1)
	done := s.State == "DONE" || s.State == "ERROR"
	if done {
		*slot = s.Index + 1
		count(&d.trace.Steps)
		d.bill(record.Usage(s.Usage))
	}
	switch s.Type {
	case "agent_response":
		d.sayPart(s.Text)
		if done {
			d.flush()
			d.round()
		}
	case "tool":
		d.tool(s, done)
	}
}

func (d *agyDecoder) tool(s *agyStep, done bool) {
	id := strconv.FormatUint(uint64(s.Index), 10)
	var call transcript.Step
	if open := d.pending(id); open != nil && (s.Info.Parameters == nil || open.Input == string(s.Info.Parameters)) {
		call = *open
	} else {
		call = toolCall(id, s.Tool, s.Info.Parameters)
	}
	if !done {
		d.begin(call)
		return
	}
	call.Output, call.Outcome = s.Info.Output, outcome(s.State == "DONE")
	if s.State == "ERROR" {
		message := arguments(s.Info.Error).text("message")
		call.Output = cmp.Or(call.Output, message)
		if strings.Contains(message, "denied permission") || strings.HasPrefix(message, "permission check failed") {
			call.Outcome = record.Denied
			d.denied++
		}
	} else if call.Tool == transcript.ToolBash {
		call.Outcome = record.Unreported
		call.ExitCode, call.Output = agyExit(call.Output)
	}
	d.end(call)
}

// agyExit splits off the sentence with which later releases start a command's
// output. Further in, it would be the command's own text.
func agyExit(output string) (code *int, rest string) {
	const header = 160 // room for the lines that say when the command ran
	const sentence = "The command exited with code "
	at := strings.Index(output[:min(len(output), header)], sentence)
	if at < 0 {
		return nil, output
	}
	if code, rest = numberAfter(output[at:], sentence); code == nil {
		return nil, output
	}
	rest = strings.TrimPrefix(strings.TrimLeft(rest, ". \t\r\n"), "Output:")
	return code, strings.TrimLeft(rest, "\t\r\n")
}

func (d *agyDecoder) conclude(r *agyResult) {
	d.flush()
	if total := known(record.Usage(r.Usage)); total != nil {
		if d.skipped && d.trace.Usage != nil && d.trace.Usage.Total() < total.Total() {
			// Some of the missing steps were requests, and any other may have been a call.
			d.trace.Rounds, d.trace.Steps, d.trace.CallsMissing = nil, nil, true
		}
		d.billTotal(*total)
		d.totalled = true
	}
	d.took(r.Seconds)
	d.trace.Denials = max(0, len(r.Denied)-d.denied)
	d.trace.Answer = cmp.Or(r.Response, d.trace.Answer)
	succeeded := r.Status == "SUCCESS" && r.Error == ""
	switch {
	case r.Reason == "print_timeout", strings.Contains(r.Error, agyTimedOut):
		d.stop(stopped(record.CauseTimeout, r.Error))
	case len(r.Denied) > 0 && (r.Response == "" || !succeeded):
		d.stop(stopped(record.CauseDenied, "a tool was denied: "+string(r.Denied[0])))
	case !succeeded:
		d.stop(failure(cmp.Or(r.Error, "the run ended with status "+r.Status), 0))
	case d.trace.Answer == "" && d.trace.Usage == nil && d.trace.Rounds == nil:
		d.stop(stopped(record.CauseCrash, "the run reported success, with no answer and no tokens"))
	default:
		d.stop(record.Stop{Status: record.Completed})
	}
}

func (d *agyDecoder) finish() {
	if d.lost > 0 && !d.totalled {
		d.trace.Usage = nil
	}
}
