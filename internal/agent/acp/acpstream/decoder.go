// Package acpstream decodes a conversation in the Agent Client Protocol.
//
// It reads the agent's side alone, or both sides with each line wrapped as {"dir": "send"
// or "recv", "message": ...}, as bench and Skillmaker store them.
//
// The protocol leaves much open, so adapterTraits lists how the known agents behave. For
// any other, rounds are unknown, and tokens are known only if their parts add up and cover
// more than the last request. Without the CLI's own log, Codex's adapter lacks some calls
// and the tokens of subagents, Gemini CLI lacks its router's requests and calls of tools
// that do not exist, and Zed's Claude adapter lacks the tokens of subagents.
package acpstream

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/agent/claude/claudestream"
	"github.com/bench/bench/internal/agent/codex/codexstream"
	"github.com/bench/bench/internal/agent/gemini/geministream"
	"github.com/bench/bench/internal/agent/opencode/opencodestream"
	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// JSON-RPC error codes.
const (
	authRequired = -32000
	// MethodNotFound is the reply to a method that the other side does not have.
	MethodNotFound = -32601
)

// Format describes the acp format to a transcript.Parser.
func Format() transcript.Format {
	return transcript.Format{
		Name:    "acp",
		Matches: matches,
		NewDecoder: func(b *transcript.Builder) transcript.Decoder {
			return &decoder{Builder: b, asked: map[string]permission{}}
		},
		// Any of these CLIs may be behind the protocol.
		BuiltInSkills: slices.Concat(claudestream.Format().BuiltInSkills, codexstream.Format().BuiltInSkills,
			geministream.Format().BuiltInSkills, opencodestream.Format().BuiltInSkills),
	}
}

func matches(f loose.Fields) bool {
	if f.Is("dir", "send", "recv") {
		f = loose.Object(f["message"])
	}
	result := loose.Object(f["result"])
	// MCP is JSON-RPC too, but its protocol versions are strings.
	greets := result.Has("protocolVersion") && result.Text("protocolVersion") == "" ||
		f.Is("method", "initialize") && loose.Object(f["params"]).Text("protocolVersion") == ""
	return f.Has("jsonrpc") && (greets || result.Has("sessionId") || result.Has("stopReason") ||
		f.Is("method", "session/new", "session/prompt", "session/update", "session/request_permission"))
}

// A message has the parts of any request, response or notification that
// tell something about the run.
type message struct {
	ID     loose.Raw
	Method string
	Params struct {
		Cwd      string
		ModelID  string
		Update   *update
		ToolCall *update
		Options  []PermissionOption
		Message  loose.Raw
	}
	Result struct {
		Session
		AgentInfo  *struct{ Name, Version string }
		StopReason string
		Usage      *turnUsage
		Meta       loose.Raw `json:"_meta"`
		Outcome    *struct{ Outcome, OptionID string }
	}
	Error *rpcError
}

type rpcError struct {
	Code    int
	Message string
	Data    loose.Raw
}

// A Session is the agent's account of a session. Older agents give Models,
// and newer ones a config option.
type Session struct {
	SessionID     string
	Models        *struct{ CurrentModelID string }
	ConfigOptions []ConfigOption
}

// A ConfigOption is a setting of a session that the client may change.
type ConfigOption struct {
	ID, Category string
	CurrentValue loose.Text
}

// ModelOption returns the option that chooses the model, or nil.
func (s Session) ModelOption() *ConfigOption {
	for i, option := range s.ConfigOptions {
		if option.ID == "model" || option.Category == "model" {
			return &s.ConfigOptions[i]
		}
	}
	return nil
}

// Model returns the session's current model, or "".
func (s Session) Model() string {
	if option := s.ModelOption(); option != nil {
		return string(option.CurrentValue)
	} else if s.Models != nil {
		return s.Models.CurrentModelID
	}
	return ""
}

type decoder struct {
	*transcript.Builder
	adapter  adapterTraits
	asked    map[string]permission // by the request's ID
	optional string                // the ID of the last request whose failure does not end the run
	refused  string                // the call that the client last refused
	broken   bool                  // the turn has failed, whatever its stop reason
	planned  bool
	calls    int
	context  int64 // tokens in the context, as last reported

	callsBefore int  // the calls up to the last round
	noCalls     bool // the last round showed no call
}

func (d *decoder) Decode(line []byte) error {
	var e struct {
		message
		Dir     string
		Message *message
	}
	if err := loose.Unmarshal(line, &e); err != nil {
		return err
	}
	switch m := cmp.Or(e.Message, &e.message); e.Dir {
	case "send":
		d.fromClient(m)
	case "recv", "":
		d.fromAgent(m)
	}
	return nil
}

func (d *decoder) fromClient(m *message) {
	d.Trace.Workspace = cmp.Or(m.Params.Cwd, d.Trace.Workspace)
	d.Trace.Model = cmp.Or(m.Params.ModelID, d.Trace.Model)
	if m.Method == "session/set_title" || m.Method == "session/set_mode" {
		d.optional = string(m.ID)
	}
	if m.Method == "session/prompt" {
		d.EarlierAnswers = nil
	}
	if answer := m.Result.Outcome; answer != nil {
		d.answerPermission(string(m.ID), answer.OptionID)
	}
}

func (d *decoder) fromAgent(m *message) {
	d.Trace.Model = cmp.Or(m.Result.Model(), d.Trace.Model)
	switch {
	case m.Params.Update != nil:
		d.update(m.Params.Update)
	case m.Params.ToolCall != nil:
		d.askPermission(string(m.ID), m.Params.ToolCall, m.Params.Options)
	case m.Method == "_claude/sdkMessage":
		if e := new(claudestream.Event); loose.Unmarshal(m.Params.Message, e) == nil && e.Subtype == "api_retry" {
			d.Retry(e.Retry())
		}
	case m.Result.AgentInfo != nil:
		d.adapter, d.Trace.Version = adapterNamed(m.Result.AgentInfo.Name), m.Result.AgentInfo.Version
		d.Trace.Accuracy.Calls = transcript.InferredIf(d.adapter.omitsCalls)
		d.Trace.Accuracy.Usage = transcript.InferredIf(d.adapter.omitsSide)
	case m.Result.StopReason != "":
		if !d.readModelUsage(m.Result.Meta) {
			d.readUsage(m.Result.Usage)
		}
		d.Stop(d.stopFor(m.Result.StopReason))
		d.KeepAnswer()
	case m.Error == nil, m.Error.Code == MethodNotFound: // a client may try another method
	case d.optional == "" || d.optional != string(m.ID):
		d.Stop(m.Error.stop())
	}
}

func (d *decoder) update(u *update) {
	if u.SessionUpdate == "tool_call" || u.SessionUpdate == "usage_update" {
		d.ClearRetry()
	}
	switch u.SessionUpdate {
	case "agent_message_chunk":
		if !u.inSubagent() {
			d.SayPart(loose.Object(u.Content).Text("text"))
		}
	case "tool_call", "tool_call_update":
		d.updateCall(u, d.startsCall(u))
		d.noCalls = d.noCalls && !u.compacts()
	case "session_info_update":
		d.readCodexStatus(u.Meta.Codex)
	case "plan":
		if d.adapter.plansByTool && !d.planned { // like Codex's own stream, count only the first plan as a call
			d.planned = true
			d.updateCall(&update{ToolCallID: "plan", Title: "update_plan", Status: "completed"}, true)
		}
	case "config_option_update":
		d.Trace.Model = cmp.Or(Session{ConfigOptions: u.ConfigOptions}.Model(), d.Trace.Model)
	case "usage_update":
		d.context = u.Used
		if d.adapter.updatesEachRound {
			d.nextRound()
		}
		if u.Cost != nil && d.adapter.costEndsTurn {
			d.KeepAnswer()
		}
		if u.Cost != nil && u.Cost.Currency == "USD" {
			d.Trace.CostUSD = nil // it is the total so far
			d.AddCost(u.Cost.Amount)
		}
	}
}

// A codexStatus is how codex-acp reports provider errors. If one ends the turn, the adapter
// sends its text as the agent's last message, and then ends the turn as if all were well.
type codexStatus struct {
	ThreadStatus struct{ Type string }
	Error        struct{ AdditionalDetails string } // the error that it is retrying
}

func (d *decoder) readCodexStatus(status codexStatus) {
	if status.ThreadStatus.Type == "systemError" {
		d.Flush()
		d.broken = true
	}
	// An error on a WebSocket is ignored, since Codex then goes on over HTTPS.
	if fault := status.Error.AdditionalDetails; fault != "" && !strings.Contains(fault, "url: ws") {
		d.Retry(ending.FromRetry(fault, 0))
	}
}

// nextRound counts a model request. An agent makes a further request only after a tool call,
// so a request with no call that is followed by another shows that the adapter left a call
// out.
func (d *decoder) nextRound() {
	gap, none := d.noCalls, d.calls == d.callsBefore
	if d.adapter.updatesFirst {
		gap = none && d.Trace.Rounds != nil
	}
	d.CountRound()
	d.Trace.Accuracy.Rounds = transcript.Inferred
	if d.adapter.omitsCalls && gap {
		d.Trace.Accuracy.Calls = transcript.Partial
	}
	d.noCalls, d.callsBefore = none, d.calls
}

func (d *decoder) stopFor(reason string) record.Stop {
	d.Flush()
	switch {
	case d.broken:
		return ending.FromError(d.Trace.Answer, 0)
	case reason == "max_tokens":
		return ending.For(record.CauseSize, reason)
	case reason == "max_turn_requests":
		return ending.For(record.CauseTurns, reason)
	case reason == "cancelled":
		return ending.For(record.CauseCrash, "the turn was cancelled")
	case reason == "end_turn" && d.calls == 0 && d.Trace.Answer == "" && len(d.EarlierAnswers) == 0:
		return ending.For(record.CauseCrash, "the agent ended its turn without a word, as some do when their provider fails")
	}
	return record.Stop{Status: record.Completed}
}

func (e *rpcError) stop() record.Stop {
	status := 0
	// Gemini CLI uses the provider's HTTP status as the code
	if e.Code >= 400 && e.Code < 600 {
		status = e.Code
	}
	stop := ending.FromError(e.Message+" "+string(e.Data), status)
	if e.Code == authRequired && stop.Cause == record.CauseCrash {
		stop.Cause = record.CauseLogin
	}
	return stop
}

// Finish makes the rounds, tokens and cost unknown if a message was lost, since each of them
// depends on all the messages.
func (d *decoder) Finish() {
	if d.Lost > 0 {
		d.Trace.Rounds, d.Trace.Usage, d.Trace.CostUSD = nil, nil, nil
	}
}
