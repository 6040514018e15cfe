// Package geministream decodes the output of "gemini --output-format stream-json".
//
// Rounds are inferred from the order of events, and most commands have no exit code. A
// transcript that was cut off has no tokens. Package gemini fills these gaps from Gemini
// CLI's own log.
package geministream

import (
	"cmp"
	"strings"

	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// Format describes the gemini format to a transcript.Parser.
func Format() transcript.Format {
	return transcript.Format{
		Name: "gemini",
		Matches: func(e loose.Fields) bool {
			return e.Is("type", "init") && e.Has("session_id", "model") ||
				e.Is("type", "message") && e.Has("role", "timestamp") ||
				e.Is("type", "tool_use", "tool_result") && e.Has("tool_id") ||
				e.Is("type", "result") && e.Has("status", "stats")
		},
		NewDecoder:     func(b *transcript.Builder) transcript.Decoder { return &decoder{Builder: b} },
		BuiltInSkills:  []string{"antigravity-support", "skill-creator"},
		StartupNotices: []string{"YOLO mode", "Ripgrep is"},
	}
}

// A decoder reads Gemini CLI's stream-json. The stream does not mark model requests, so one is
// counted whenever the model speaks after a tool's result.
type decoder struct {
	*transcript.Builder
	inRound bool
	fault   string // the latest error, which a result may not repeat
}

type event struct {
	Type       string     `json:"type"`
	Model      string     `json:"model"`
	Role       string     `json:"role"`
	Content    loose.Text `json:"content"`
	ToolName   string     `json:"tool_name"`
	ToolID     string     `json:"tool_id"`
	Parameters loose.Raw  `json:"parameters"`
	Status     string     `json:"status"`
	Output     string     `json:"output"`
	Message    string     `json:"message"`
	Error      struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"error"`
	Stats struct {
		Tokens
		Duration float64           `json:"duration_ms"`
		Models   map[string]Tokens `json:"models"`
	} `json:"stats"`
}

// Tokens is Gemini CLI's count of tokens.
type Tokens struct {
	Total  int64 `json:"total_tokens"`
	Input  int64 `json:"input_tokens"` // with the cached ones
	Cached int64 `json:"cached"`
}

// Split returns the tokens in parts that do not overlap. It works out the output from the
// total, since output_tokens leaves out reasoning.
func (t Tokens) Split() record.Usage {
	return record.Usage{Input: t.Input - t.Cached, CacheRead: t.Cached, Output: t.Total - t.Input}
}

func (d *decoder) Decode(line []byte) error {
	var e event
	if err := loose.Unmarshal(line, &e); err != nil {
		return err
	}
	switch e.Type {
	case "init":
		if !strings.HasPrefix(e.Model, "auto") {
			d.Trace.Model = e.Model
		}
	case "message":
		if e.Role == "assistant" {
			d.modelSpeaks()
			d.SayPart(string(e.Content))
		}
	case "tool_use":
		d.modelSpeaks()
		d.BeginCall(transcript.NewCall(e.ToolID, e.ToolName, e.Parameters))
	case "tool_result":
		d.inRound = false
		if call := d.OpenCall(e.ToolID); call != nil {
			d.EndCall(e.complete(*call))
		}
	case "error":
		d.fault = e.Message
	case "result":
		d.conclude(&e)
	}
	return nil
}

func (d *decoder) modelSpeaks() {
	if !d.inRound {
		d.CountRound()
		d.inRound, d.Trace.Accuracy.Rounds, d.fault = true, transcript.Inferred, ""
	}
}

// complete adds a tool_result to its call.
func (e *event) complete(call transcript.Step) transcript.Step {
	call.Output, call.Outcome = cmp.Or(e.Output, e.Error.Message), transcript.OutcomeOf(e.Status == "success")
	// Without --yolo, the tools that need approval are not registered, so a call of one is a
	// denial.
	withheld := e.Error.Type == "tool_not_registered" &&
		(call.Name == "run_shell_command" || call.Name == "write_file" || call.Name == "replace")
	switch {
	case e.Error.Type == "policy_violation", withheld:
		call.Outcome = record.Denied
	case call.Tool == transcript.ToolBash && strings.HasPrefix(call.Output, "Command terminated by signal: "):
		call.Outcome = record.Failed
	case call.Tool == transcript.ToolBash && call.Outcome == record.Succeeded:
		// Gemini CLI reports a command that failed as a success, and shows its exit code only
		// when it printed nothing.
		call.Outcome = record.Unreported
		call.ExitCode, _ = transcript.NumberAfter(call.Output, "Command exited with code: ")
	}
	return call
}

func (d *decoder) conclude(e *event) {
	d.SetUsage(e.Stats.Split())
	d.SetSeconds(e.Stats.Duration / 1000)
	var most int64
	// The model router's model is listed too, so the run's model is the one with the most
	// tokens.
	for model, t := range e.Stats.Models {
		if t.Total > most || t.Total == most && most > 0 && model < d.Trace.Model {
			d.Trace.Model, most = model, t.Total
		}
	}
	message := cmp.Or(e.Error.Message, d.fault)
	switch {
	case e.Error.Type == "FatalTurnLimitedError", strings.HasPrefix(d.fault, "Loop detected"),
		strings.HasPrefix(d.fault, "Maximum session turns"):
		d.Stop(ending.For(record.CauseTurns, message))
	case e.Status == "success":
		d.Stop(record.Stop{Status: record.Completed})
	default:
		d.Stop(ending.FromError(message, 0))
	}
}

func (*decoder) Finish() {}
