package agent_test

import (
	"strings"
	"testing"

	"github.com/bench/bench/internal/agent/formats"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

const (
	claudeInit    = `{"type":"system","subtype":"init"}` + "\n"
	claudeRefused = `{"type":"system","subtype":"api_retry","error_status":401,"error":"authentication_failed"}` + "\n"
	claudeBusy    = `{"type":"system","subtype":"api_retry","error_status":529,"retry_delay_ms":2000}` + "\n"
	claudeSays    = `{"type":"assistant","message":{"id":"m1","content":[{"type":"text","text":"Hello."}]}}` + "\n"
	claudeSuccess = `{"type":"result","subtype":"success","is_error":false,"result":"Hello."}` + "\n"
	agyResultOf   = `{"event":"result","result":{"usage":{"input_tokens":5},`

	opencodeOverflow = `{"type":"error","sessionID":"s","error":{"name":"ContextOverflowError"}}` + "\n"
	opencodeReplied  = `{"type":"step_start","part":{}}` + "\n" + `{"type":"step_finish","part":{"reason":"stop"}}` + "\n"
)

var endings = []struct {
	name, text string
	status     record.Status
	cause      record.Cause
	retryAfter float64
}{
	{"claude budget", `{"type":"result","subtype":"error_max_budget_usd","is_error":true}`, record.Limit, record.CauseBudget, 0},
	{"claude turns", `{"type":"result","subtype":"error_max_turns","is_error":true}`, record.Limit, record.CauseTurns, 0},
	{"claude rate", `{"type":"result","subtype":"success","is_error":true,"api_error_status":429,"result":"No."}`, record.InfraError, record.CauseRateLimit, 0},
	{"claude not logged in", `{"type":"result","subtype":"success","is_error":true,"result":"Not logged in"}`, record.InfraError, record.CauseLogin, 0},
	{"codex rate", `{"type":"turn.failed","error":{"message":"exceeded retry limit, last status: 429"}}`, record.InfraError, record.CauseRateLimit, 0},
	{"gemini turns", `{"type":"result","status":"error","stats":{},"error":{"type":"FatalTurnLimitedError"}}`, record.Limit, record.CauseTurns, 0},
	{"claude context", `{"type":"result","subtype":"success","is_error":true,"result":"Prompt is too long"}`, record.Limit, record.CauseSize, 0},
	{"claude model", `{"type":"result","subtype":"success","is_error":true,"api_error_status":404,"result":"No."}`, record.InfraError, record.CauseSetup, 0},
	{"claude crash", `{"type":"result","subtype":"error_during_execution","errors":["boom"]}`, record.InfraError, record.CauseCrash, 0},
	{"claude weekly limit", claudeInit + `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":7200}}
{"type":"assistant","timestamp":"1970-01-01T01:00:00Z","error":"rate_limit","message":{"model":"<synthetic>"}}
{"type":"result","subtype":"success","is_error":true,"result":"You've hit your weekly limit · resets 2am"}`, record.InfraError, record.CauseQuota, 3600},
	{"claude cut off while retrying", claudeSays + claudeBusy, record.InfraError, record.CauseNetwork, 2},
	{"claude after a passing fault", claudeBusy + claudeSays + claudeSuccess, record.Completed, "", 0},
	{"claude with no subtype", `{"type":"result","is_error":false,"result":"Hello."}`, record.Completed, "", 0},
	{"claude talks of errors", `{"type":"result","subtype":"success","result":"Not logged in: usage limit"}`, record.Completed, "", 0},
	{"codex limit", `{"type":"turn.failed","error":{"message":"You've hit your usage limit. Try again in 2 days 3 hours 5 minutes."}}`,
		record.InfraError, record.CauseQuota, 183900},
	{"codex offline", `{"type":"thread.started"}` + "\n" + `{"type":"error","message":"Reconnecting... (error sending request)"}`,
		record.InfraError, record.CauseNetwork, 0},
	{"gemini loop", `{"type":"init","session_id":"s","model":"m"}
{"type":"error","severity":"warning","message":"Loop detected, stopping execution"}
{"type":"result","status":"success","stats":{}}`, record.Limit, record.CauseTurns, 0},
	{"gemini rate", `{"type":"result","status":"error","stats":{},"error":{"message":"Quota exceeded for requests per minute. Please retry in 41.5s."}}`,
		record.InfraError, record.CauseRateLimit, 41.5},
	{"opencode denied", `{"type":"tool_use","part":{"tool":"read","state":{"status":"error","error":"The user rejected permission to use this specific tool call."}}}
{"type":"step_finish","part":{"reason":"tool-calls"}}`, record.InfraError, record.CauseDenied, 0},
	{"opencode retry-after", `{"type":"error","sessionID":"s","error":{"data":{"statusCode":429,"responseHeaders":{"retry-after":"30"}}}}`,
		record.InfraError, record.CauseRateLimit, 30},
	{"opencode has summarised", opencodeReplied + `{"type":"text","part":{"synthetic":true,"text":"Continue"}}`, record.Incomplete, "", 0},
	{"opencode overflows", opencodeOverflow, record.Limit, record.CauseSize, 0},
	{"opencode has summarised an overflow", opencodeOverflow + opencodeReplied, record.Incomplete, "", 0},
	{"opencode goes on after an overflow", opencodeOverflow + opencodeReplied + opencodeReplied, record.Completed, "", 0},
	{"agy quota", agyResultOf + `"status":"ERROR","error":"RESOURCE_EXHAUSTED (code 429): Individual quota reached. Resets in 47h5m13s."}}`,
		record.InfraError, record.CauseQuota, 169513},
	{"agy timeout", agyResultOf + `"status":"SUCCESS","response":"Half","finished_reason":"print_timeout"}}`, record.Limit, record.CauseTimeout, 0},
	{"agy denied", agyResultOf + `"status":"SUCCESS","response":"","denied_actions":[{"action":"command"}]}}`, record.InfraError, record.CauseDenied, 0},
	{"agy canceled", agyResultOf + `"status":"CANCELED"}}`, record.InfraError, record.CauseCrash, 0},
	{"agy did nothing", `{"event":"result","result":{"status":"SUCCESS","response":""}}`, record.InfraError, record.CauseCrash, 0},
	{"agy worked in silence", `{"event":"step_update","step_update":{"step_type":"agent_response","state":"DONE"}}
{"event":"result","result":{"status":"SUCCESS"}}`, record.Completed, "", 0},
	{"atif continues", `{"schema_version":"ATIF-v1.8","steps":[{"source":"agent"}],"continued_trajectory_ref":"b.json"}`, record.Incomplete, "", 0},
}

func TestEndings(t *testing.T) {
	for _, c := range endings {
		got := parseText(c.text, record.Observed{})
		got.Stop.Detail = ""
		same(t, c.name, []any{got.Stop, len(got.Damage)}, []any{record.Stop{Status: c.status, Cause: c.cause, RetryAfter: c.retryAfter}, 0})
	}
}

func traceSoFar(text string) transcript.Trace {
	p := formats.NewParser(record.Observed{}, nil)
	_, _ = p.Write([]byte(text))
	return p.Trace()
}

func TestRefusedLoginIsBelievedTheThirdTime(t *testing.T) {
	same(t, "at first", traceSoFar(claudeRefused).Retrying, (*record.Stop)(nil))
	same(t, "after a refresh", traceSoFar(claudeRefused+claudeRefused+claudeSays+claudeRefused).Retrying, (*record.Stop)(nil))
	same(t, "in the end", traceSoFar(strings.Repeat(claudeRefused, 3)).Retrying.Cause, record.CauseLogin)
}

func TestTimeoutWhileRetryingIsNotTheAgentsFailure(t *testing.T) {
	timeout := record.Observed{Stop: &record.Stop{Status: record.Limit, Cause: record.CauseTimeout}}
	same(t, "while retrying", parseText(claudeSays+claudeBusy, timeout).Stop.Status, record.InfraError)
	same(t, "after the fault passed", parseText(claudeBusy+claudeSays, timeout).Stop.Status, record.Limit)
}

func TestClaudeIsNotOverWhileASubagentWorks(t *testing.T) {
	tasks := func(list string) string {
		return `{"type":"system","subtype":"background_tasks_changed","tasks":[` + list + "]}\n"
	}
	waiting := claudeInit + tasks(`{"task_type":"local_agent"}`) + claudeSays + claudeSuccess
	same(t, "with a subagent", traceSoFar(waiting).Stop.Status, record.Incomplete)
	same(t, "after it", traceSoFar(waiting+tasks("")+claudeInit+claudeSuccess).Stop.Status, record.Completed)
	shell := claudeInit + tasks(`{"task_type":"local_bash"}`) + claudeSuccess
	same(t, "with a server left running", traceSoFar(shell).Stop.Status, record.Completed)
	same(t, "as a command ends", traceSoFar(shell+tasks("")).Waiting, true)
	same(t, "after it", traceSoFar(shell+tasks("")+claudeInit+claudeSuccess).Waiting, false)
}

func TestForbiddenWebSocketIsNoRefusedLogin(t *testing.T) {
	refusals := func(url string) string {
		return `{"type":"thread.started"}` + "\n" +
			strings.Repeat(`{"type":"error","message":"Reconnecting... (unexpected status 403 Forbidden, url: `+url+`)"}`+"\n", 4)
	}
	same(t, "over a WebSocket", traceSoFar(refusals("wss://host/v1/responses")).Retrying == nil, true)
	same(t, "over HTTPS", traceSoFar(refusals("https://host/v1/responses")).Retrying.Cause, record.CauseLogin)
}

func TestEachTokenCountsOnce(t *testing.T) {
	const (
		block    = `{"type":"assistant","message":{"id":"m1","usage":{"input_tokens":100,"output_tokens":1},"content":[]}}` + "\n"
		subagent = `{"type":"assistant","parent_tool_use_id":"t1","message":{"id":"m2","usage":{"input_tokens":120},"content":[]}}` + "\n"
		result   = `{"type":"result","subtype":"success","usage":{"input_tokens":100,"output_tokens":20},` +
			`"modelUsage":{"large":{"inputTokens":100,"outputTokens":20},"small":{"inputTokens":120}}}` + "\n"
	)
	same(t, "while it runs", traceSoFar(block+block).Usage, &record.Usage{Input: 100, Output: 1})
	got := parseText(block+subagent+block+result+result, record.Observed{})
	same(t, "rounds and tokens", []any{orUnknown(got.Rounds), got.Usage}, []any{1, &record.Usage{Input: 220, Output: 20}})
	same(t, "with no models listed", parseText(`{"type":"result","subtype":"success","usage":{"input_tokens":7},"modelUsage":{}}`, record.Observed{}).tokens(), int64(7))
}

func TestNoUsageIsUnknown(t *testing.T) {
	for _, text := range []string{
		claudeSays + claudeSuccess, `{"type":"turn.completed"}`, `{"type":"result","status":"success","stats":{"total_tokens":0}}`,
		`{"type":"step_finish","part":{"reason":"stop","cost":0}}`, `{"schema_version":"ATIF-v1.8","steps":[{"source":"agent"}]}`,
		`{"event":"result","result":{"status":"SUCCESS","response":"Hello.","usage":{"input_tokens":0}}}`,
		`{"type":"step_finish","part":{"reason":"tool-calls","tokens":{"input":5}}}` + "\n" + opencodeReplied,
	} {
		got := parseText(text, record.Observed{})
		same(t, text, []any{got.Stop.Status, got.Usage == nil, got.CostUSD == nil, got.Seconds == nil}, []any{record.Completed, true, true, true})
	}
}

func TestStreamsThatHideCalls(t *testing.T) {
	const codexItem = `{"type":"item.completed","item":{"type":`
	for text, want := range map[string]transcript.Level{
		codexItem + `"file_change","status":"completed"}}`:    transcript.Inferred,
		codexItem + `"file_change","status":"failed"}}`:       transcript.Partial,
		codexItem + `"agent_message","text":"No call."}}`:     transcript.Partial,
		`{"type":"result","subtype":"success","num_turns":1}`: transcript.Exact,
		`{"type":"result","subtype":"success","num_turns":3}`: transcript.Absent,
	} {
		same(t, text, parseText(text, record.Observed{}).Accuracy.Calls, want)
	}
}

func TestLastStep(t *testing.T) {
	const agyTool = `{"event":"step_update","step_update":{"step_type":"tool","tool_name":"run_command",`
	for text, want := range map[string]transcript.Step{
		agyTool + `"state":"DONE","tool_info":{"output":"\nThe command exited with code 2.\nOutput:\nbad\r\n"}}}`: {
			Tool: transcript.ToolBash, Output: "bad\r\n", ExitCode: new(2), Outcome: record.Failed},
		agyTool + `"state":"ERROR","tool_info":{"error":{"message":"user denied permission"}}}}`: {
			Tool: transcript.ToolBash, Output: "user denied permission", Outcome: record.Denied},
		agyTool + `"state":"ACTIVE","tool_info":{"parameters":{"CommandLine":"ls","Cwd":"/a"}}}}`: {
			Tool: transcript.ToolBash, Command: "ls", Dir: "/a", Outcome: record.Unfinished},
		`{"type":"item.completed","item":{"type":"command_execution","status":"declined","command":"/bin/zsh -lc \"echo '\\$a' \"'$b'"}}`: {
			Tool: transcript.ToolBash, Command: "echo '$a' $b", Outcome: record.Denied},
		`{"type":"tool_use","part":{"tool":"read","state":{"status":"completed","input":{"filePath":"a","offset":5}}}}`: {
			Tool: transcript.ToolRead, Path: "a", Part: "offset=5", Outcome: record.Succeeded},
		`{"type":"item.completed","item":{"type":"mcp_tool_call","result":{"content":[{"text":"a"},{"text":"b"}]}}}`: {
			Tool: transcript.ToolMCP, Output: "a\nb", Outcome: record.Succeeded},
		`{"type":"tool_use","part":{"tool":"invalid","state":{"status":"completed"}}}`: {Tool: transcript.ToolOther, Outcome: record.Failed},
		`{"type":"tool_use","tool_id":"1","tool_name":"activate_skill","parameters":{"name":"s"}}`: {
			Tool: transcript.ToolSkill, Skill: "s", Outcome: record.Unfinished},
		`{"schema_version":"ATIF-v1.8","steps":[],"subagent_trajectories":[{"steps":[{"source":"agent",` +
			`"tool_calls":[{"tool_call_id":"1","function_name":"shell","arguments":{"command":["ls","a b"]}}],"observation":{"results":[{"content":"x"}]}}]}]}`: {
			Tool: transcript.ToolBash, Command: "ls 'a b'", Output: "x", Outcome: record.Unreported, Subagent: true},
	} {
		steps := parseText(text, record.Observed{}).steps
		got := steps[len(steps)-1]
		got.ID, got.Name, got.Input = "", "", ""
		same(t, text, got, want)
	}
}
