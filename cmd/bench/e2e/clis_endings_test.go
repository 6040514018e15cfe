//go:build e2e

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/scripted"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
)

// wantEarlyStop runs a plan of many runs, which must end after one attempt.
func (u *user) wantEarlyStop(cause record.Cause, flags ...string) (stderr string) {
	u.t.Helper()
	start := time.Now()
	_, stderr = u.bench(3, append([]string{"--suite", "suite.yaml", "--skill", "./greet-guide", "--runs", "5", "--out", "out"}, flags...)...)
	// Left alone, Claude Code retries for three minutes.
	if took := time.Since(start); took > time.Minute {
		u.t.Errorf("it took %v", took)
	}
	attempts := u.stored(resultdir.AttemptsDir)
	if len(attempts) != 1 || len(u.stored(resultdir.RunsDir)) != 0 {
		u.t.Fatalf("%d attempts, want 1 and no run\n%s", len(attempts), stderr)
	}
	wantStop(u.t, attempts[0], record.InfraError, cause)
	return stderr
}

func TestCLINotLoggedIn(t *testing.T) {
	eachCLI(t, func(t *testing.T, c realCLI) {
		flags := []string{"--agent", c.name}
		if c.name == "opencode" { // with no model it would try its free ones
			flags = append(flags, c.modelFlag()...)
		}
		advice := "run '" + c.name
		if c.name == "gemini" { // a personal login is refused, so the advice is to use a key
			advice = "set GEMINI_API_KEY"
		}
		if stderr := newGreetUser(t).wantEarlyStop(record.CauseLogin, flags...); !strings.Contains(stderr, advice) {
			t.Errorf("no word on how to log in:\n%s", stderr)
		}
	})
}

func refuse(fault scripted.Fault) scripted.Script {
	return func(scripted.Request) scripted.Reply { return scripted.Reply{Fault: &fault} }
}

func TestCLIKeyRefused(t *testing.T) {
	eachCLI(t, func(t *testing.T, c realCLI) {
		server := scripted.Start(t, refuse(scripted.Fault{Status: http.StatusUnauthorized, Message: "No."}))
		c.user(t, server).wantEarlyStop(record.CauseLogin, "--agent", c.name)
	})
}

func TestCLIOutOfCredit(t *testing.T) {
	eachCLI(t, func(t *testing.T, c realCLI) {
		server := scripted.Start(t, refuse(scripted.Fault{Status: http.StatusBadRequest, Message: "Your credit balance is too low."}))
		c.user(t, server).wantEarlyStop(record.CauseQuota, "--agent", c.name)
	})
}

// wantQuotaStop runs against a provider that asks for a wait of two days.
func (c realCLI) wantQuotaStop(t *testing.T, flags ...string) {
	t.Helper()
	cause := record.CauseQuota
	if c.name == "codex" { // which tells the wait, and not the reason
		cause = record.CauseRateLimit
	}
	server := scripted.Start(t, refuse(scripted.Fault{
		Status: http.StatusTooManyRequests, Message: "You have reached your weekly limit. It resets in 47h.", RetryAfter: 47 * 3600,
	}))
	c.user(t, server).wantEarlyStop(cause, flags...)
}

// Some CLIs would sleep, and say nothing.
func TestCLIOutOfQuota(t *testing.T) {
	eachCLI(t, func(t *testing.T, c realCLI) { c.wantQuotaStop(t, "--agent", c.name, "--timeout", "90") })
}

func TestCLITimeout(t *testing.T) {
	eachCLI(t, func(t *testing.T, c realCLI) {
		server := scripted.Start(t, scripted.Steps(
			scripted.Do(scripted.Shell("greet --french")), greetInFrench(), scripted.Reply{Fault: &scripted.Fault{Hang: true}}))
		timeout := map[string]string{"claude": "10", "codex": "10", "gemini": "30", "opencode": "45"}[c.name]
		plain, _ := c.user(t, server).compare(c.name, "./greet-guide", "--timeout", timeout, "--jobs", "2")
		wantStop(t, plain, record.Limit, record.CauseTimeout)
		wantMetrics(t, plain, billed(server, not(listsSkill)), record.Metrics{record.Rounds: 2, record.Errors: 1, record.Score: 1})
	})
}

// opencode tells only stderr that it is waiting for its provider.
func TestOpencodeGetsBackTheTimeOfARateLimit(t *testing.T) {
	testenv.Need(t, "opencode", "bwrap", "rg")
	limited := false
	server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
		switch {
		case listsSkill(r):
			return scripted.Steps()(r)
		case !limited:
			limited = true
			return scripted.Reply{Fault: &scripted.Fault{Status: http.StatusTooManyRequests, RetryAfter: 15}}
		}
		return scripted.Steps(scripted.Do(scripted.Shell("sleep 15")))(r)
	})
	u := cliNamed("opencode").user(t, server)
	plain, _ := u.compare("opencode", "./greet-guide", "--timeout", "30")
	wantStop(t, plain, record.Completed, "")
	if attempts := u.stored(resultdir.AttemptsDir); len(attempts) > 0 || plain.Metrics[record.Seconds] < 30 {
		t.Errorf("%d failed attempts, and %v seconds", len(attempts), plain.Metrics[record.Seconds])
	}
}

func delegated(r scripted.Request) bool {
	return strings.Contains(r.Body, subtask) && !strings.Contains(r.Body, "French greeting")
}

func TestCLISubagentTokens(t *testing.T) {
	eachCLI(t, func(t *testing.T, c realCLI) {
		server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
			if delegated(r) {
				return scripted.Steps(scripted.Do(scripted.Shell("greet --lang fr > hello.txt")))(r)
			}
			return scripted.Steps(scripted.Do(c.delegate), scripted.Do(scripted.Shell("until [ -s hello.txt ]; do sleep 0.1; done; sleep 2")))(r)
		})
		flags := c.modelFlag()
		if c.name == "codex" { // whose older models have no subagents
			flags[1] = "gpt-6.3-astra"
		}
		plain, guided := c.user(t, server).compare(c.name, "./greet-guide", append(flags, "--timeout", "120")...)
		wantStop(t, plain, record.Completed, "")
		mainRounds := 0.0
		for _, e := range server.Exchanges() {
			if !delegated(e.Request) {
				mainRounds++
			}
		}
		wantMetrics(t, plain, record.Metrics{record.Score: 1, record.Rounds: mainRounds - guided.Metrics[record.Rounds]})
		wantWholeBill(t, server, plain, guided)
	})
}

// opencode ends the summary of a full context as it ends a run, and the model
// may then take longer to go on than an agent may outlive its result.
func TestOpencodeGoesOnAfterASummary(t *testing.T) {
	testenv.Need(t, "opencode", "bwrap")
	list := scripted.Do(scripted.Shell("ls"))
	for name, first := range map[string]scripted.Script{
		"nearly full": scripted.Steps(scripted.Reply{Calls: list.Calls, Usage: &scripted.Usage{Input: 1_100_000, Output: 10}}),
		"overflowed":  scripted.Steps(list, scripted.Reply{Fault: &scripted.Fault{Status: http.StatusBadRequest, Message: "prompt is too long"}}),
	} {
		t.Run(name, func(t *testing.T) {
			server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
				switch {
				case r.Side:
					return scripted.Reply{Text: "THE-SUMMARY"}
				case !strings.Contains(r.Body, "THE-SUMMARY"):
					return first(r)
				case strings.Contains(r.Body, "> hello.txt") || strings.Contains(r.Body, `\u003e hello.txt`):
					return scripted.Reply{Text: "Done."}
				}
				time.Sleep(5 * time.Second)
				return greetInFrench()
			})
			plain, _ := cliNamed("opencode").user(t, server).compare("opencode", "./greet-guide", "--timeout", "120")
			wantStop(t, plain, record.Completed, "")
			wantMetrics(t, plain, record.Metrics{record.Score: 1, record.ToolCalls: 2})
		})
	}
}

// Claude Code gives a result, waits for what it left running, and then goes on.
func TestClaudeWaitsForACommandInTheBackground(t *testing.T) {
	testenv.Need(t, "claude", "bwrap")
	after := func(command string, flags ...string) *record.Run {
		start := scripted.Tool("Bash", `{"command": "`+command+`", "run_in_background": true}`)
		server := scripted.Start(t, scripted.Steps(scripted.Do(start), scripted.Reply{Text: "I will wait."}, greetInFrench()))
		plain, _ := cliNamed("claude").user(t, server).compare("claude", "./greet-guide", flags...)
		wantStop(t, plain, record.Completed, "")
		wantMetrics(t, plain, billed(server, not(listsSkill)))
		return plain
	}
	build := after("sleep 6")
	wantMetrics(t, build, record.Metrics{record.Rounds: 4, record.Score: 1})
	server := after("sleep 600", "--timeout", "20")
	wantMetrics(t, server, record.Metrics{record.Rounds: 2})
	if build.Metrics[record.Seconds] < 6 || server.Metrics[record.Seconds] > 15 {
		t.Errorf("the time does not stop at the last result: %v, %v", build.Metrics, server.Metrics)
	}
}

func cliNamed(name string) realCLI {
	return realCLIs[slices.IndexFunc(realCLIs, func(c realCLI) bool { return c.name == name })]
}

// Gemini CLI refuses a flag such as -e once it has been in a command's output,
// which falls on the condition that reads the help.
func TestGeminiDeniesAFlagFromTheHelp(t *testing.T) {
	testenv.Need(t, "gemini", "bwrap")
	useFlag := scripted.Do(scripted.Shell("greet -e Bonjour"))
	server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
		if listsSkill(r) {
			return scripted.Steps(useFlag)(r)
		}
		return scripted.Steps(scripted.Do(scripted.Shell("greet --help")), useFlag)(r)
	})
	gemini := cliNamed("gemini")
	plain, guided := gemini.user(t, server).compare("gemini", "./greet-guide")
	wantMetrics(t, plain, record.Metrics{record.Denials: 1, record.Errors: 0})
	wantMetrics(t, guided, record.Metrics{record.Denials: 0})
	if !slices.ContainsFunc(plain.Findings, func(f record.Finding) bool { return f.Kind == record.ToolDenied }) {
		t.Errorf("no finding of a denied tool: %+v", plain.Findings)
	}

	// Over ACP it asks for permission instead.
	plain, _ = gemini.user(t, server).compare("acp", "./greet-guide", "--agent-cmd", "gemini --acp")
	wantMetrics(t, plain, record.Metrics{record.ToolCalls: 2, record.Denials: 0, record.Errors: 0})
}

// These two print nothing while a subagent works, not even when its provider is back.
// The first attempt waits until its time is up. The second meets one fault, and then dawdles.
func TestTimeoutInASubagent(t *testing.T) {
	for _, c := range []realCLI{cliNamed("gemini"), cliNamed("opencode")} {
		for _, agent := range []string{c.name, "acp"} {
			t.Run(c.name+"/"+agent, func(t *testing.T) {
				testenv.Need(t, c.name, "bwrap", "rg")
				t.Parallel()
				flags := []string{"--timeout", "25"}
				if agent == "acp" {
					flags = append(flags, c.overACP(t).flags...)
				}
				attempt, faulted := 0, false
				server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
					switch main := strings.Contains(r.Body, "French greeting"); {
					case r.Side || main && listsSkill(r):
						return scripted.Steps()(r)
					case main:
						attempt, faulted = attempt+1, false
						return scripted.Do(c.delegate)
					case attempt == 1:
						return scripted.Reply{Fault: &scripted.Fault{Status: http.StatusServiceUnavailable, RetryAfter: 40}}
					case !faulted:
						faulted = true
						return scripted.Reply{Fault: &scripted.Fault{Status: http.StatusServiceUnavailable, RetryAfter: 1}}
					}
					return scripted.Do(scripted.Shell("sleep 100"))
				})
				u := c.user(t, server)
				plain, _ := u.compare(agent, "./greet-guide", flags...)
				wantStop(t, plain, record.Limit, record.CauseTimeout)
				attempts := u.stored(resultdir.AttemptsDir)
				if len(attempts) != 1 || plain.Metrics[record.Seconds] > 40 {
					t.Fatalf("%d failed attempts, and %v seconds", len(attempts), plain.Metrics[record.Seconds])
				}
				wantStop(t, attempts[0], record.InfraError, record.CauseNetwork)
			})
		}
	}
}
