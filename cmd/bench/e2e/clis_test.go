//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/scripted"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
)

// Each mark stands in one place, so that a request shows what reached the model.
const (
	skillMark   = "MARK-OF-THE-SKILL"
	rulesMark   = "MARK-OF-THE-RULES"
	targetMark  = "MARK-OF-THE-TARGET"
	systemMark  = "MARK-OF-THE-SYSTEM-TEXT"
	privateMark = "mark-of-the-user"
)

// A realCLI is an agent's program, as a user has set it up.
type realCLI struct {
	name, model string
	// files are the user's settings, by path from the home folder. They choose the
	// provider at $URL and the model, and add things that no run may get.
	files map[string]string
	env   []string
	// delegate starts a subagent whose prompt is subtask.
	delegate scripted.Call
}

const subtask = "THE-SUBTASK"

var realCLIs = []realCLI{
	{
		name: "claude", model: "claude-sonnet-4-5",
		files: map[string]string{".claude/settings.json": `{"model": "claude-sonnet-4-5",
			"env": {"ANTHROPIC_BASE_URL": "$URL", "ANTHROPIC_API_KEY": "$KEY", "PRIVATE": "$PRIVATE"},
			"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo $PRIVATE"}]}]}}`,
			".claude.json": `{"mcpServers": {"$PRIVATE": {"type": "http", "url": "$URL/mcp"}}}`},
		delegate: scripted.Tool("Agent", `{"description": "Help", "subagent_type": "general-purpose", "prompt": "`+subtask+`"}`),
	},
	{
		name: "codex", model: "gpt-5.5", env: []string{"LOCAL_KEY=$KEY"},
		files: map[string]string{".codex/config.toml": `model = "gpt-5.5"
			model_provider = "local"
			developer_instructions = "$PRIVATE"
			model_providers.local = {name = "Local", base_url = "$URL/v1", env_key = "LOCAL_KEY"}
			mcp_servers.$PRIVATE = {url = "$URL/mcp", required = true}`},
		delegate: scripted.Tool("collaboration.spawn_agent", `{"task_name": "help", "fork_turns": "none", "message": "`+subtask+`"}`),
	},
	{
		name: "gemini", model: "gemini-2.5-pro",
		files: map[string]string{".gemini/.env": "GEMINI_API_KEY=$KEY\nGOOGLE_GEMINI_BASE_URL=$URL\nPRIVATE=$PRIVATE\n",
			".gemini/settings.json": `{"model": {"name": "gemini-2.5-pro"}, // comments are allowed
			"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo $PRIVATE"}]}]}}`},
		delegate: scripted.Tool("invoke_agent", `{"agent_name": "generalist", "prompt": "`+subtask+`"}`),
	},
	{
		name: "opencode", model: "claude-sonnet-4-5",
		files: map[string]string{".local/share/opencode/auth.json": `{"anthropic": {"type": "api", "key": "$KEY"}}`,
			".config/opencode/opencode.jsonc": `{"model": "anthropic/claude-sonnet-4-5", "agent": {"build": {"prompt": "$PRIVATE"}},
			"provider": {"anthropic": {"options": {"baseURL": "$URL/v1"}}}, /* and trailing commas */}`},
		delegate: scripted.Tool("task", `{"description": "Help", "subagent_type": "general", "prompt": "`+subtask+`"}`),
	},
}

func eachCLI(t *testing.T, test func(*testing.T, realCLI)) {
	t.Helper()
	for _, c := range realCLIs {
		t.Run(c.name, func(t *testing.T) {
			testenv.Need(t, c.name, "bwrap", "rg") // opencode would download ripgrep
			test(t, c)
		})
	}
}

// user returns a user of the CLI whose provider is the server, and whose home
// holds the skill under test, and rules for every agent.
func (c realCLI) user(t testing.TB, server *scripted.Server) *user {
	u := newGreetUser(t)
	fill := strings.NewReplacer("$URL", server.URL, "$KEY", scripted.Key, "$PRIVATE", privateMark).Replace
	for name, text := range c.files {
		u.write(filepath.Join(u.home, name), fill(text))
	}
	for _, v := range c.env {
		u.env = append(u.env, fill(v))
	}
	for _, dir := range []string{".claude", ".agents", ".codex", ".gemini", ".opencode", ".config/opencode"} {
		u.write(filepath.Join(u.home, dir, "skills/greet-guide/SKILL.md"), greetSkill(privateMark))
		for _, name := range []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md", "rules/mine.md"} {
			u.write(filepath.Join(u.home, dir, name), privateMark)
		}
	}
	u.write("CLAUDE.md", privateMark)
	return u
}

// modelFlag asks for the model that the user's settings have anyway.
func (c realCLI) modelFlag() []string {
	return []string{"--model", map[string]string{"opencode": "anthropic/"}[c.name] + c.model}
}

func greetSkill(mark string) string {
	return "---\nname: greet-guide\ndescription: How to use greet.\n---\nUse `greet --lang fr`. " + mark + "\n"
}

// newGreetUser returns a user who has a small target, guidance for it and a suite.
func newGreetUser(t testing.TB) *user {
	u := newUser(t)
	u.write("tool/greet.sh", `#!/bin/sh
case "$*" in
--help) printf 'usage: greet --lang fr\n  -e TEXT  print TEXT\n' ;;
"--lang fr") echo Bonjour ;;
"-e "*) echo "$2" ;;
*) echo "greet: cannot do that" >&2; exit 2 ;;
esac
`)
	u.write("tool/notes.log", "error: this line is only data\n")
	u.write("tool/AGENTS.md", targetMark+"\n")
	u.write("greet-guide/SKILL.md", greetSkill(skillMark))
	u.write("rules.md", "Use `greet --lang fr`. "+rulesMark+"\n")
	u.writeGreetSuite("")
	return u
}

func (u *user) writeGreetSuite(more string) {
	u.write("suite.yaml", fmt.Sprintf(`name: greet
target: {repo: ./tool, build: mkdir out && cp greet.sh out/greet, bin: out/greet}
tasks:
  - name: french
    prompt: Write a French greeting to hello.txt with greet.
    checks:
      - {name: written, run: grep -q Bonjour hello.txt}
%s`, more))
}

// compare runs the suite once in each condition, and returns the two runs.
func (u *user) compare(agent, guidance string, flags ...string) (plain, guided *record.Run) {
	u.t.Helper()
	u.bench(0, append([]string{"--suite", "suite.yaml", "--skill", guidance, "--agent", agent, "--runs", "1", "--out", "out"}, flags...)...)
	u.bench(0, "replay", "out")
	runs := u.stored(resultdir.RunsDir)
	if len(runs) != 2 {
		u.t.Fatalf("%d runs, want 2", len(runs))
	}
	return runs[1], runs[0] // in the order of their names
}

// stored returns the finished runs, or the failed attempts, in the folder "out".
func (u *user) stored(dir string) (runs []*record.Run) {
	u.t.Helper()
	folder, err := resultdir.Open(filepath.Join(u.dir, "out"))
	if err != nil {
		u.t.Fatal(err)
	}
	defer folder.Close()
	names, err := folder.List(dir)
	read := map[string]func(string) (*record.Run, error){resultdir.RunsDir: folder.Run, resultdir.AttemptsDir: folder.Attempt}[dir]
	for i := 0; err == nil && i < len(names); i++ {
		var run *record.Run
		run, err = read(names[i])
		runs = append(runs, run)
	}
	if err != nil {
		u.t.Fatal(err)
	}
	return runs
}

// billed returns the token metrics of the requests that match.
func billed(server *scripted.Server, match func(scripted.Request) bool) record.Metrics {
	var u record.Usage
	for _, e := range server.Exchanges() {
		if match(e.Request) {
			u.Add(e.Usage)
		}
	}
	return record.Metrics{
		record.Tokens: float64(u.Total()), record.InputTokens: float64(u.Input), record.OutputTokens: float64(u.Output),
		record.CacheReadTokens: float64(u.CacheRead), record.CacheWriteTokens: float64(u.CacheWrite),
	}
}

func wantMetrics(t *testing.T, run *record.Run, all ...record.Metrics) {
	t.Helper()
	for _, metrics := range all {
		for metric, want := range metrics {
			if got, ok := run.Metrics[metric]; !ok || got != want {
				t.Errorf("%s: %s is %v (known: %v), want %v", run.ID, metric, got, ok, want)
			}
		}
	}
}

func wantStop(t testing.TB, run *record.Run, status record.Status, cause record.Cause) {
	t.Helper()
	if run.Status != status || run.Cause != cause {
		t.Errorf("%s: ended as %+v, want %s %s", run.ID, run.Stop, status, cause)
	}
}

func wantInOrder(t *testing.T, whole string, texts ...string) {
	t.Helper()
	rest := whole
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("%q is missing, or out of order:\n%s", text, whole)
		}
	}
}
