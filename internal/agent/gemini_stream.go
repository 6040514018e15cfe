package agent

import (
	"cmp"
	"strings"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

func geminiStream() stream {
	return stream{
		name: "gemini",
		knows: func(e fields) bool {
			return e.is("type", "init") && e.has("session_id", "model") ||
				e.is("type", "message") && e.has("role", "timestamp") ||
				e.is("type", "tool_use", "tool_result") && e.has("tool_id") ||
				e.is("type", "result") && e.has("status", "stats")
		},
		open: func(f *fold) decoder { return &geminiDecoder{fold: f} },
	}
}

// geminiDecoder reads Gemini CLI's stream-json. That does not mark requests,
// so one is counted whenever the model speaks after the tools have.
type geminiDecoder struct {
	*fold
	inRound bool
	fault   string // the latest error, which a result may not repeat
}

type geminiEvent struct {
	Type       string  `json:"type"`
	Model      string  `json:"model"`
	Role       string  `json:"role"`
	Content    content `json:"content"`
	ToolName   string  `json:"tool_name"`
	ToolID     string  `json:"tool_id"`
	Parameters rawJSON `json:"parameters"`
	Status     string  `json:"status"`
	Output     string  `json:"output"`
	Message    string  `json:"message"`
	Error      struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"error"`
	Stats struct {
		geminiTokens
		Duration float64                 `json:"duration_ms"`
		Models   map[string]geminiTokens `json:"models"`
	} `json:"stats"`
}

type geminiTokens struct {
	Total  int64 `json:"total_tokens"`
	Input  int64 `json:"input_tokens"` // with the cached ones
	Cached int64 `json:"cached"`
}

// usage takes the output from the total, as output_tokens leaves out reasoning.
func (t geminiTokens) usage() record.Usage {
	return record.Usage{Input: t.Input - t.Cached, CacheRead: t.Cached, Output: t.Total - t.Input}
}

func (d *geminiDecoder) event(line []byte) error {
	var e geminiEvent
	if err := unmarshal(line, &e); err != nil {
		return err
	}
	switch e.Type {
	case "init":
		if !strings.HasPrefix(e.Model, "auto") {
			d.trace.Model = e.Model
		}
	case "message":
		if e.Role == "assistant" {
			d.modelSpeaks()
			d.sayPart(string(e.Content))
		}
	case "tool_use":
		d.modelSpeaks()
		d.begin(toolCall(e.ToolID, e.ToolName, e.Parameters))
	case "tool_result":
		d.inRound = false
		if call := d.pending(e.ToolID); call != nil {
			d.end(e.complete(*call))
		}
	case "error":
		d.fault = e.Message
	case "result":
		d.conclude(&e)
	}
	return nil
}

func (d *geminiDecoder) modelSpeaks() {
	if !d.inRound {
		d.round()
		d.inRound, d.trace.RoundsInferred, d.fault = true, true, ""
	}
}

// complete adds a tool_result to its call.
func (e *geminiEvent) complete(call transcript.Step) transcript.Step {
	call.Output, call.Outcome = cmp.Or(e.Output, e.Error.Message), outcome(e.Status == "success")
	// Without --yolo the tools that need approval are not registered at all.
	withheld := e.Error.Type == "tool_not_registered" &&
		(call.Name == "run_shell_command" || call.Name == "write_file" || call.Name == "replace")
	switch {
	case e.Error.Type == "policy_violation", withheld:
		call.Outcome = record.Denied
	case call.Tool == transcript.ToolBash && strings.HasPrefix(call.Output, "Command terminated by signal: "):
		call.Outcome = record.Failed
	case call.Tool == transcript.ToolBash && call.Outcome == record.Succeeded:
		// A command that fails is a "success" too, and shows its exit code only
		// in place of empty output.
		call.Outcome = record.Unreported
		call.ExitCode, _ = numberAfter(call.Output, "Command exited with code: ")
	}
	return call
}

func (d *geminiDecoder) conclude(e *geminiEvent) {
	d.billTotal(e.Stats.usage())
	d.took(e.Stats.Duration / 1000)
	var most int64
	for model, t := range e.Stats.Models { // the router's model is there too
		if t.Total > most || t.Total == most && most > 0 && model < d.trace.Model {
			d.trace.Model, most = model, t.Total
		}
	}
	message := cmp.Or(e.Error.Message, d.fault)
	switch {
	case e.Error.Type == "FatalTurnLimitedError", strings.HasPrefix(d.fault, "Loop detected"),
		strings.HasPrefix(d.fault, "Maximum session turns"):
		d.stop(stopped(record.CauseTurns, message))
	case e.Status == "success":
		d.stop(record.Stop{Status: record.Completed})
	default:
		d.stop(failure(message, 0))
	}
}

func (*geminiDecoder) finish() {}
