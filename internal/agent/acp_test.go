package agent_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

func TestACPSamplesGiveTheirCommands(t *testing.T) {
	var index struct{ Transcripts map[string]truth }
	if err := json.Unmarshal([]byte(readText(t, testenv.Shared(t, "agents/truth.json"))), &index); err != nil {
		t.Fatal(err)
	}
	for name, want := range index.Transcripts {
		agent, run, isACP := strings.Cut(name, "-acp/")
		if !isACP {
			continue
		}
		t.Run(name, func(t *testing.T) {
			got := parseSample(t, "agents/"+name)
			same(t, "format and status", []any{got.err, got.Format, got.Stop.Status}, []any{nil, "acp", record.Completed})
			if agent == "claude" || agent == "opencode" {
				same(t, "has a cost", got.CostUSD != nil, true)
			}
			if run == "skill.jsonl" && agent != "codex" {
				same(t, "skill", got.calls(transcript.ToolSkill)[0].Skill, "fd-guide")
			}
			got.Format = agent
			checkCommands(t, got, want)
		})
	}
}

// acpRefusal is a transcript as Skillmaker stores it.
const acpRefusal = `{"t":"1","dir":"send","message":{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":1}}}
{"t":"1","dir":"recv","message":{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":1,"agentInfo":{"name":"new","version":"2"}}}}
{"t":"1","dir":"send","message":{"jsonrpc":"2.0","id":2,"method":"session/new","params":{"cwd":"/w"}}}
{"t":"1","dir":"recv","message":{"jsonrpc":"2.0","id":3,"error":{"code":-32601,"message":"no set_model"}}}
{"t":"1","dir":"recv","message":{"jsonrpc":"2.0","id":4,"result":{"configOptions":[{"id":"fast","currentValue":true},{"id":"model","currentValue":"m"}]}}}
{"t":"1","dir":"recv","message":{"jsonrpc":"2.0","id":0,"method":"session/request_permission","params":{"toolCall":{"toolCallId":"a","kind":"execute","title":"rm x"},"options":[{"optionId":"y","kind":"allow_once"},{"optionId":"n","kind":"reject_once"}]}}}
{"t":"1","dir":"synthetic","message":{"decision":"deny"}}
{"t":"1","dir":"send","message":{"jsonrpc":"2.0","id":0,"result":{"outcome":{"outcome":"selected","optionId":"n"}}}}
{"t":"1","dir":"recv","message":{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"tool_call_update","toolCallId":"a","status":"failed"}}}}
{"t":"1","dir":"send","message":{"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"the client's own error"}}}
{"t":"1","dir":"recv","message":{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"I may not."}}}}}
{"t":"1","dir":"recv","message":{"jsonrpc":"2.0","id":5,"result":{"stopReason":"end_turn"}}}
`

func TestWrappedACP(t *testing.T) {
	got := parseText(acpRefusal, record.Observed{})
	same(t, "trace", got.Trace, transcript.Trace{
		Format: "acp", Model: "m", Version: "2", Workspace: "/w", Answer: "I may not.", Stop: record.Stop{Status: record.Completed},
	})
	same(t, "calls", got.calls(), []transcript.Step{{Tool: transcript.ToolBash, Name: "rm x", ID: "a", Command: "rm x", Outcome: record.Denied}})
}

const acpOneCall = `{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"tool_call","toolCallId":"a","kind":"read","status":"completed"}}}
{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"usage_update","used":100}}}
`

func TestACPUsageOfAnUnknownAgent(t *testing.T) {
	const counts = `"inputTokens":200,"cachedReadTokens":50,"outputTokens":10,"thoughtTokens":4,"totalTokens":`
	for usage, want := range map[string]*record.Usage{
		counts + "260": {Input: 200, CacheRead: 50, Output: 10},
		counts + "264": {Input: 200, CacheRead: 50, Output: 14},
		counts + "210": {Input: 150, CacheRead: 50, Output: 10},
		counts + "214": {Input: 150, CacheRead: 50, Output: 14},
		counts + "999": nil,
		`"inputTokens":100,"outputTokens":10,"totalTokens":110`: nil, // one request of two
	} {
		got := parseText(acpOneCall+`{"jsonrpc":"2.0","id":3,"result":{"stopReason":"end_turn","usage":{`+usage+`}}}`, record.Observed{})
		same(t, usage, got.Usage, want)
	}
}

// acpUpdates is a named adapter's greeting, and then its updates.
func acpUpdates(adapter string, updates ...string) string {
	text := `{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":1,"agentInfo":{"name":"` + adapter + `"}}}` + "\n"
	for _, u := range updates {
		text += `{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":` + u + "}}}\n"
	}
	return text
}

func TestACPSignOfAMissingCall(t *testing.T) {
	const (
		codex   = "@agentclientprotocol/codex-acp"
		round   = `"usage_update","used":1`
		call    = `"tool_call","toolCallId":"a","kind":"execute","status":"completed"`
		summary = `"tool_call","toolCallId":"b","kind":"think","title":"Compact conversation"`
	)
	for name, c := range map[string]struct {
		text    string
		calls   int
		missing bool
	}{
		"codex":            {acpUpdates(codex, call, round, round), 1, false},
		"codex, a gap":     {acpUpdates(codex, round, call, round, round), 1, true},
		"codex, a plan":    {acpUpdates(codex, `"plan"`, round, round), 1, false},
		"codex, a summary": {acpUpdates(codex, call, round, summary, round, summary, round), 1, false},
		"gemini":           {acpUpdates("gemini-cli", round, call, round), 1, false},
		"gemini, a gap":    {acpUpdates("gemini-cli", round, call, round, round), 1, true},
	} {
		got := parseText(c.text, record.Observed{})
		same(t, name, []any{len(got.calls()), got.Accuracy.Calls == transcript.Partial}, []any{c.calls, c.missing})
	}
}

func TestACPKindsOfTool(t *testing.T) {
	for call, want := range map[string]transcript.Tool{
		`"kind":"search","title":"Looking for x"`: transcript.ToolGrep,
		`"kind":"search","title":"glob"`:          transcript.ToolFind,
		`"kind":"edit","title":"notes.txt"`:       transcript.ToolEdit,
		`"kind":"edit","title":"write"`:           transcript.ToolWrite,
		`"kind":"other","title":"apply_patch"`:    transcript.ToolEdit,
		`"kind":"fetch","title":"bash"`:           transcript.ToolWeb,
	} {
		got := parseText(acpUpdates("new", `"tool_call","toolCallId":"a",`+call), record.Observed{})
		same(t, call, got.calls()[0].Tool, want)
	}
}

func TestACPUsageIsUnknownBehindAModelRouter(t *testing.T) {
	for model, want := range map[string]int64{"auto": -1, "gemini-pro": 15} {
		text := acpUpdates("gemini-cli") + `{"jsonrpc":"2.0","id":2,"result":{"models":{"currentModelId":"` + model + `"}}}
{"jsonrpc":"2.0","id":3,"result":{"stopReason":"refusal","usage":{"inputTokens":10,"outputTokens":5,"totalTokens":15}}}`
		same(t, model, parseText(text, record.Observed{}).tokens(), want)
	}
}

func TestACPRetriesUntilAnAnswer(t *testing.T) {
	const retry = `"session_info_update","_meta":{"codex":{"error":{"additionalDetails":"unexpected status 503"}}}`
	same(t, "it is retrying", parseText(acpUpdates("codex-acp", retry), record.Observed{}).Retrying != nil, true)
	same(t, "it has an answer", parseText(acpUpdates("codex-acp", retry, `"usage_update"`), record.Observed{}).Retrying == nil, true)
}

func TestACPStops(t *testing.T) {
	for last, want := range map[string]string{
		`"result":{"stopReason":"max_tokens"}`:        "limit size",
		`"result":{"stopReason":"max_turn_requests"}`: "limit turns",
		`"result":{"stopReason":"refusal"}`:           "completed ",
		`"result":{"stopReason":"cancelled"}`:         "infra_error crash",
		`"error":{"code":-32000,"message":"No."}`:     "infra_error login",
		`"error":{"code":429,"message":"No."}`:        "infra_error rate_limit",
		`"result":null`:                               "incomplete ",
	} {
		stop := parseText(acpOneCall+`{"jsonrpc":"2.0","id":3,`+last+`}`, record.Observed{}).Stop
		same(t, last, string(stop.Status)+" "+string(stop.Cause), want)
	}
	silent := parseText(`{"jsonrpc":"2.0","id":3,"result":{"stopReason":"end_turn"}}`, record.Observed{})
	same(t, "a turn with nothing in it", silent.Stop.Status, record.InfraError)
	mcp := parseText(`{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18"}}`, record.Observed{})
	same(t, "a log of MCP is refused", errors.Is(mcp.err, transcript.ErrUnknownFormat), true)
}

func FuzzACP(f *testing.F) {
	f.Add(acpRefusal)
	f.Add(acpOneCall)
	f.Fuzz(func(t *testing.T, text string) { checkSound(t, parseText(acpOneCall+text, record.Observed{}), "acp") })
}
