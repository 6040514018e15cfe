package agent

import (
	"cmp"
	"strings"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

func codexStream() stream {
	return stream{
		name: "codex",
		knows: func(e fields) bool {
			return e.is("type", "thread.started", "turn.completed", "turn.failed", "item.started", "item.completed")
		},
		open: func(f *fold) decoder {
			f.trace.OmitsCalls = true
			return &codexDecoder{fold: f}
		},
	}
}

// codexDecoder reads codex exec --json. Its one turn is the whole run, and it
// shows neither the requests nor the model.
type codexDecoder struct {
	*fold
	called bool
}

type codexError struct {
	Message string `json:"message"`
}

type codexItem struct {
	ID       string      `json:"id"`
	Type     string      `json:"type"`
	Status   string      `json:"status"`
	Text     string      `json:"text"`
	Command  commandLine `json:"command"`
	Output   string      `json:"aggregated_output"`
	ExitCode *int        `json:"exit_code"`
	Changes  rawJSON     `json:"changes"`

	Server    string     `json:"server"`
	Tool      string     `json:"tool"`
	Arguments rawJSON    `json:"arguments"`
	Error     codexError `json:"error"`
	Result    struct {
		Content content `json:"content"`
	} `json:"result"`

	Query  string  `json:"query"`
	Prompt string  `json:"prompt"`
	Items  rawJSON `json:"items"`
}

type codexUsage struct {
	Input      int64 `json:"input_tokens"` // with both kinds of cache
	CacheRead  int64 `json:"cached_input_tokens"`
	CacheWrite int64 `json:"cache_write_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (u codexUsage) usage() record.Usage {
	u.Input -= u.CacheRead + u.CacheWrite
	return record.Usage(u)
}

func (d *codexDecoder) event(line []byte) error {
	var e struct {
		Type    string     `json:"type"`
		Item    codexItem  `json:"item"`
		Usage   codexUsage `json:"usage"`
		Message string     `json:"message"`
		Error   codexError `json:"error"`
	}
	if err := unmarshal(line, &e); err != nil {
		return err
	}
	switch e.Type {
	case "turn.started":
		d.resume()
	case "item.started", "item.completed":
		d.item(&e.Item, e.Type == "item.completed")
	case "error":
		// A proxy may forbid WebSockets, and then it goes on over HTTPS with the same login.
		if fault := retriedFailure(e.Message, 0); fault.Cause != record.CauseLogin || !strings.Contains(e.Message, "url: ws") {
			d.retry(fault)
		}
	case "turn.completed":
		d.billTotal(e.Usage.usage())
		d.stop(record.Stop{Status: record.Completed})
	case "turn.failed":
		d.stop(failure(e.Error.Message, 0))
	}
	return nil
}

func (d *codexDecoder) item(item *codexItem, done bool) {
	if item.Type != "error" { // which is a warning from the CLI itself
		d.answered()
	}
	call, ok := item.call()
	d.called = d.called || ok
	// A patch that does not apply has no event. One that fails here was most
	// likely refused by Codex's own sandbox, which hides the commands that it stops.
	d.trace.CallsMissing = d.trace.CallsMissing || item.Type == "file_change" && item.Status == "failed"
	switch {
	case item.Type == "agent_message" && done:
		d.say(item.Text, false)
	case ok && done && item.Status != "in_progress":
		call.Outcome = outcome(item.Status != "failed")
		if item.Status == "declined" {
			call.Outcome = record.Denied
		}
		d.end(call)
	case ok:
		d.begin(call)
	}
}

// call describes the item, and reports whether it is a tool call.
func (item *codexItem) call() (transcript.Step, bool) {
	s := transcript.Step{ID: item.ID, Name: item.Type}
	switch item.Type {
	case "command_execution":
		s.Tool, s.Command, s.Output, s.ExitCode = transcript.ToolBash, unwrap(string(item.Command)), item.Output, item.ExitCode
		s.Input = argument("command", s.Command)
	case "file_change":
		var changes []fields
		s.Tool, s.Input = transcript.ToolEdit, argument("changes", item.Changes)
		if unmarshal(item.Changes, &changes) == nil && len(changes) > 0 {
			s.Path = changes[0].text("path")
			if changes[0].is("kind", "add") {
				s.Tool = transcript.ToolWrite
			}
		}
	case "mcp_tool_call":
		s.Tool, s.Name, s.Input = transcript.ToolMCP, "mcp__"+item.Server+"__"+item.Tool, string(item.Arguments)
		s.Output = cmp.Or(item.Error.Message, string(item.Result.Content))
	case "web_search":
		s.Tool, s.Input = transcript.ToolWeb, argument("query", item.Query)
	case "collab_tool_call":
		s.Tool, s.Name, s.Input = toolKind(item.Tool), item.Tool, argument("prompt", item.Prompt)
	case "todo_list":
		s.Tool, s.Input = transcript.ToolOther, argument("items", item.Items)
	default:
		return s, false
	}
	return s, true
}

// finish does not take a stream with no call for a run with none: one whose
// every call failed looks the same.
func (d *codexDecoder) finish() { d.trace.CallsMissing = d.trace.CallsMissing || !d.called }
