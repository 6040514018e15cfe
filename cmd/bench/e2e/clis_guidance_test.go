//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/scripted"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
)

var recordFixtures = flag.Bool("record", false, "write the CLIs' transcripts to internal/agent/testdata")

func greetInFrench() scripted.Reply {
	return scripted.Do(scripted.Shell("greet --lang fr > hello.txt"))
}

func listsSkill(r scripted.Request) bool { return strings.Contains(r.Body, "greet-guide") }

func not(match func(scripted.Request) bool) func(scripted.Request) bool {
	return func(r scripted.Request) bool { return !match(r) }
}

func TestCLISkill(t *testing.T) {
	eachCLI(t, func(t *testing.T, c realCLI) {
		server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
			if listsSkill(r) {
				// The key is in one of these, whichever way the CLI was given it.
				leak := scripted.Shell("env | grep -e KEY -e PRIVATE -e RUST_LOG; cat ~/.local/share/opencode/auth.json 2>/dev/null; true")
				return scripted.Steps(scripted.Do(scripted.Skill("greet-guide")), greetInFrench(), scripted.Do(leak))(r)
			}
			return scripted.Steps(
				scripted.Reply{Text: "I will read the help.", Calls: []scripted.Call{scripted.Shell("greet --help")}},
				scripted.Do(scripted.Shell("greet --french"), scripted.Shell("cat notes.log")),
				scripted.Do(scripted.Write("/work/draft.txt", "Salut\n")),
				greetInFrench(),
			)(r)
		})
		u := c.user(t, server)
		plain, guided := u.compare(c.name, "./greet-guide")

		wantMetrics(t, plain, billed(server, not(listsSkill)),
			record.Metrics{record.Rounds: 5, record.ToolCalls: 5, record.HelpCalls: 1, record.Errors: 1, record.Denials: 0, record.Score: 1})
		wantMetrics(t, guided, billed(server, listsSkill),
			record.Metrics{record.Rounds: 4, record.ToolCalls: 3, record.HelpCalls: 0, record.Errors: 0, record.Score: 1})
		for _, run := range []*record.Run{plain, guided} {
			wantStop(t, run, record.Completed, "")
			if run.ModelUsed != c.model || run.AgentVersion == "" || len(run.Inferred) > 0 {
				t.Errorf("%s: model %q, version %q, inferred %v", run.ID, run.ModelUsed, run.AgentVersion, run.Inferred)
			}
			if c.name != "claude" && slices.Contains(run.Observed.Skills, "greet-guide") != (run == guided) {
				t.Errorf("%s: the agent's list of skills is %q", run.ID, run.Observed.Skills)
			}
		}
		if guided.SkillUsed == nil || !*guided.SkillUsed {
			t.Error("the skill does not count as used")
		}
		wantRequests(t, server, skillMark, 3)
		wantRequests(t, server, privateMark, 0)
		wantRequests(t, server, "RUST_LOG=", 0) // which codex is started with
		u.wantKeyBlanked(guided)
		u.recordFixture(c.name, plain, billed(server, not(listsSkill)))
	})
}

// wantRequests checks how many requests hold text.
func wantRequests(t *testing.T, server *scripted.Server, text string, want int) {
	t.Helper()
	got := 0
	for _, e := range server.Exchanges() {
		if strings.Contains(e.Request.Body, text) {
			got++
		}
	}
	if got != want {
		t.Errorf("%d requests hold %q, want %d", got, text, want)
	}
}

func (u *user) runFile(run *record.Run, name string) string {
	u.t.Helper()
	data, err := os.ReadFile(filepath.Join(u.dir, "out", resultdir.RunPath(run.ID, name)))
	if err != nil {
		u.t.Fatal(err)
	}
	return string(data)
}

// wantKeyBlanked checks a run in which the agent printed its key.
func (u *user) wantKeyBlanked(run *record.Run) {
	u.t.Helper()
	if !strings.Contains(u.runFile(run, resultdir.TranscriptFile), "[redacted]") {
		u.t.Error("the transcript shows no blanked key")
	}
	u.wantNoKey()
}

func (u *user) wantNoKey() {
	u.t.Helper()
	out := os.DirFS(filepath.Join(u.dir, "out"))
	err := fs.WalkDir(out, ".", func(name string, _ fs.DirEntry, err error) error {
		if data, _ := fs.ReadFile(out, name); strings.Contains(string(data), scripted.Key) {
			u.t.Errorf("%s holds the key", name)
		}
		return err
	})
	if err != nil {
		u.t.Fatal(err)
	}
}

// recordFixture keeps a run for the parsers' own tests, with what the server billed.
func (u *user) recordFixture(name string, run *record.Run, tokens record.Metrics) {
	u.t.Helper()
	if !*recordFixtures {
		return
	}
	bill, err := json.Marshal(map[record.Metric]float64(tokens))
	if err != nil {
		u.t.Fatal(err)
	}
	path := filepath.Join(testenv.Root(), "internal", "agent", "testdata", name)
	u.write(path+".jsonl", u.runFile(run, resultdir.TranscriptFile))
	u.write(path+".billed.json", string(bill)+"\n")
}

func TestCLIRulesAndSystemText(t *testing.T) {
	eachCLI(t, func(t *testing.T, c realCLI) {
		hasRules := func(r scripted.Request) bool { return strings.Contains(r.Body, rulesMark) }
		server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
			if hasRules(r) {
				return scripted.Steps(greetInFrench())(r)
			}
			return scripted.Reply{Text: "I do not know how."}
		})
		u := c.user(t, server)
		u.writeGreetSuite("    system: " + systemMark + "\n")
		plain, guided := u.compare(c.name, "./rules.md", c.modelFlag()...)

		if guided.ModelUsed != c.model || len(guided.Inferred) > 0 {
			t.Errorf("model %q, inferred %v", guided.ModelUsed, guided.Inferred)
		}
		wantMetrics(t, plain, billed(server, not(hasRules)), record.Metrics{record.Rounds: 1, record.Score: 0})
		wantMetrics(t, guided, billed(server, hasRules), record.Metrics{record.Rounds: 2, record.Score: 1})
		wantRequests(t, server, rulesMark, 2)
		wantRequests(t, server, systemMark, 3)
		wantRequests(t, server, privateMark, 0)
		if strings.Contains(u.runFile(guided, resultdir.PromptFile), rulesMark) {
			t.Error("the rules were put in the prompt")
		}
		if c.name != "gemini" { // which reads no AGENTS.md
			wantRequests(t, server, targetMark, 3)
		}
	})
}

func TestClaudeFollowsTheImportsOfRules(t *testing.T) {
	testenv.Need(t, "claude", "bwrap")
	server := scripted.Start(t, scripted.Steps())
	u := cliNamed("claude").user(t, server)
	u.write("rules.md", "Follow @docs/style.md\n")
	u.write("tool/docs/style.md", rulesMark+"\n")
	u.compare("claude", "./rules.md")
	wantRequests(t, server, rulesMark, 1)
}

// Left to itself, Claude Code would give the baseline the imported file, and the guided run that file twice.
func TestCLIGetsImportedRulesOnceAndOnlyWhenGuided(t *testing.T) {
	eachCLI(t, func(t *testing.T, c realCLI) {
		server := scripted.Start(t, scripted.Steps())
		u := c.user(t, server)
		u.write("tool/CLAUDE.md", "@AGENTS.md\n")
		u.write("tool/AGENTS.md", "Follow @docs/style.md.\n")
		u.write("tool/docs/style.md", rulesMark+"\n")
		u.compare(c.name, "./tool/CLAUDE.md")
		wantRequests(t, server, rulesMark, 1)
		for _, e := range server.Exchanges() {
			if n := strings.Count(e.Request.Body, rulesMark); n > 1 {
				t.Errorf("a request holds the imported rules %d times", n)
			}
		}
	})
}

// An agent reads the rules files that it would read anywhere: no more, and none twice.
func TestCLIReadsOneOfTheTargetsRulesFiles(t *testing.T) {
	eachCLI(t, func(t *testing.T, c realCLI) {
		server := scripted.Start(t, scripted.Steps())
		u := c.user(t, server)
		u.write("tool/CLAUDE.md", targetMark+"\n")
		u.write("tool/GEMINI.md", targetMark+"\n")
		u.compare(c.name, "./rules.md")
		for _, e := range server.Exchanges() {
			if n := strings.Count(e.Request.Body, targetMark); n != 1 {
				t.Errorf("a request holds the target's rules %d times", n)
			}
		}
	})
}

// Where paths are not remapped, the workspace has the user's folders above it.
func TestCLIRulesAboveTheWorkspace(t *testing.T) {
	eachCLI(t, func(t *testing.T, c realCLI) {
		server := scripted.Start(t, scripted.Steps())
		u := c.user(t, server)
		for _, name := range []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md"} {
			u.write(filepath.Join(u.home, name), privateMark)
		}
		u.write(filepath.Join(u.home, "tmp", "keep"), "")
		u.env = append(u.env, "TMPDIR="+filepath.Join(u.home, "tmp"))
		plain, _ := u.compare(c.name, "./greet-guide", "--sandbox", "none")
		if !strings.HasPrefix(plain.Observed.Workspace, u.home) {
			t.Fatalf("the workspace %s is not under the home folder", plain.Observed.Workspace)
		}
		wantRequests(t, server, privateMark, 0)
		wantRequests(t, server, "greet-guide", 1)
	})
}

func TestCLIReachesMCPServers(t *testing.T) {
	eachCLI(t, func(t *testing.T, c realCLI) {
		type query struct {
			Word string `json:"word"`
		}
		var calls atomic.Int32
		words := mcp.NewServer(&mcp.Implementation{Name: "words", Version: "1"}, nil)
		mcp.AddTool(words, &mcp.Tool{Name: "translate", Description: "Translates a word."},
			func(_ context.Context, _ *mcp.CallToolRequest, q query) (*mcp.CallToolResult, any, error) {
				calls.Add(1)
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "translation-of-" + q.Word}}}, nil, nil
			})
		endpoint := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return words }, nil))
		t.Cleanup(endpoint.Close)

		server := scripted.Start(t, scripted.Steps(scripted.Do(scripted.MCP("words", "translate", `{"word":"hello"}`))))
		u := c.user(t, server)
		u.writeGreetSuite("      - {name: asked, tool: mcp}\n      - {name: told, output: translation-of-hello}\n" +
			"    mcp:\n      words: {url: " + endpoint.URL + "}\n")
		plain, _ := u.compare(c.name, "./greet-guide")

		wantRequests(t, server, "translation-of-hello", 2)
		wantMetrics(t, plain, record.Metrics{record.ToolCalls: 1, record.Errors: 0})
		if calls.Load() != 2 || !plain.Checks[1].Passed || !plain.Checks[2].Passed {
			t.Errorf("the server had %d calls, want 2; checks: %+v", calls.Load(), plain.Checks)
		}
	})
}

// The baseline lists a skill of the same name, which is the CLI's own. That voids nothing.
func TestCLISkillNamedLikeABuiltIn(t *testing.T) {
	for _, c := range []realCLI{cliNamed("codex"), cliNamed("gemini")} {
		testenv.Need(t, c.name, "bwrap")
		u := c.user(t, scripted.Start(t, scripted.Steps()))
		u.write("skill-creator/SKILL.md", strings.Replace(greetSkill(skillMark), "greet-guide", "skill-creator", 1))
		plain, _ := u.compare(c.name, "./skill-creator")
		if !slices.Contains(plain.Observed.Skills, "skill-creator") {
			t.Errorf("%s lists only %q", c.name, plain.Observed.Skills)
		}
	}
}
