//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/bench/bench/internal/scripted"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
)

// Codex prints no event for most of these calls.
func TestCodexCallsWithNoEvent(t *testing.T) {
	testenv.Need(t, "codex", "bwrap")
	const badPatch = "*** Begin Patch\n*** Update File: missing.txt\n@@\n-a\n+b\n*** End Patch\n"
	script := func(code string) scripted.Reply { return scripted.Do(scripted.Freeform("exec", code)) }
	either := []scripted.Reply{
		{Text: "Tidying.", Calls: []scripted.Call{scripted.Shell("rm -rf " + scripted.Key)}}, // refused
		scripted.Do(scripted.Shell("greet --french"), scripted.Tool("no_such_tool", "{}")),
		scripted.Do(scripted.Tool("list_agent_models", "{}")),
		scripted.Do(scripted.Write("/proc/draft.txt", "Salut\n")), // fails, with an event
		greetInFrench(),
	}
	for name, c := range map[string]struct {
		model         string
		more          []scripted.Reply
		calls, errors float64
	}{
		"direct": {"gpt-5.5", []scripted.Reply{
			scripted.Do(scripted.Freeform("apply_patch", badPatch)),
			scripted.Do(scripted.Tool("exec_command", `{"cmd": "sleep 600", "yield_time_ms": 250}`)),
			scripted.Do(scripted.Tool("exec_command", `{"cmd": "ls", "workdir": "/nowhere"}`)),
			scripted.Do(scripted.Tool("view_image", `{"path": "`+strings.Repeat("x", 60000)+`"}`)), // its log cuts the error
		}, 10, 6},
		"from scripts": {"gpt-6.3-astra", []scripted.Reply{
			script("await tools.apply_patch(" + strconv.Quote(badPatch) + ")"),
			script(`await tools.exec_command({cmd: "sleep 600", yield_time_ms: 250})`),
			script(`await tools.exec_command({cmd: "ls", workdir: "/nowhere"})`),
			script("text(1 + 1)"),
			script(`await tools.exec_command({cmd: "true"}); await tools.exec_command({cmd: "exit 3"}); noSuchFunction()`),
		}, 13, 7},
		"from scripts that catch errors": {"gpt-6.3-astra", []scripted.Reply{
			script("try { await tools.apply_patch(" + strconv.Quote(badPatch) + ") } catch {}"),
			script(`await Promise.allSettled([tools.exec_command({cmd: "ls"}), tools.view_image({path: "a"}), tools.view_image({path: "b"})])`),
			script(`const {exec_command} = tools; await exec_command({cmd: "true"})`),
			script(`for (const cmd of []) await tools.exec_command({cmd})`),
		}, 12, 6},
	} {
		t.Run(name, func(t *testing.T) {
			server := scripted.Start(t, scripted.Steps(append(c.more, either...)...))
			u := cliNamed("codex").user(t, server)
			plain, _ := u.compare("codex", "./greet-guide", "--model", c.model)
			wantMetrics(t, plain, record.Metrics{record.ToolCalls: c.calls, record.Errors: c.errors, record.Denials: 1, record.Score: 1})
			wantExact(t, plain)
			shown, _ := u.bench(0, "show", "out", plain.ID)
			if strings.Contains(shown, "codex_otel") {
				t.Errorf("Codex's tracing is shown:\n%s", shown)
			}
			wantInOrder(t, shown, "apply_patch verification failed", "$ ls", "Tidying.", "$ rm -rf", "not permitted", "unsupported call", "$ greet --lang fr", "tool_denied")
			u.wantNoKey()
		})
	}
}

func TestCodexCallCutOffByTheTimeout(t *testing.T) {
	testenv.Need(t, "codex", "bwrap")
	server := scripted.Start(t, scripted.Steps(scripted.Do(scripted.Tool("clock.sleep", `{"duration_ms": 600000}`))))
	plain, _ := cliNamed("codex").user(t, server).compare("codex", "./greet-guide", "--model", "gpt-6.3-astra", "--timeout", "8")
	wantMetrics(t, plain, record.Metrics{record.Rounds: 1, record.ToolCalls: 1, record.Errors: 0})
}

// OpenAI's install script unpacks the native package that npm's also holds, and links to its program.
func TestCodexFromItsOwnInstaller(t *testing.T) {
	testenv.Need(t, "codex", "bwrap")
	launcher, _ := exec.LookPath("codex")
	launcher, _ = filepath.EvalSymlinks(launcher)
	packages, _ := filepath.Glob(filepath.Join(launcher, "../../../codex-*/vendor/*"))
	if len(packages) != 1 {
		t.Fatalf("want one native package beside %s, got %q", launcher, packages)
	}
	server := scripted.Start(t, scripted.Steps(scripted.Do(scripted.Freeform("exec", `await tools.exec_command({cmd: "true"})`))))
	u := cliNamed("codex").user(t, server)
	install := exec.CommandContext(t.Context(), "sh", "-ec", `at=$PWD/.codex/packages/standalone
		mkdir -p "$at/releases" .local/bin
		cp -R "$0" "$at/releases/1"
		ln -s "$at/releases/1" "$at/current"
		ln -s "$at/current/bin/codex" .local/bin/codex`, packages[0])
	install.Dir, install.Stderr = u.home, os.Stderr
	if err := install.Run(); err != nil {
		t.Fatal(err)
	}
	u.env = append(u.env, "PATH="+filepath.Join(u.home, ".local/bin")+":/usr/bin:/bin")
	plain, _ := u.compare("codex", "./greet-guide", "--model", "gpt-6.3-astra")
	wantMetrics(t, plain, record.Metrics{record.ToolCalls: 1, record.Errors: 0})
}
