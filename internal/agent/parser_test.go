package agent_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/agent/formats"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// The transcripts in testdata are of the real CLIs, from TestCLISkill in the e2e
// tests, run with -record. Only agy's and the ATIF file are written by us.
var recorded = []string{"claude", "codex", "gemini", "opencode"}

func fixture(t testing.TB, name string) string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join("testdata", name+".json*"))
	if len(files) != 1 {
		t.Fatalf("no one fixture for %s: %q", name, files)
	}
	return readText(t, files[0])
}

func eachFixture(t *testing.T, test func(t *testing.T, text string, clean parsed)) {
	t.Helper()
	for _, name := range append([]string{"agy", "atif"}, recorded...) {
		t.Run(name, func(t *testing.T) {
			text := fixture(t, name)
			clean := parseText(text, record.Observed{})
			same(t, "format, error, damage", []any{clean.Format, clean.err, len(clean.Damage)}, []any{name, nil, 0})
			test(t, text, clean)
		})
	}
}

func TestEveryFormatTellsTheSameRun(t *testing.T) {
	eachFixture(t, func(t *testing.T, _ string, got parsed) {
		var commands []string
		for _, s := range got.calls(transcript.ToolBash) {
			commands = append(commands, s.Command)
			if s.Command == "greet --french" && (!strings.Contains(s.Output, "cannot do that") || s.Outcome == record.Succeeded) {
				t.Errorf("the failed command is %+v", s)
			}
		}
		slices.Sort(commands) // two ran in parallel
		same(t, "commands", commands, []string{"cat notes.log", "greet --french", "greet --help", "greet --lang fr > hello.txt"})
		same(t, "first step", got.steps[0], transcript.Step{Text: "I will read the help."})
		same(t, "file written", got.calls(transcript.ToolWrite)[0].Path, "/work/draft.txt")
		same(t, "answer", got.Answer, "Done. "+transcript.ScriptedMark)
		same(t, "stop", got.Stop, record.Stop{Status: record.Completed})
		same(t, "rounds", orUnknown(got.Rounds), cmp.Or(map[string]int{"codex": -1}[got.Format], 5))
		same(t, "inferred", got.Accuracy.Rounds == transcript.Inferred, got.Format == "gemini" || got.Format == "atif")
		var billed record.Usage
		if err := json.Unmarshal([]byte(readText(t, "testdata/"+got.Format+".billed.json")), &billed); err != nil {
			t.Fatal(err)
		}
		same(t, "usage", got.Usage, &billed)
	})
}

func TestChunksDoNotMatter(t *testing.T) {
	eachFixture(t, func(t *testing.T, text string, clean parsed) {
		for _, size := range []int{1, 7, 4096} {
			var steps []transcript.Step
			p := formats.NewParser(record.Observed{}, func(s transcript.Step) { steps = append(steps, s) })
			buffer := make([]byte, size) // reused, as io.Copy does
			for chunk := range slices.Chunk([]byte(text), size) {
				_, _ = p.Write(buffer[:copy(buffer, chunk)])
			}
			trace, _ := p.Close()
			same(t, "trace and steps", []any{trace, steps}, []any{clean.Trace, clean.steps})
		}
	})
}

// reformat applies a layout to each JSON value in text.
func reformat(text string, layout func(*bytes.Buffer, []byte) error) (values []string) {
	for dec := json.NewDecoder(strings.NewReader(text)); ; {
		var value json.RawMessage
		var out bytes.Buffer
		if dec.Decode(&value) != nil || layout(&out, value) != nil {
			return values
		}
		values = append(values, out.String())
	}
}

func TestOtherLayoutsGiveTheSameTrace(t *testing.T) {
	eachFixture(t, func(t *testing.T, text string, clean parsed) {
		lines := reformat(text, json.Compact)
		indented := reformat(text, func(b *bytes.Buffer, v []byte) error { return json.Indent(b, v, "", "  ") })
		for name, variant := range map[string]string{
			"CRLF":                  strings.ReplaceAll(text, "\n", "\r\n"),
			"blank lines":           "\n\n" + strings.Join(lines, "\n \n"),
			"indented":              strings.Join(indented, "\n"),
			"leading space":         " " + strings.Join(lines, "\n "),
			"a list":                "[" + strings.Join(lines, ",") + "]",
			"a list, one to a line": "[\n" + strings.Join(lines, ",\n") + "\n]\n",
			"unknown events":        `{"type":"new"}` + "\n" + strings.Join(lines, "\n"+`{"type":"new","event":7,"message":"x","item":[],"part":1,"steps":2}`+"\n"),
		} {
			got := parseText(variant, record.Observed{})
			same(t, name, []any{got.Trace, len(got.steps), got.err}, []any{clean.Trace, len(clean.steps), nil})
		}
	})
}

func TestDamageIsReportedAndTheRestIsRead(t *testing.T) {
	eachFixture(t, func(t *testing.T, text string, clean parsed) {
		lines := reformat(text, json.Compact)
		first, rest := lines[0], strings.Join(lines[1:], "\n")
		for variant, want := range map[string]string{
			"(node:1) Warning: {old} API" + first + "\n" + rest: `line 1: text before the event: "(node:1) Warning: {old} API"`,
			"Loading\x1b[0m\n" + first + "\n" + rest:            `line 1: not an event: "Loading\x1b[0m"`,
			`{"type":"assi` + first + "\n" + rest:               `line 1: text before the event: "{\"type\":\"assi"`,
			first + "\n" + `{"type":"user","mess` + "\n" + rest: `line 2: cut or malformed event: "{\"type\":\"user\",\"mess"`,
		} {
			got := parseText(variant, record.Observed{})
			same(t, "damage", got.Damage, []string{want})
			got.Damage = nil
			if got.Format == "opencode" && strings.Contains(want, "assi") { // it may have been the end of a request
				got.Rounds, got.Usage, got.CostUSD = clean.Rounds, clean.Usage, clean.CostUSD
			}
			same(t, want, got.Trace, clean.Trace)
		}
	})
}

func TestDamageLeavesTokensRightOrUnknown(t *testing.T) {
	const (
		round  = `{"bench":1,"type":"round","usage":{"input_tokens":90},"cost_usd":1}` + "\n"
		prompt = `{"jsonrpc":"2.0","id":3,"result":{"stopReason":"refusal","usage":{"inputTokens":90,"totalTokens":90}}}` + "\n"
	)
	texts := []string{round + round + `{"type":"end"}`, prompt + prompt}
	for _, name := range append([]string{"agy"}, recorded...) {
		texts = append(texts, fixture(t, name))
	}
	for _, text := range texts {
		clean, lines := parseText(text, record.Observed{}), reformat(text, json.Compact)
		for i, line := range lines {
			half := len(line) / 2
			for _, damaged := range []string{line[:half] + "\n", line[:half], line[half:] + "\n", strings.Repeat("\x00", half) + "\n"} {
				got := parseText(strings.Join(lines[:i], "\n")+"\n"+damaged+strings.Join(lines[i+1:], "\n"), record.Observed{})
				what := fmt.Sprintf("%s with line %d as %.60q", clean.Format, i+1, damaged)
				same(t, what, []any{cmp.Or(got.Usage, clean.Usage), cmp.Or(got.CostUSD, clean.CostUSD)}, []any{clean.Usage, clean.CostUSD})
				if clean.Format == "opencode" && strings.HasPrefix(line, `{"type":"tool_use"`) {
					same(t, what+", which has no tokens", got.Usage, clean.Usage)
				}
			}
		}
	}
}

func TestCutTranscriptIsIncomplete(t *testing.T) {
	for _, name := range append([]string{"agy"}, recorded...) {
		text := fixture(t, name)
		got := parseText(text[:len(text)-20], record.Observed{})
		same(t, name, []any{got.Stop.Status, len(got.Damage)}, []any{record.Incomplete, 1})
		if name != "opencode" && name != "agy" { // which bill each request as it ends
			same(t, name+" usage", got.Usage, (*record.Usage)(nil))
		}
	}
}

func TestWhatIsNoTranscript(t *testing.T) {
	for text, want := range map[string]error{
		"": transcript.ErrEmpty, "\n \r\n": transcript.ErrEmpty,
		"Hello.\n": transcript.ErrUnknownFormat, "{}": transcript.ErrUnknownFormat, "[]": transcript.ErrUnknownFormat, "null": transcript.ErrUnknownFormat,
		`{"type":"note","text":"x"}`: transcript.ErrUnknownFormat, "{\n \"schema_version\": \"ATIF-v1.8\",\n \"steps\": [": transcript.ErrUnknownFormat,
		`{"schema_version":"ATIF-v1.8","steps":"none"}`: transcript.ErrUnknownFormat,
		strings.Repeat("[", 1<<20):                      transcript.ErrUnknownFormat, strings.Repeat(`{"a":`, 1<<18): transcript.ErrUnknownFormat,
	} {
		if got := parseText(text, record.Observed{}); !errors.Is(got.err, want) || got.Usage != nil || got.Rounds != nil {
			t.Errorf("%.40q gives %+v, want %v", text, got, want)
		}
	}
}

func TestLineLimit(t *testing.T) {
	megabyte := bytes.Repeat([]byte("x"), 1<<20)
	p := formats.NewParser(record.Observed{}, nil)
	var err error
	for i := 0; err == nil && i <= transcript.MaxLine>>20; i++ {
		_, err = p.Write(megabyte)
	}
	if !errors.Is(err, transcript.ErrUnknownFormat) || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("an endless first line gives %v", err)
	}

	var output int
	p = formats.NewParser(record.Observed{}, func(s transcript.Step) { output += len(s.Output) })
	fmt.Fprintf(p, `{"type":"item.completed","item":{"type":"command_execution","aggregated_output":"%s"}}`+"\n", megabyte)
	for range transcript.MaxLine>>20 + 1 {
		_, _ = p.Write(megabyte)
	}
	fmt.Fprintln(p, "\n"+`{"type":"turn.completed"}`)
	trace, err := p.Close()
	same(t, "after a long line", []any{output, trace.Stop.Status, trace.Damage, err},
		[]any{1 << 20, record.Completed, []string{"line 2: longer than the limit of 64 MiB"}, nil})
}

func TestMemoryDoesNotGrowWithTheTranscript(t *testing.T) {
	heap := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	for name, line := range map[string]string{
		"calls that never end": `{"type":"assistant","message":{"id":"m%[1]d","content":[{"type":"tool_use","id":"c%[1]d","name":"x"}]}}`,
		"steps":                `{"event":"step_update","step_update":{"step_index":%d,"state":"DONE","step_type":"tool"}}`,
		"damage":               `%d {"type":"thread.started"}`,
	} {
		p := formats.NewParser(record.Observed{}, nil)
		before := heap()
		for i := range 20_000 {
			fmt.Fprintf(p, line+"\n", i)
		}
		if grown := heap() - before; grown > 1<<20 {
			t.Errorf("%s: the heap grew by %d bytes", name, grown)
		}
		runtime.KeepAlive(p)
	}
}

func TestObservedWins(t *testing.T) {
	text := fixture(t, "gemini")
	first := parseText(text, record.Observed{}).calls(transcript.ToolBash)[0]
	got := parseText(text, record.Observed{Rounds: new(9), Model: "m", Skills: []string{}, ExitCodes: map[string]int{first.ID: 3}})
	call := got.calls(transcript.ToolBash)[0]
	same(t, "trace", []any{*got.Rounds, got.Accuracy.Rounds == transcript.Inferred, got.Model, got.Skills}, []any{9, false, "m", []string{}})
	same(t, "call", []any{first.Outcome, call.Outcome, call.ExitCode}, []any{record.Unreported, record.Failed, new(3)})
}

func FuzzParser(f *testing.F) {
	for _, name := range append([]string{"agy", "atif"}, recorded...) {
		lines := reformat(fixture(f, name), json.Compact)
		for _, line := range lines {
			f.Add(fmt.Sprintf("%.2000s\n%s", lines[1%len(lines)], line))
		}
	}
	for _, c := range endings {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := parseText(text, record.Observed{})
		if (got.err == nil) != (got.Format != "") || got.Stop.Status == "" || len(got.Damage) > 11 {
			t.Fatalf("%+v", got)
		}
		if u := got.Usage; u != nil && (min(u.Input, u.CacheRead, u.CacheWrite, u.Output) < 0 || u.Total() <= 0) {
			t.Fatalf("usage %+v", u)
		}
		if _, err := json.Marshal(got.Trace); err != nil {
			t.Fatal(err)
		}
	})
}

func BenchmarkParser(b *testing.B) {
	for _, name := range append([]string{"agy", "atif"}, recorded...) {
		b.Run(name, func(b *testing.B) { benchmarkText(b, fixture(b, name)) })
	}
}

func BenchmarkSamples(b *testing.B) {
	for _, name := range []string{"skillpack/agy-fd/a-plain-r2.json", "skillpack/opencode-fd/a-plain-r2.json",
		"agents/claude/ok.jsonl", "agents/codex/ok.jsonl", "agents/gemini/ok.jsonl"} {
		b.Run(path.Base(path.Dir(name)), func(b *testing.B) { benchmarkText(b, readText(b, testenv.Shared(b, name))) })
	}
}

func benchmarkText(b *testing.B, text string) {
	data := []byte(text)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		p := formats.NewParser(record.Observed{}, nil)
		_, _ = p.Write(data)
		if _, err := p.Close(); err != nil {
			b.Fatal(err)
		}
	}
}
