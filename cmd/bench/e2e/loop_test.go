//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/scripted"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
)

// A hostedAgent is one whose conversation bench holds: api, or a CLI over ACP.
type hostedAgent struct {
	agent, model string
	flags        []string
	newUser      func(testing.TB, *scripted.Server) *user
}

func eachHostedAgent(t *testing.T, test func(*testing.T, hostedAgent)) {
	t.Helper()
	t.Run("api", func(t *testing.T) {
		testenv.Need(t, "bwrap")
		test(t, hostedAgent{agent: "api", model: "m", flags: []string{"--model", "openrouter/m"}, newUser: newAPIUser})
	})
	eachAdapter(t, func(t *testing.T, _ realCLI, h hostedAgent) { test(t, h) })
}

func eachAdapter(t *testing.T, test func(*testing.T, realCLI, hostedAgent)) {
	t.Helper()
	for _, c := range realCLIs {
		t.Run(c.name+"-acp", func(t *testing.T) { test(t, c, c.overACP(t)) })
	}
}

// overACP chooses another model than the user's own.
func (c realCLI) overACP(t *testing.T) hostedAgent {
	t.Helper()
	a := map[string]struct{ command, model string }{
		"claude":   {"claude-agent-acp", "claude-haiku-4-5"},
		"codex":    {"codex-acp", "gpt-6.3-astra"},
		"gemini":   {"gemini --acp", "gemini-3-flash-preview"},
		"opencode": {"opencode acp", "anthropic/claude-haiku-4-5"},
	}[c.name]
	testenv.Need(t, strings.Fields(a.command)[0], "bwrap", "rg")
	return hostedAgent{agent: "acp", model: filepath.Base(a.model), flags: []string{"--agent-cmd", a.command, "--model", a.model}, newUser: c.user}
}

func newAPIUser(t testing.TB, server *scripted.Server) *user {
	u := newGreetUser(t)
	u.env = append(u.env, server.Env()...)
	u.write(filepath.Join(u.home, ".agents/skills/greet-guide/SKILL.md"), greetSkill(privateMark))
	u.write(filepath.Join(u.home, "AGENTS.md"), privateMark)
	return u
}

func wantExact(t *testing.T, run *record.Run) {
	t.Helper()
	if len(run.Inferred) > 0 {
		t.Errorf("%s: marked as inferred: %v", run.ID, run.Inferred)
	}
}

func TestHostedSkill(t *testing.T) {
	eachHostedAgent(t, func(t *testing.T, h hostedAgent) {
		server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
			if listsSkill(r) {
				return scripted.Steps(scripted.Do(scripted.Skill("greet-guide")), greetInFrench())(r)
			}
			return scripted.Steps(
				scripted.Do(scripted.Shell("greet --help")),
				scripted.Do(scripted.Shell("greet --french"), scripted.Shell("cat notes.log")),
				scripted.Do(scripted.Write("/work/draft.txt", "Salut\n")),
				greetInFrench(),
			)(r)
		})
		plain, guided := h.newUser(t, server).compare(h.agent, "./greet-guide", h.flags...)

		wantMetrics(t, plain, billed(server, not(listsSkill)),
			record.Metrics{record.ToolCalls: 5, record.HelpCalls: 1, record.Errors: 1, record.Denials: 0, record.Score: 1})
		wantMetrics(t, guided, billed(server, listsSkill),
			record.Metrics{record.ToolCalls: 2, record.HelpCalls: 0, record.Errors: 0, record.Score: 1})
		for run, want := range map[*record.Run]float64{plain: 5, guided: 3} {
			wantStop(t, run, record.Completed, "")
			wantMetrics(t, run, record.Metrics{record.Rounds: want})
			wantExact(t, run)
		}
		if guided.SkillUsed == nil || !*guided.SkillUsed {
			t.Error("the skill does not count as used")
		}
		for _, e := range server.Exchanges() {
			if e.Request.Model != h.model {
				t.Errorf("a request went to %s, not %s", e.Request.Model, h.model)
			}
		}
		wantRequests(t, server, skillMark, 2)
		wantRequests(t, server, privateMark, 0)
	})
}

func TestHostedRules(t *testing.T) {
	eachHostedAgent(t, func(t *testing.T, h hostedAgent) {
		server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
			if strings.Contains(r.Body, rulesMark) {
				return scripted.Steps(greetInFrench())(r)
			}
			return scripted.Steps()(r)
		})
		plain, guided := h.newUser(t, server).compare(h.agent, "rules.md", h.flags...)
		wantMetrics(t, plain, record.Metrics{record.Score: 0})
		wantMetrics(t, guided, record.Metrics{record.Score: 1})
		wantRequests(t, server, rulesMark, 2)
		wantRequests(t, server, privateMark, 0)
	})
}

func TestHostedBadLogin(t *testing.T) {
	eachHostedAgent(t, func(t *testing.T, h hostedAgent) {
		server := scripted.Start(t, func(scripted.Request) scripted.Reply { return scripted.Reply{Fault: &scripted.Fault{Status: 401}} })
		u := h.newUser(t, server)
		_, stderr := u.bench(3, append([]string{"--suite", "suite.yaml", "--skill", "greet-guide", "--agent", h.agent, "--out", "out"}, h.flags...)...)
		if attempts := u.stored(resultdir.AttemptsDir); len(attempts) != 1 || !strings.Contains(stderr, "not logged in") {
			t.Errorf("%d attempts, and:\n%s", len(attempts), stderr)
		}
	})
}
