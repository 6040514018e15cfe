//go:build e2e

package e2e

import (
	"testing"

	"github.com/bench/bench/internal/scripted"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
)

// What ends in the background prompts a further turn. Either turn may hold what
// a check on the answer wants.
func TestClaudeAnswerHasBothTurns(t *testing.T) {
	testenv.Need(t, "claude", "bwrap")
	claude := cliNamed("claude")
	after := func(t *testing.T, start scripted.Call) *scripted.Server {
		return scripted.Start(t, func(r scripted.Request) scripted.Reply {
			if delegated(r) {
				return scripted.Steps(scripted.Do(scripted.Shell("sleep 4")))(r)
			}
			return scripted.Steps(scripted.Do(start), scripted.Reply{Text: "The total is 42."}, greetInFrench(), scripted.Reply{Text: "The build has ended."})(r)
		})
	}
	wantBoth := func(t *testing.T, u *user, agent string, flags ...string) {
		u.writeGreetSuite("      - {name: first, answer: total is 42}\n      - {name: late, answer: build has ended}\n")
		plain, _ := u.compare(agent, "./greet-guide", flags...)
		wantMetrics(t, plain, record.Metrics{record.Score: 1})
	}
	t.Run("command", func(t *testing.T) {
		wantBoth(t, claude.user(t, after(t, scripted.Tool("Bash", `{"command": "sleep 4", "run_in_background": true}`))), "claude")
	})
	t.Run("subagent", func(t *testing.T) {
		wantBoth(t, claude.user(t, after(t, claude.delegate)), "claude")
	})
	t.Run("subagent over ACP", func(t *testing.T) {
		h := claude.overACP(t)
		wantBoth(t, h.newUser(t, after(t, claude.delegate)), "acp", h.flags...)
	})
}
