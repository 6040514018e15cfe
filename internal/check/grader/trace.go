package grader

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// A TraceFile is $RESULTS/trace.jsonl: a run as graders see it, in
// skill-optimizer's shape. A nil one is that of a task with no graders.
type TraceFile struct {
	task  suites.Task
	file  *os.File
	out   *bufio.Writer
	calls int
	err   error
}

// An event is one line of the trace. Streams do not all tell the time of a
// step, so no event has one.
type event struct {
	Type string `json:"type"`

	SchemaVersion int       `json:"schemaVersion,omitempty"`
	CaseName      string    `json:"caseName,omitempty"`
	Model         string    `json:"model,omitempty"`
	StartedAt     time.Time `json:"startedAt,omitzero"`
	EndedAt       time.Time `json:"endedAt,omitzero"`

	Role      string          `json:"role,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      transcript.Tool `json:"name,omitempty"`
	AgentTool string          `json:"agentTool,omitempty"`
	Arguments arguments       `json:"arguments,omitzero"`
	// SameAs is the id of the call of which this one is an equivalent; see equivalentCalls.
	SameAs   string  `json:"sameAs,omitempty"`
	Text     *string `json:"text,omitempty"`
	IsError  *bool   `json:"isError,omitempty"`
	ExitCode *int    `json:"exitCode,omitempty"`
}

// NewTraceFile starts the trace of a run, if the task has graders.
func NewTraceFile(task suites.Task, run *record.Run) (*TraceFile, error) {
	if !slices.ContainsFunc(task.Checks, func(c record.Check) bool { return c.Run != "" }) {
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "bench-trace-")
	if err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(dir, "trace.jsonl"))
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	t := &TraceFile{task: task, file: file, out: bufio.NewWriter(file)}
	t.err = writeExitHooks(dir)
	start := event{Type: "trace_start", SchemaVersion: 1, CaseName: task.Name, Model: cmp.Or(run.Model, run.Observed.Model), StartedAt: run.Started}
	if seconds := run.Observed.Seconds; seconds != nil && !run.Started.IsZero() {
		start.EndedAt = run.Started.Add(time.Duration(*seconds * float64(time.Second)))
	}
	t.write(start)
	t.write(event{Type: "message", Role: "user", Text: &task.Prompt})
	return t, nil
}

// Step adds a step, which has its marks and holds no secrets.
func (t *TraceFile) Step(s transcript.Step) {
	if t == nil {
		return
	}
	if s.Tool == "" {
		t.write(event{Type: "message", Role: "assistant", Text: &s.Text})
		return
	}
	t.calls++
	id := "call_" + strconv.Itoa(t.calls)
	t.write(event{Type: "tool_call", ID: id, Name: s.Tool, AgentTool: s.Name, Arguments: argumentsOf(s)})
	t.writeResult(id, s.Tool, s)
	for i, same := range equivalentCalls(t.task, s) {
		sameID := id + "_" + strconv.Itoa(i+1)
		t.write(event{Type: "tool_call", ID: sameID, Name: same.Tool, Arguments: argumentsOf(same), SameAs: id})
		if i == 0 {
			t.writeResult(sameID, same.Tool, s)
		}
	}
}

func (t *TraceFile) writeResult(id string, tool transcript.Tool, s transcript.Step) {
	if s.Outcome == record.Unfinished {
		return
	}
	failed := s.Error || s.Outcome == record.Failed || s.Outcome == record.Denied
	t.write(event{Type: "tool_result", ID: id, Name: tool, Text: new(s.OwnOutput()), IsError: &failed, ExitCode: s.ExitCode})
}

func (t *TraceFile) write(e event) {
	encoder := json.NewEncoder(t.out)
	encoder.SetEscapeHTML(false) // graders grep for "&&" and ">"
	t.err = cmp.Or(t.err, encoder.Encode(e))
}

// mount completes the file. It is read-only, since a grader may run the agent's code.
func (t *TraceFile) mount() (sandbox.Mount, error) {
	return sandbox.Mount{Host: filepath.Dir(t.file.Name()), At: "/results"}, cmp.Or(t.err, t.out.Flush())
}

// Close removes the file.
func (t *TraceFile) Close() error {
	if t == nil {
		return nil
	}
	return errors.Join(t.file.Close(), os.RemoveAll(filepath.Dir(t.file.Name())))
}
