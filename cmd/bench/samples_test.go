package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
)

// A sampleTruth is what the model's server saw of a sample run.
type sampleTruth struct {
	Requests float64  `json:"main_requests"`
	Calls    []string `json:"tool_calls"`
	Tokens   struct{ Main, All sampleTokens }
	Shell    []struct {
		Command  string
		ExitCode *int `json:"exit_code"` // nil if it was blocked
		Subagent bool
	}
}

type sampleTokens struct {
	Input      float64 `json:"uncached_input"`
	CacheRead  float64 `json:"cache_read"`
	CacheWrite float64 `json:"cache_write"`
	Output     float64 `json:"output"`
}

func (s sampleTruth) figures(name string) record.Metrics {
	u := s.Tokens.All
	if path.Dir(name) == "opencode" {
		u = s.Tokens.Main // its request for a title leaves no trace, so the sum is marked
	}
	calls := float64(len(slices.DeleteFunc(s.Calls, func(call string) bool { return strings.HasPrefix(call, "subagent:") })))
	f := record.Metrics{
		record.Rounds: s.Requests, record.ToolCalls: calls, record.Steps: s.Requests + calls,
		record.HelpCalls: 0, record.Errors: 0, record.Denials: 0,
		record.Tokens: u.Input + u.CacheRead + u.CacheWrite + u.Output, record.InputTokens: u.Input,
		record.CacheReadTokens: u.CacheRead, record.CacheWriteTokens: u.CacheWrite, record.OutputTokens: u.Output,
	}
	for _, c := range s.Shell {
		switch {
		case c.Subagent:
		case c.ExitCode == nil:
			f[record.Denials]++
		case *c.ExitCode != 0:
			f[record.Errors]++
		case c.Command == "fd --help":
			f[record.HelpCalls]++
		}
	}
	if slices.Contains([]string{"claude/denied.jsonl", "gemini/denied.jsonl", "gemini/build-file.jsonl"}, name) {
		f[record.Denials]++ // a write was refused too
	}
	return f
}

// untold lists the figures that a sample cannot tell. It must give all the others.
func (s sampleTruth) untold(name string) (unknown []record.Metric) {
	agent, run := path.Dir(name), strings.TrimSuffix(path.Base(name), ".jsonl")
	when := func(holds bool, metrics ...record.Metric) {
		if holds {
			unknown = append(unknown, metrics...)
		}
	}
	when(s.Requests == 0 || slices.Contains([]string{"codex", "claude-acp", "opencode-acp"}, agent), record.Rounds, record.Steps)
	when(s.Requests == 0 || run == "killed" && agent != "opencode" || name == "opencode/subagent.jsonl" ||
		slices.Contains([]string{"codex-acp", "gemini-acp", "opencode-acp"}, agent),
		record.Tokens, record.InputTokens, record.CacheReadTokens, record.CacheWriteTokens, record.OutputTokens)
	when(strings.HasPrefix(agent, "codex") || agent == "gemini-acp", record.Denials)
	if strings.HasPrefix(agent, "codex") {
		when(s.Requests == 0 || slices.Contains([]string{"denied", "script-error", "nested-sandbox"}, run),
			record.Steps, record.ToolCalls, record.HelpCalls, record.Errors)
	}
	return unknown
}

func TestSamplesGiveTheirTrueFigures(t *testing.T) {
	var index struct{ Transcripts map[string]sampleTruth }
	data, err := os.ReadFile(testenv.Shared(t, "agents/truth.json"))
	if err != nil || json.Unmarshal(data, &index) != nil || len(index.Transcripts) == 0 {
		t.Fatalf("cannot read the samples' index: %v", err)
	}
	delete(index.Transcripts, "gemini/untrusted.jsonl") // an empty file, which is refused
	for name, truth := range index.Transcripts {
		t.Run(name, func(t *testing.T) {
			var report struct{ Runs []record.Run }
			out, err := exec.Command("bench", "analyze", testenv.Shared(t, "agents/"+name), "--format", "json").Output()
			if err != nil || json.Unmarshal(out, &report) != nil || len(report.Runs) != 1 {
				t.Fatalf("%v\n%s", err, out)
			}
			run, untold := report.Runs[0], truth.untold(name)
			for metric, want := range truth.figures(name) {
				if got, known := run.Metrics[metric]; known == slices.Contains(untold, metric) || known && got != want {
					t.Errorf("%s is %v (known: %v); in truth %v", metric, got, known, want)
				}
			}
			mayLack := path.Dir(name) == "opencode" || path.Dir(name) == "claude-acp"
			if _, known := run.Metrics[record.Tokens]; known && slices.Contains(run.Inferred, record.Tokens) != mayLack {
				t.Errorf("marked as inferred: %v", run.Inferred)
			}
		})
	}
}
