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

// wantWholeBill checks that two runs together have all the tokens that the server billed.
func wantWholeBill(t *testing.T, server *scripted.Server, plain, guided *record.Run) {
	t.Helper()
	wantMetrics(t, plain, record.Metrics{record.Tokens: float64(server.Billed().Total()) - guided.Metrics[record.Tokens]})
}

func TestACPSubagent(t *testing.T) {
	eachAdapter(t, func(t *testing.T, c realCLI, h hostedAgent) {
		server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
			if delegated(r) {
				return scripted.Steps(greetInFrench())(r)
			}
			return scripted.Steps(scripted.Do(c.delegate), scripted.Do(scripted.Shell("until [ -s hello.txt ]; do sleep 0.1; done; sleep 1")))(r)
		})
		plain, guided := h.newUser(t, server).compare("acp", "./greet-guide", append(h.flags, "--timeout", "30")...)
		wantStop(t, plain, record.Completed, "")
		wantWholeBill(t, server, plain, guided)
		wantMetrics(t, plain, record.Metrics{record.Score: 1, record.Rounds: 3, record.ToolCalls: 2, record.Errors: 0})
		wantExact(t, plain)
	})
}

// codex-acp ends such a turn as it ends a good one.
func TestACPProviderFailsMidway(t *testing.T) {
	eachAdapter(t, func(t *testing.T, _ realCLI, h hostedAgent) {
		refusal := scripted.Reply{Fault: &scripted.Fault{Status: 400, Message: "Your credit balance is too low"}}
		u := h.newUser(t, scripted.Start(t, scripted.Steps(greetInFrench(), refusal)))
		u.wantEarlyStop(record.CauseQuota, append(h.flags, "--agent", "acp", "--jobs", "1")...)
	})
}

// Left alone, an adapter would sleep until the run timed out, and the agent be blamed.
func TestACPOutOfQuota(t *testing.T) {
	eachAdapter(t, func(t *testing.T, c realCLI, h hostedAgent) {
		c.wantQuotaStop(t, append(h.flags, "--agent", "acp", "--timeout", "30")...)
	})
}

// The model is chosen by a router, and the first two calls never start.
func TestACPGeminiCalls(t *testing.T) {
	testenv.Need(t, "gemini", "bwrap")
	server := scripted.Start(t, scripted.Steps(
		scripted.Do(scripted.Tool("no_such_tool", "{}")),
		scripted.Do(scripted.Tool("read_file", "{}")),
		greetInFrench(),
	))
	plain, guided := cliNamed("gemini").user(t, server).compare("acp", "./greet-guide", "--agent-cmd", "gemini --acp", "--model", "auto")
	if !server.Exchanges()[0].Request.Side {
		t.Error("no router was asked")
	}
	wantWholeBill(t, server, plain, guided)
	wantMetrics(t, plain, record.Metrics{record.Rounds: 4, record.ToolCalls: 3, record.Errors: 2, record.Denials: 0})
	wantExact(t, plain)
}

func TestACPClaudeDeniesByTheTargetsRule(t *testing.T) {
	h := cliNamed("claude").overACP(t)
	server := scripted.Start(t, scripted.Steps(scripted.Do(scripted.Shell("touch x")), scripted.Do(scripted.Shell("greet --french")), greetInFrench()))
	u := h.newUser(t, server)
	u.write("tool/.claude/settings.json", `{"permissions": {"deny": ["Bash(touch *)"]}}`)
	plain, guided := u.compare("acp", "./greet-guide", "--agent-cmd", "claude-agent-acp")
	wantMetrics(t, plain, record.Metrics{record.ToolCalls: 3, record.Errors: 1, record.Denials: 1, record.Score: 1})
	wantWholeBill(t, server, plain, guided)
}

// The user has only a key, and a model that Codex does not know. The adapter
// shows some of these calls without their command, and others not at all.
func TestACPCodexCalls(t *testing.T) {
	testenv.Need(t, "codex-acp", "bwrap")
	server := scripted.Start(t, scripted.Steps(
		scripted.Do(scripted.Shell("cat notes.log")),
		scripted.Do(scripted.Shell("ls "+scripted.Key)),
		scripted.Do(scripted.Tool("no_such_tool", "{}")),
		scripted.Do(scripted.Shell("rm -rf draft")), // refused
		scripted.Do(scripted.Shell("greet --french")),
		greetInFrench(),
	))
	u := newGreetUser(t)
	u.env = append(u.env, "OPENAI_API_KEY="+scripted.Key, "OPENAI_BASE_URL="+server.URL+"/v1")
	plain, guided := u.compare("acp", "./greet-guide", "--agent-cmd", "codex-acp", "--model", "local")
	wantMetrics(t, plain, record.Metrics{record.Rounds: 7, record.ToolCalls: 6, record.Errors: 3, record.Denials: 1, record.Score: 1})
	wantWholeBill(t, server, plain, guided)
	wantExact(t, plain)
	shown, _ := u.bench(0, "show", "out", plain.ID)
	wantInOrder(t, shown, "$ cat notes.log", "$ ls [redacted]", "unsupported call", "not permitted", "greet: cannot do that")
	u.wantNoKey()
}

// Results are made to be shared, and the adapter announces who is logged in.
func TestACPKeepsNoAccount(t *testing.T) {
	testenv.Need(t, "claude-agent-acp", "bwrap")
	server, u := scripted.Start(t, scripted.Steps()), newGreetUser(t)
	u.env = append(u.env, "ANTHROPIC_BASE_URL="+server.URL)
	u.write(filepath.Join(u.home, ".claude/.credentials.json"), `{"claudeAiOauth": {"accessToken": "`+scripted.Key+
		`", "refreshToken": "dummy-refresh", "expiresAt": 9000000000000, "scopes": ["user:inference"], "subscriptionType": "max"}}`)
	u.write(filepath.Join(u.home, ".claude.json"), `{"oauthAccount": {"emailAddress": "`+privateMark+`@example.com",
		"organizationName": "`+privateMark+`", "accountUuid": "a", "organizationUuid": "b"}}`)
	plain, _ := u.compare("acp", "./greet-guide", "--agent-cmd", "claude-agent-acp")
	wantStop(t, plain, record.Completed, "")
	if text := u.runFile(plain, resultdir.TranscriptFile) + u.runFile(plain, resultdir.StderrFile); strings.Contains(text, privateMark) {
		t.Errorf("the account is stored:\n%s", text)
	}
}
