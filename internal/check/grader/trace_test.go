package grader

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

func TestTrace(t *testing.T) {
	task := suites.Task{
		Task: record.Task{Name: "t", Prompt: "Go.", Checks: []record.Check{{Run: "true"}}},
		MCP:  []suites.MCPServer{{Name: "calc"}, {Name: "calc_2"}},
	}
	trace, err := NewTraceFile(task, &record.Run{Model: "m", Started: time.Unix(0, 0).UTC(), Observed: record.Observed{Seconds: new(2.0)}})
	if err != nil {
		t.Fatal(err)
	}
	defer trace.Close()
	for _, s := range []transcript.Step{
		{Tool: transcript.ToolRead, Name: "Read", Path: "/work/a", Input: `{"file_path":"/work/a"}`, Outcome: record.Failed},
		{Tool: transcript.ToolBash, Command: "cat b && true", Output: "x", ExitCode: new(0), Marks: transcript.Marks{Read: []string{"b"}}},
		{Tool: transcript.ToolSkill, Skill: "pdf", Outcome: record.Unfinished, Marks: transcript.Marks{Opened: "pdf"}},
		{Tool: transcript.ToolOther, Name: "calc_2_add", Input: `{"a":1}`, Outcome: record.Unfinished},
		{Text: "Done."},
	} {
		trace.Step(s)
	}
	if _, err := trace.mount(); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(trace.file.Name())
	want := `
{"type":"trace_start","schemaVersion":1,"caseName":"t","model":"m","startedAt":"1970-01-01T00:00:00Z","endedAt":"1970-01-01T00:00:02Z"}
{"type":"message","role":"user","text":"Go."}
{"type":"tool_call","id":"call_1","name":"read","agentTool":"Read","arguments":{"file_path":"/work/a","path":"/work/a"}}
{"type":"tool_result","id":"call_1","name":"read","text":"","isError":true}
{"type":"tool_call","id":"call_2","name":"bash","arguments":{"command":"cat b && true"}}
{"type":"tool_result","id":"call_2","name":"bash","text":"x","isError":false,"exitCode":0}
{"type":"tool_call","id":"call_2_1","name":"read","arguments":{"path":"/work/b"},"sameAs":"call_2"}
{"type":"tool_result","id":"call_2_1","name":"read","text":"x","isError":false,"exitCode":0}
{"type":"tool_call","id":"call_3","name":"skill","arguments":{"skill":"pdf"}}
{"type":"tool_call","id":"call_3_1","name":"read","arguments":{"path":"/work/skills/pdf/SKILL.md"},"sameAs":"call_3"}
{"type":"tool_call","id":"call_4","name":"other","agentTool":"calc_2_add","arguments":{"a":1}}
{"type":"tool_call","id":"call_4_1","name":"bash","arguments":{"command":"mcp call calc_2.add a=1"},"sameAs":"call_4"}
{"type":"message","role":"assistant","text":"Done."}
`
	if string(got) != strings.TrimPrefix(want, "\n") {
		t.Errorf("got:\n%swant:%s", got, want)
	}
}

func TestTaskWithoutGradersTouchesNothing(t *testing.T) {
	task := suites.Task{Task: record.Task{Checks: []record.Check{{Answer: "x"}}}}
	trace, err := NewTraceFile(task, &record.Run{})
	trace.Step(transcript.Step{Text: "x"})
	if results := (Work{Task: task}).Check(t.Context(), trace).Checks; trace != nil || err != nil || results != nil || trace.Close() != nil {
		t.Errorf("got %v, %v, %v", trace, err, results)
	}
}
