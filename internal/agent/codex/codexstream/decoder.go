// Package codexstream decodes the output of "codex exec --json".
//
// The stream has no rounds, model, time or denials, and no tokens if it was cut off. It
// leaves out some tool calls, so their count is inferred. The count is unknown if there is
// no call at all, or if a file change failed. Package codex fills these gaps from Codex's
// own log. Without that log the tokens of subagents are missing, and nothing marks this.
package codexstream

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// Format describes the codex format to a transcript.Parser.
func Format() transcript.Format {
	return transcript.Format{
		Name: "codex",
		Matches: func(e loose.Fields) bool {
			return e.Is("type", "thread.started", "turn.completed", "turn.failed", "item.started", "item.completed")
		},
		NewDecoder: func(b *transcript.Builder) transcript.Decoder {
			b.Trace.Accuracy.Calls = transcript.Inferred
			return &decoder{Builder: b}
		},
		BuiltInSkills: []string{"imagegen", "openai-docs", "skill-creator", "skill-installer"},
		Invokes: func(prompt, skill string) bool {
			return slices.ContainsFunc(strings.Fields(prompt), func(word string) bool { return strings.TrimRight(word, ".,:;!?") == "$"+skill })
		},
		StartupNotices: []string{"Reading prompt"},
		TracingMark:    "codex_otel.trace_safe",
	}
}

// decoder reads codex exec --json. Its one turn is the whole run, and it
// shows neither the requests nor the model.
type decoder struct {
	*transcript.Builder
	called bool
}

type errorText struct {
	Message string `json:"message"`
}

type threadItem struct {
	ID       string        `json:"id"`
	Type     string        `json:"type"`
	Status   string        `json:"status"`
	Text     string        `json:"text"`
	Command  loose.Command `json:"command"`
	Output   string        `json:"aggregated_output"`
	ExitCode *int          `json:"exit_code"`
	Changes  loose.Raw     `json:"changes"`

	Server    string    `json:"server"`
	Tool      string    `json:"tool"`
	Arguments loose.Raw `json:"arguments"`
	Error     errorText `json:"error"`
	Result    struct {
		Content loose.Text `json:"content"`
	} `json:"result"`

	Query  string    `json:"query"`
	Prompt string    `json:"prompt"`
	Items  loose.Raw `json:"items"`
}

// Usage is Codex's count of tokens, in its stream and in its log.
type Usage struct {
	Input      int64 `json:"input_tokens"` // includes both kinds of cached tokens
	CacheRead  int64 `json:"cached_input_tokens"`
	CacheWrite int64 `json:"cache_write_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// Split returns the tokens in parts that do not overlap.
func (u Usage) Split() record.Usage {
	u.Input -= u.CacheRead + u.CacheWrite
	return record.Usage(u)
}

func (d *decoder) Decode(line []byte) error {
	var e struct {
		Type    string     `json:"type"`
		Item    threadItem `json:"item"`
		Usage   Usage      `json:"usage"`
		Message string     `json:"message"`
		Error   errorText  `json:"error"`
	}
	if err := loose.Unmarshal(line, &e); err != nil {
		return err
	}
	switch e.Type {
	case "turn.started":
		d.Resume()
	case "item.started", "item.completed":
		d.item(&e.Item, e.Type == "item.completed")
	case "error":
		// A proxy may refuse a WebSocket with 403. That is no refused login, since Codex goes
		// on over HTTPS.
		if fault := ending.FromRetry(e.Message, 0); fault.Cause != record.CauseLogin || !strings.Contains(e.Message, "url: ws") {
			d.Retry(fault)
		}
	case "turn.completed":
		d.SetUsage(e.Usage.Split())
		d.Stop(record.Stop{Status: record.Completed})
	case "turn.failed":
		d.Stop(ending.FromError(e.Error.Message, 0))
	}
	return nil
}

func (d *decoder) item(item *threadItem, done bool) {
	if item.Type != "error" { // an error item is a warning from the CLI, and not from the model
		d.ClearRetry()
	}
	call, ok := item.call()
	d.called = d.called || ok
	// A patch that does not apply has no event, so a failed file change was most likely
	// refused by Codex's own sandbox. That sandbox also hides the commands that it stops.
	if item.Type == "file_change" && item.Status == "failed" {
		d.Trace.Accuracy.Calls = transcript.Partial
	}
	switch {
	case item.Type == "agent_message" && done:
		d.Say(item.Text, false)
	case ok && done && item.Status != "in_progress":
		call.Outcome = transcript.OutcomeOf(item.Status != "failed")
		if item.Status == "declined" {
			call.Outcome = record.Denied
		}
		d.EndCall(call)
	case ok:
		d.BeginCall(call)
	}
}

// call describes the item, and reports whether it is a tool call.
func (item *threadItem) call() (transcript.Step, bool) {
	s := transcript.Step{ID: item.ID, Name: item.Type}
	switch item.Type {
	case "command_execution":
		s.Tool, s.Command, s.Output, s.ExitCode = transcript.ToolBash, loose.ShellScript(string(item.Command)), item.Output, item.ExitCode
		s.Input = transcript.InputOf("command", s.Command)
	case "file_change":
		var changes []loose.Fields
		s.Tool, s.Input = transcript.ToolEdit, transcript.InputOf("changes", item.Changes)
		if loose.Unmarshal(item.Changes, &changes) == nil && len(changes) > 0 {
			s.Path = changes[0].Text("path")
			if changes[0].Is("kind", "add") {
				s.Tool = transcript.ToolWrite
			}
		}
	case "mcp_tool_call":
		s.Tool, s.Name, s.Input = transcript.ToolMCP, "mcp__"+item.Server+"__"+item.Tool, string(item.Arguments)
		s.Output = cmp.Or(item.Error.Message, string(item.Result.Content))
	case "web_search":
		s.Tool, s.Input = transcript.ToolWeb, transcript.InputOf("query", item.Query)
	case "collab_tool_call":
		s.Tool, s.Name, s.Input = transcript.ToolNamed(item.Tool), item.Tool, transcript.InputOf("prompt", item.Prompt)
	case "todo_list":
		s.Tool, s.Input = transcript.ToolOther, transcript.InputOf("items", item.Items)
	default:
		return s, false
	}
	return s, true
}

// Finish marks the calls as unknown if the stream has none, since a run whose every call
// failed to start looks the same as one that made none.
func (d *decoder) Finish() {
	if !d.called {
		d.Trace.Accuracy.Calls = transcript.Partial
	}
}
