package agent_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/agent/formats"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A transcript is what a parser made of some text.
type parsed struct {
	transcript.Trace
	steps []transcript.Step
	err   error
}

func parseText(text string, observed record.Observed) parsed {
	var got parsed
	p := formats.NewParser(observed, func(s transcript.Step) { got.steps = append(got.steps, s) })
	_, _ = p.Write([]byte(text)) // Close repeats its error
	got.Trace, got.err = p.Close()
	return got
}

func readText(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func parseSample(t *testing.T, name string) parsed {
	t.Helper()
	got := parseText(readText(t, testenv.Shared(t, name)), record.Observed{})
	if got.Damage != nil {
		t.Errorf("damage: %q", got.Damage)
	}
	return got
}

// calls returns the tool calls of the given kinds, or with none given all.
func (tr parsed) calls(kinds ...transcript.Tool) (calls []transcript.Step) {
	for _, s := range tr.steps {
		if s.Tool != "" && (kinds == nil || slices.Contains(kinds, s.Tool)) {
			calls = append(calls, s)
		}
	}
	return calls
}

func (tr parsed) tokens() int64 {
	if tr.Usage == nil {
		return -1
	}
	return tr.Usage.Total()
}

// orUnknown returns *n, or -1.
func orUnknown(n *int) int {
	if n == nil {
		return -1
	}
	return *n
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		g, _ := json.Marshal(got)
		w, _ := json.Marshal(want)
		t.Errorf("%s:\n got %.2000s\nwant %.2000s", what, g, w)
	}
}

// A truth is what happened in a sample run.
type truth struct{ Shell []command }

type command struct {
	Command  string
	ExitCode *int `json:"exit_code"` // nil if it was blocked
}

func TestSamplesGiveTheirEndingsAndCommands(t *testing.T) {
	var index struct{ Transcripts map[string]truth }
	if err := json.Unmarshal([]byte(readText(t, testenv.Shared(t, "agents/truth.json"))), &index); err != nil {
		t.Fatal(err)
	}
	for name, want := range index.Transcripts {
		format := filepath.Dir(name)
		if strings.HasSuffix(format, "-acp") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			got, run := parseSample(t, "agents/"+name), strings.TrimSuffix(filepath.Base(name), ".jsonl")
			if run == "untrusted" {
				same(t, "is empty", errors.Is(got.err, transcript.ErrEmpty), true)
				return
			}
			same(t, "error", got.err, nil)
			same(t, "format", got.Format, format)
			same(t, "stop", string(got.Stop.Status)+" "+string(got.Stop.Cause), cmp.Or(map[string]string{
				"auth": "infra_error login", "nologin": "infra_error login", "ratelimit": "infra_error rate_limit",
				"killed": "incomplete ", "maxturns": "limit turns",
			}[run], "completed "))
			checkCommands(t, got, want)
		})
	}
}

// checkCommands compares each command that the stream shows with what it did.
func checkCommands(t *testing.T, got parsed, want truth) {
	t.Helper()
	rest := want.Shell
	for _, s := range got.calls(transcript.ToolBash) {
		i := slices.IndexFunc(rest, func(c command) bool { return c.Command == s.Command })
		if i < 0 {
			t.Errorf("%q did not run", s.Command)
			continue
		}
		code := rest[i].ExitCode
		rest = slices.Delete(rest, i, i+1)
		switch {
		case code == nil:
			same(t, s.Command, s.Outcome, record.Denied)
		case s.ExitCode != nil:
			same(t, s.Command, s.ExitCode, code)
		case s.Outcome != record.Unreported:
			same(t, s.Command, s.Outcome, transcript.OutcomeOf(*code == 0))
		}
	}
	hidden := len(got.calls(transcript.ToolAgent)) > 0 && got.Format != "claude"
	for _, c := range rest {
		if !hidden && (c.ExitCode != nil || got.Format != "codex") {
			t.Errorf("%q is missing", c.Command)
		}
	}
}

func TestPublishedSamples(t *testing.T) {
	for name, want := range map[string]struct {
		rounds, steps int
		tokens        int64
		status        record.Status
	}{
		"skillpack/agy-fd/a-plain-r1.json":          {30, 62, 975315, record.Completed},
		"skillpack/agy-fd/a-plain-r2.json":          {29, 60, 822032, record.Completed},
		"skillpack/agy-fd/a-plain-r3.json":          {14, 30, 308458, record.Completed},
		"skillpack/agy-fd/b-skillpack-r1.json":      {19, 40, 482577, record.Completed},
		"skillpack/agy-fd/b-skillpack-r2.json":      {23, 48, 580722, record.Completed},
		"skillpack/agy-fd/b-skillpack-r3.json":      {13, 28, 298236, record.Completed},
		"skillpack/opencode-fd/a-plain-r1.json":     {10, -1, 93846, record.Completed},
		"skillpack/opencode-fd/a-plain-r2.json":     {15, -1, 144236, record.Completed},
		"skillpack/opencode-fd/b-skillpack-r1.json": {9, -1, 88953, record.Completed},
		"skillpack/opencode-fd/b-skillpack-r2.json": {8, -1, 78765, record.Completed},

		"public/adewale-skill-eval-harness/agy/stream-json-1.1.21-skill-view-file.jsonl": {2, 4, 30112, record.Completed},
		"public/adewale-skill-eval-harness/agy/stream-json-auth-failure.jsonl":           {-1, -1, -1, record.InfraError},
		// Steps were cut from this one, so only its total can be known.
		"public/adewale-skill-eval-harness/agy/stream-json-success.jsonl":           {-1, -1, 38763, record.Completed},
		"public/banteg-takopi/opencode/opencode_stream_success.jsonl":               {2, -1, 43976, record.Completed},
		"public/meawoppl-rust-code-agent-sdks/claude/explore_count_files.jsonl":     {2, -1, 64709, record.Completed},
		"public/meawoppl-rust-code-agent-sdks/claude/general_purpose_compute.jsonl": {3, -1, 84790, record.Completed},
		"public/meawoppl-rust-code-agent-sdks/codex/failed_command.jsonl":           {-1, -1, 15200, record.Completed},
		"public/meawoppl-rust-code-agent-sdks/codex/file_change.jsonl":              {-1, -1, 23107, record.Completed},
		"public/meawoppl-rust-code-agent-sdks/codex/multi_command.jsonl":            {-1, -1, 30874, record.Completed},
	} {
		t.Run(name, func(t *testing.T) {
			got := parseSample(t, name)
			same(t, "rounds, steps, tokens, status", []any{orUnknown(got.Rounds), orUnknown(got.Steps), got.tokens(), got.Stop.Status},
				[]any{want.rounds, want.steps, want.tokens, want.status})
		})
	}
}
