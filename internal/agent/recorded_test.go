package agent_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// The transcripts in testdata/mishaps and testdata/refused are of the real CLIs and
// the scripted model. TestRecordFixtures in the e2e tests has the script, and writes them.

// outline returns one line for each tool call.
func outline(got parsed) (lines []string) {
	for _, s := range got.calls() {
		command, _, _ := strings.Cut(s.Command, " [")
		line := strings.Join(strings.Fields(fmt.Sprint(s.Tool, " ", command, s.Skill)), " ") + ": " + string(s.Outcome)
		if s.ExitCode != nil && *s.ExitCode != 0 {
			line += fmt.Sprint(" ", *s.ExitCode)
		}
		if s.Subagent {
			line = "subagent " + line
		}
		lines = append(lines, line)
	}
	return lines
}

// readMishaps returns a recorded run: its transcript, what was observed beside
// that, and what the server billed.
func readMishaps(t *testing.T, name string) (text string, observed record.Observed, billed record.Usage) {
	t.Helper()
	var facts struct {
		Billed   record.Usage
		Observed record.Observed
	}
	if err := json.Unmarshal([]byte(readText(t, "testdata/mishaps/"+name+".json")), &facts); err != nil {
		t.Fatal(err)
	}
	return readText(t, "testdata/mishaps/"+name+".jsonl"), facts.Observed, facts.Billed
}

func TestRecordedRunsMatchTheirScript(t *testing.T) {
	const (
		skill     = "skill greet-guide: succeeded"
		skillRead = "bash cat /work/.agents/skills/greet-guide/SKILL.md: succeeded"
		delegated = "agent: succeeded"
		subagent  = "subagent bash greet --lang fr > hello.txt: succeeded"
	)
	script := func(opensSkill string, then ...string) []string {
		return slices.Concat([]string{opensSkill, "bash greet --help: succeeded", "bash greet --french: failed 2"}, then, []string{"bash until: succeeded"})
	}
	for name, want := range map[string][]string{
		"claude":     script(skill, "bash touch x: denied", delegated, subagent),
		"claude-acp": script(skill, "bash touch x: denied", delegated, subagent),
		"codex":      script(skillRead, "bash rm -rf draft: denied", delegated),
		"codex-acp":  script(skillRead, "bash rm -rf draft: denied", "other: succeeded"),
		"gemini":     script(skill, "bash greet -e Salut: denied", delegated),
		"gemini-acp": script(skill, "bash greet -e Salut: succeeded", delegated), // over ACP it asks, and does not refuse
		"opencode":   script(skill, "bash touch x: denied", delegated),
		// Over ACP, a call that a rule of opencode's refused is not told from one that failed.
		"opencode-acp": script(skill, "bash touch x: failed", delegated),
	} {
		t.Run(name, func(t *testing.T) {
			text, observed, billed := readMishaps(t, name)
			got := parseText(text, observed)
			same(t, "error", got.err, nil)
			same(t, "damage", got.Damage, []string(nil))
			same(t, "stop", got.Stop, record.Stop{Status: record.Completed})
			same(t, "calls", outline(got), want)
			same(t, "rounds", got.Rounds, new(7))
			same(t, "tokens", got.Usage, &billed)
			same(t, "accuracy", got.Accuracy, transcript.Accuracy{})
			same(t, "has a cost", got.CostUSD != nil, strings.HasPrefix(name, "claude") || strings.HasPrefix(name, "opencode"))
		})
	}
}

// A transcript that was recorded elsewhere comes without the CLI's own log.
func TestWhatATranscriptAloneVouchesFor(t *testing.T) {
	const exact, inferred, partial = transcript.Exact, transcript.Inferred, transcript.Partial
	for name, want := range map[string]struct {
		accuracy      transcript.Accuracy
		rounds, calls int // rounds is -1 if unknown
		wholeBill     bool
	}{
		"claude":       {transcript.Accuracy{}, 7, 7, true},
		"claude-acp":   {transcript.Accuracy{}, -1, 7, true},
		"codex":        {transcript.Accuracy{Calls: inferred}, -1, 5, false},
		"codex-acp":    {transcript.Accuracy{Rounds: inferred, Usage: inferred, Calls: partial}, 7, 5, false},
		"gemini":       {transcript.Accuracy{Rounds: inferred, Usage: exact}, 7, 6, true},
		"gemini-acp":   {transcript.Accuracy{Rounds: inferred, Usage: inferred, Calls: inferred}, 7, 6, false},
		"opencode":     {transcript.Accuracy{Usage: inferred}, 7, 6, false},
		"opencode-acp": {transcript.Accuracy{Usage: inferred}, -1, 6, false},
	} {
		t.Run(name, func(t *testing.T) {
			text, _, billed := readMishaps(t, name)
			got := parseText(text, record.Observed{})
			same(t, "accuracy", got.Accuracy, want.accuracy)
			same(t, "rounds", orUnknown(got.Rounds), want.rounds)
			same(t, "calls", len(got.calls()), want.calls)
			same(t, "has all the tokens", got.tokens() == billed.Total(), want.wholeBill)
		})
	}
}

func TestRecordedRefusalsOfAKey(t *testing.T) {
	for _, name := range recorded {
		got := parseText(readText(t, "testdata/refused/"+name+".jsonl"), record.Observed{})
		same(t, name+" format", got.Format, name)
		same(t, name+" status", got.Stop.Status, record.InfraError)
		if name != "gemini" { // which gives the HTTP status only as its exit code
			same(t, name+" cause", got.Stop.Cause, record.CauseLogin)
		}
		same(t, name+" tokens", got.Usage, (*record.Usage)(nil))
	}
}
