//go:build e2e

package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/scripted"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
)

// TestRecordFixtures runs only with -record. It writes the transcripts that
// internal/agent/recorded_test.go checks against the script in recordMishaps.
func TestRecordFixtures(t *testing.T) {
	if !*recordFixtures {
		t.Skip("needs -record")
	}
	t.Run("cli", func(t *testing.T) {
		eachCLI(t, func(t *testing.T, c realCLI) {
			flags := c.modelFlag()
			if c.name == "codex" { // whose older models have no subagents
				flags[1] = "gpt-6.3-astra"
			}
			recordMishaps(t, c, c.name, hostedAgent{agent: c.name, flags: flags, newUser: c.user})

			u := c.user(t, scripted.Start(t, refuse(scripted.Fault{Status: http.StatusUnauthorized, Message: "No."})))
			u.wantEarlyStop(record.CauseLogin, "--agent", c.name)
			attempts, _ := filepath.Glob(filepath.Join(u.dir, "out", resultdir.AttemptsDir, "*", resultdir.TranscriptFile))
			text, err := os.ReadFile(attempts[0])
			if err != nil {
				t.Fatal(err)
			}
			u.write(fixturePath("refused", c.name+".jsonl"), string(text))
		})
	})
	t.Run("acp", func(t *testing.T) {
		eachAdapter(t, func(t *testing.T, c realCLI, h hostedAgent) { recordMishaps(t, c, c.name+"-acp", h) })
	})
}

// recordMishaps records a run that opens a skill, has a command fail and
// another refused, and leaves the work to a subagent.
func recordMishaps(t *testing.T, c realCLI, fixture string, h hostedAgent) {
	// Each CLI refuses something else. Gemini CLI refuses a flag that it has seen in the help.
	refused := map[string]string{"claude": "touch x", "codex": "rm -rf draft", "gemini": "greet -e Salut", "opencode": "touch x"}[c.name]
	guided := func(r scripted.Request) bool { return delegated(r) || listsSkill(r) }
	server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
		switch {
		case delegated(r):
			return scripted.Steps(greetInFrench())(r)
		case !guided(r):
			return scripted.Steps()(r)
		}
		return scripted.Steps(
			scripted.Do(scripted.Skill("greet-guide")),
			scripted.Do(scripted.Shell("greet --help")),
			scripted.Do(scripted.Shell("greet --french")),
			scripted.Do(scripted.Shell(refused)),
			scripted.Do(c.delegate),
			scripted.Do(scripted.Shell("until [ -s hello.txt ]; do sleep 0.1; done; sleep 2")),
		)(r)
	})
	u := h.newUser(t, server)
	u.write("tool/.claude/settings.json", `{"permissions": {"deny": ["Bash(touch *)"]}}`)
	u.write("tool/opencode.json", `{"permission": {"bash": {"touch *": "deny"}}}`)
	_, run := u.compare(h.agent, "./greet-guide", append(h.flags, "--timeout", "180")...)
	wantStop(t, run, record.Completed, "")

	// An adapter's list of commands is long, and is the vendor's text.
	lines := slices.DeleteFunc(strings.SplitAfter(u.runFile(run, resultdir.TranscriptFile), "\n"),
		func(line string) bool { return strings.Contains(line, `"available_commands_update"`) })
	u.write(fixturePath("mishaps", fixture+".jsonl"), strings.Join(lines, ""))
	facts, err := json.Marshal(map[string]any{"billed": billed(server, guided), "observed": run.Observed})
	if err != nil {
		t.Fatal(err)
	}
	u.write(fixturePath("mishaps", fixture+".json"), string(facts)+"\n")
}

func fixturePath(scenario, name string) string {
	return filepath.Join(testenv.Root(), "internal", "agent", "testdata", scenario, name)
}
