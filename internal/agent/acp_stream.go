package agent

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/coder/acp-go-sdk"

	"github.com/bench/bench/record"
)

// JSON-RPC error codes.
const (
	rpcAuthRequired   = -32000
	rpcMethodNotFound = -32601
)

// acpStream is what an ACP agent writes. Lines may also be wrapped as
// Skillmaker stores them, {"dir": "send" or "recv", "message": ...}, which is
// how the client's side is told from the agent's.
func acpStream() stream {
	return stream{name: "acp", knows: knowsACP, open: func(f *fold) decoder {
		return &acpDecoder{fold: f, asked: map[string]acpPermission{}}
	}}
}

func knowsACP(f fields) bool {
	if f.is("dir", "send", "recv") {
		f = arguments(f["message"])
	}
	result := arguments(f["result"])
	// MCP is JSON-RPC too, but its protocol versions are strings.
	greets := result.has("protocolVersion") && result.text("protocolVersion") == "" ||
		f.is("method", "initialize") && arguments(f["params"]).text("protocolVersion") == ""
	return f.has("jsonrpc") && (greets || result.has("sessionId") || result.has("stopReason") ||
		f.is("method", "session/new", "session/prompt", "session/update", "session/request_permission"))
}

// An acpMessage has the parts of any request, response or notification that
// tell something about the run.
type acpMessage struct {
	ID     rawJSON
	Method string
	Params struct {
		Cwd      string
		ModelID  string
		Update   *acpUpdate
		ToolCall *acpUpdate
		Options  []acpOption
		Message  rawJSON
	}
	Result struct {
		acpSession
		AgentInfo  *struct{ Name, Version string }
		StopReason string
		Usage      *acpUsage
		Meta       rawJSON `json:"_meta"`
		Outcome    *struct{ Outcome, OptionID string }
	}
	Error *acpError
}

type acpError struct {
	Code    int
	Message string
	Data    rawJSON
}

// An acpSession is the agent's account of a session. Older agents give Models,
// and newer ones a config option.
type acpSession struct {
	SessionID     string
	Models        *struct{ CurrentModelID string }
	ConfigOptions []acpConfigOption
}

type acpConfigOption struct {
	ID, Category string
	CurrentValue content
}

func (s acpSession) modelOption() *acpConfigOption {
	for i, option := range s.ConfigOptions {
		if option.ID == "model" || option.Category == "model" {
			return &s.ConfigOptions[i]
		}
	}
	return nil
}

func (s acpSession) model() string {
	if option := s.modelOption(); option != nil {
		return string(option.CurrentValue)
	} else if s.Models != nil {
		return s.Models.CurrentModelID
	}
	return ""
}

type acpDecoder struct {
	*fold
	adapter  acpAdapter
	asked    map[string]acpPermission // by the request's ID
	optional string                   // the ID of the last request whose failure does not end the run
	refused  string                   // the call that the client last refused
	broken   bool                     // the turn has failed, whatever its stop reason
	planned  bool
	calls    int
	context  int64 // tokens in the context, as last reported

	callsBefore int  // the calls up to the last round
	callless    bool // that round showed none
}

func (d *acpDecoder) event(line []byte) error {
	var e struct {
		acpMessage
		Dir     string
		Message *acpMessage
	}
	if err := unmarshal(line, &e); err != nil {
		return err
	}
	switch m := cmp.Or(e.Message, &e.acpMessage); e.Dir {
	case "send":
		d.fromClient(m)
	case "recv", "":
		d.fromAgent(m)
	}
	return nil
}

func (d *acpDecoder) fromClient(m *acpMessage) {
	override(&d.trace.Workspace, m.Params.Cwd)
	override(&d.trace.Model, m.Params.ModelID)
	if m.Method == acp.AgentMethodSessionSetTitle || m.Method == acp.AgentMethodSessionSetMode {
		d.optional = string(m.ID)
	}
	if m.Method == acp.AgentMethodSessionPrompt {
		d.kept = nil
	}
	if answer := m.Result.Outcome; answer != nil {
		d.answered(string(m.ID), answer.OptionID)
	}
}

func (d *acpDecoder) fromAgent(m *acpMessage) {
	override(&d.trace.Model, m.Result.model())
	switch {
	case m.Params.Update != nil:
		d.update(m.Params.Update)
	case m.Params.ToolCall != nil:
		d.ask(string(m.ID), m.Params.ToolCall, m.Params.Options)
	case m.Method == "_claude/sdkMessage":
		if e := new(claudeEvent); unmarshal(m.Params.Message, e) == nil && e.Subtype == "api_retry" {
			d.retry(e.retried())
		}
	case m.Result.AgentInfo != nil:
		d.adapter, d.trace.Version = adapterNamed(m.Result.AgentInfo.Name), m.Result.AgentInfo.Version
		d.trace.OmitsCalls, d.trace.UsageInferred = d.adapter.omitsCalls, d.adapter.omitsSide
	case m.Result.StopReason != "":
		if !d.readModelUsage(m.Result.Meta) {
			d.readUsage(m.Result.Usage)
		}
		d.stop(d.stopFor(m.Result.StopReason))
		d.keepAnswer()
	case m.Error == nil, m.Error.Code == rpcMethodNotFound: // a client may try another method
	case d.optional == "" || d.optional != string(m.ID):
		d.stop(m.Error.stop())
	}
}

func (d *acpDecoder) update(u *acpUpdate) {
	if u.SessionUpdate == "tool_call" || u.SessionUpdate == "usage_update" {
		d.fold.answered()
	}
	switch u.SessionUpdate {
	case "agent_message_chunk":
		if !u.inSubagent() {
			d.sayPart(arguments(u.Content).text("text"))
		}
	case "tool_call", "tool_call_update":
		d.updateCall(u, d.opens(u))
		d.callless = d.callless && !u.compacts()
	case "session_info_update":
		d.hear(u.Meta.Codex)
	case "plan":
		if d.adapter.plansByTool && !d.planned { // as in Codex's own stream, the first stands for all
			d.planned = true
			d.updateCall(&acpUpdate{ToolCallID: "plan", Title: "update_plan", Status: "completed"}, true)
		}
	case "config_option_update":
		override(&d.trace.Model, acpSession{ConfigOptions: u.ConfigOptions}.model())
	case "usage_update":
		d.context = u.Used
		if d.adapter.updatesEachRound {
			d.nextRound()
		}
		if u.Cost != nil && d.adapter.costEndsTurn {
			d.keepAnswer()
		}
		if u.Cost != nil && u.Cost.Currency == "USD" {
			d.trace.CostUSD = nil // it is the total so far
			d.charge(u.Cost.Amount)
		}
	}
}

// codexNews is what codex-acp tells of faults. It gives the one that ends a turn
// as the agent's last words, and then ends the turn as usual.
type codexNews struct {
	ThreadStatus struct{ Type string }
	Error        struct{ AdditionalDetails string } // that it is retrying
}

func (d *acpDecoder) hear(news codexNews) {
	if news.ThreadStatus.Type == "systemError" {
		d.flush()
		d.broken = true
	}
	// After a fault of a WebSocket it goes on over HTTPS.
	if fault := news.Error.AdditionalDetails; fault != "" && !strings.Contains(fault, "url: ws") {
		d.retry(retriedFailure(fault, 0))
	}
}

// nextRound counts a request. Only a tool call makes an agent ask again.
func (d *acpDecoder) nextRound() {
	gap, none := d.callless, d.calls == d.callsBefore
	if d.adapter.updatesFirst {
		gap = none && d.trace.Rounds != nil
	}
	d.round()
	d.trace.RoundsInferred = true
	d.trace.CallsMissing = d.trace.CallsMissing || d.adapter.omitsCalls && gap
	d.callless, d.callsBefore = none, d.calls
}

func (d *acpDecoder) stopFor(reason string) record.Stop {
	d.flush()
	switch {
	case d.broken:
		return failure(d.trace.Answer, 0)
	case reason == "max_tokens":
		return stopped(record.CauseSize, reason)
	case reason == "max_turn_requests":
		return stopped(record.CauseTurns, reason)
	case reason == "cancelled":
		return stopped(record.CauseCrash, "the turn was cancelled")
	case reason == "end_turn" && d.calls == 0 && d.trace.Answer == "" && len(d.kept) == 0:
		return stopped(record.CauseCrash, "the agent ended its turn without a word, as some do when their provider fails")
	}
	return record.Stop{Status: record.Completed}
}

func (e *acpError) stop() record.Stop {
	status := 0
	if e.Code >= http.StatusBadRequest && e.Code < 600 { // Gemini CLI passes on the provider's
		status = e.Code
	}
	stop := failure(e.Message+" "+string(e.Data), status)
	if e.Code == rpcAuthRequired && stop.Cause == record.CauseCrash {
		stop.Cause = record.CauseLogin
	}
	return stop
}

// finish gives up the figures if a message is lost: each is a sum, the last of
// several, or believed only in the light of earlier ones.
func (d *acpDecoder) finish() {
	if d.lost > 0 {
		d.trace.Rounds, d.trace.Usage, d.trace.CostUSD = nil, nil, nil
	}
}
