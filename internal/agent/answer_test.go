package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bench/bench/record"
)

func TestALateTurnAddsToTheAnswer(t *testing.T) {
	line := func(format string, args ...any) string { return fmt.Sprintf(format, args...) + "\n" }
	says := func(text string) string {
		return line(`{"type":"assistant","message":{"id":%[1]q,"content":[{"type":"text","text":%[1]q}]}}`, text)
	}
	result := func(text, origin string) string {
		return line(`{"type":"result","subtype":"success","result":%q,"origin":{"kind":%q}}`, text, origin)
	}
	claude := claudeInit + line(`{"type":"system","subtype":"background_tasks_changed","tasks":[{"task_type":"local_bash"}]}`)

	chunk := func(text string) string {
		return line(`{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk","content":{"text":%q}}}}`, text)
	}
	acp := line(`{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":1,"agentInfo":{"name":"claude-agent-acp"}}}`)
	cost := line(`{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"usage_update","cost":{"amount":1,"currency":"USD"}}}}`)
	endTurn := line(`{"jsonrpc":"2.0","id":2,"result":{"stopReason":"end_turn"}}`)

	atif := func(sourcesAndTexts ...string) string {
		var steps []string
		for i := 0; i < len(sourcesAndTexts); i += 2 {
			steps = append(steps, fmt.Sprintf(`{"source":%q,"message":%q}`, sourcesAndTexts[i], sourcesAndTexts[i+1]))
		}
		return line(`{"schema_version":"ATIF-v1.6","steps":[%s]}`, strings.Join(steps, ","))
	}

	replies := func(text string) string {
		return line(`{"type":"step_start","part":{}}`) + line(`{"type":"text","part":{"text":%q}}`, text) + line(`{"type":"step_finish","part":{"reason":"stop"}}`)
	}
	goOn := line(`{"type":"text","part":{"synthetic":true,"text":"Continue"}}`)

	const both = "first\n\nlate"
	for _, c := range []struct{ name, stream, want string }{
		{"claude", claude + says("aside") + says("first") + result("first", "") + says("late") + result("late", "task-notification"), both},
		{"claude, results last", claude + says("first") + says("late") + result("first", "") + result("late", "task-notification"), both},
		{"claude, no origin", claude + says("first") + result("first", "") + says("late") + result("late", ""), both},
		{"claude, cut off", claude + says("first") + result("first", "") + says("late"), both},
		{"claude, silent", claude + says("first") + result("first", "") + result("", "task-notification"), "first"},
		{"claude, asked again", claudeInit + says("first") + result("first", "") + says("late") + result("late", ""), "late"},
		{"acp, after the turn", acp + chunk("first") + endTurn + chunk("late"), both},
		{"acp, turn held open", acp + chunk("first") + cost + chunk("late") + cost + endTurn, both},
		{"atif", atif("user", "Go.", "agent", "first", "user", "<task-notification>done</task-notification>", "agent", "late"), both},
		{"atif, asked again", atif("user", "Go.", "agent", "first", "user", "And now?", "agent", "late"), "late"},
		{"opencode, summary after the answer", replies("first") + replies("summary") + goOn + replies("late"), both},
	} {
		got := parseText(c.stream, record.Observed{})
		same(t, c.name, got.Answer, c.want)
		if c.name != "claude, cut off" {
			same(t, c.name, got.Stop.Status, record.Completed)
		}
	}
}
