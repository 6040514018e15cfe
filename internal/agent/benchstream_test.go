package agent_test

import (
	"testing"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

const (
	benchRound = `{"bench":1,"type":"round","text":"Looking.","usage":{"input_tokens":90,"output_tokens":10},"cost_usd":0.5}` + "\n"
	benchCalls = `{"type":"tool","command":"x --bad","output":"no","exit_code":2}
{"type":"tool","tool":"read","path":"a"}
{"type":"call","id":"c","tool":"bash","input":{"command":"ls"}}
{"type":"tool","id":"c","output":"a"}
{"type":"novelty"}
{"type":"call","id":"d","command":"sleep 9"}
`
)

func TestBenchStream(t *testing.T) {
	got := parseText(benchRound+benchCalls+benchRound+`{"type":"end","answer":"Done."}`, record.Observed{})
	same(t, "trace", got.Trace, transcript.Trace{
		Format: "bench", Rounds: new(2), Usage: &record.Usage{Input: 180, Output: 20}, CostUSD: new(1.0),
		Answer: "Done.", Stop: record.Stop{Status: record.Completed},
	})
	var calls []string
	for _, s := range got.calls() {
		calls = append(calls, s.Command+s.Path+" "+string(s.Outcome))
	}
	same(t, "calls", calls, []string{"x --bad failed", "a succeeded", "ls unreported", "sleep 9 unfinished"})
}

func TestBenchStreamTotals(t *testing.T) {
	const unmetered = benchRound + `{"type":"round"}` + "\n"
	got := parseText(unmetered+`{"type":"end"}`, record.Observed{})
	same(t, "a sum that lacks a round", []any{got.tokens(), got.CostUSD == nil}, []any{int64(-1), true})
	got = parseText(unmetered+`{"type":"end","usage":{"input_tokens":7}}`, record.Observed{})
	same(t, "a total", got.tokens(), int64(7))
}

func TestBenchStreamStops(t *testing.T) {
	for last, want := range map[string]record.Stop{
		`{"type":"end","cause":"turns"}`:                         {Status: record.Limit, Cause: record.CauseTurns},
		`{"type":"end","error":"Not logged in"}`:                 {Status: record.InfraError, Cause: record.CauseLogin, Detail: "Not logged in"},
		`{"type":"retry","cause":"rate_limit","retry_after":2}`:  {Status: record.InfraError, Cause: record.CauseRateLimit, RetryAfter: 2},
		`{"type":"retry","cause":"network"}` + "\n" + benchRound: {Status: record.Incomplete},
	} {
		same(t, last, parseText(benchRound+last, record.Observed{}).Stop, want)
	}
}

// checkSound checks what holds of any transcript that starts in a known format.
func checkSound(t *testing.T, got parsed, format string) {
	t.Helper()
	same(t, "error and format", []any{got.err, got.Format}, []any{nil, format})
	if got.Stop.Status == "" || got.CostUSD != nil && *got.CostUSD <= 0 {
		t.Errorf("trace: %+v", got.Trace)
	}
	for _, s := range got.calls() {
		if s.Outcome == "" {
			t.Errorf("no outcome: %+v", s)
		}
	}
}

func FuzzBenchStream(f *testing.F) {
	f.Add(benchCalls + `{"type":"end","error":"x","cause":"quota","seconds":1}`)
	f.Fuzz(func(t *testing.T, text string) { checkSound(t, parseText(benchRound+text, record.Observed{}), "bench") })
}
