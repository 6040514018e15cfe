// Package agent starts coding agents and reads what they print.
//
// Each agent is a row of one table, and each output format a row of another.
// They are kept apart because a transcript is recognised by its content, not
// by who is said to have made it: --agent-cmd and foreign recordings can then
// use any format.
package agent

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/record"
)

// An Agent is a program that works on a prompt. It is safe for concurrent use.
type Agent struct {
	Name    string
	Program string // looked up on PATH; "" if built in or given as a command
	Install string // how to get it
	Login   string // how to log in
	// SkillsDir and RulesFile are where it looks for guidance, as slash paths in
	// the workspace. With no RulesFile, rules go in the prompt.
	SkillsDir, RulesFile string
	// RulesFallback is the file that it reads only where there is no RulesFile.
	RulesFallback          string
	ReportsCost, Simulated bool

	// takesCommand marks an agent that --agent-cmd starts.
	takesCommand bool
	command      string
	// installed says where the sandbox shows those of the command's files that are part of an install.
	installed map[string]string

	// profile is set for the CLIs, whose login --agent-cmd can borrow.
	profile profile

	check func(ctx context.Context, a *Agent, sb *sandbox.Sandbox, model string) (version string, err error)
	run   func(ctx context.Context, a *Agent, s Session) (record.Observed, error)

	// renewing is held by a run that is about to refresh the login.
	renewing sync.Mutex
	// idleLogin says that an expired login was not refreshed, so is not in use.
	idleLogin atomic.Bool

	mu      sync.Mutex
	secrets []string
}

// A Session is one run of an agent.
type Session struct {
	Box    *sandbox.Box
	Prompt string
	System string // added to the agent's own system prompt
	Model  string // "" for the agent's default
	Env    []string
	MCP    []MCPServer
	// Timeout is for agents that must be told; the caller ends the context.
	Timeout time.Duration
	Seed    uint64
	// Retrying, if set, is kept up to date where the stream does not tell that the
	// agent is waiting out a fault.
	Retrying *atomic.Bool
	// Stdout and Stderr are files, since Node cuts piped output at exit. They
	// must be open for reading too.
	Stdout, Stderr *os.File
}

// An MCPServer is reached over streamable HTTP. Servers of other kinds are put
// behind such an address first, so that every agent can use them alike.
type MCPServer struct{ Name, URL string }

// table lists the agents. Installed prefers the earlier ones.
func table() []*Agent {
	return []*Agent{
		claude(), codex(), gemini(), opencode(), agy(),
		commandAgent(), acpAgent(), apiAgent(), demoAgent(),
	}
}

// Lookup returns the named agent. A command with no name is the agent "cmd".
func Lookup(name, command string) (*Agent, error) {
	if name == "" && command != "" {
		name = commandName
	}
	var names []string
	for _, a := range table() {
		if a.Name != name {
			names = append(names, a.Name)
			continue
		}
		if a.takesCommand {
			if strings.TrimSpace(command) == "" {
				return nil, fmt.Errorf("--agent %s needs --agent-cmd, the command that starts the agent", name)
			}
			a.command = command
		}
		return a, nil
	}
	return nil, fmt.Errorf("unknown agent %q; choose from %s", name, strings.Join(names, ", "))
}

// TakesCommand reports whether the agent is started by --agent-cmd. The
// others ignore that flag.
func (a *Agent) TakesCommand() bool { return a.takesCommand }

// Installed returns the first real agent on PATH.
func Installed() (*Agent, error) {
	var ways strings.Builder
	for _, a := range table() {
		if a.Program == "" {
			continue
		}
		if _, err := exec.LookPath(a.Program); err == nil {
			return a, nil
		}
		fmt.Fprintf(&ways, "  %-9s %s\n", a.Name, a.Install)
	}
	return nil, fault.Environment("no coding agent is installed. Get one:\n%s"+
		"or use a model directly, with --agent api --model PROVIDER/MODEL,\n"+
		"or try the simulated demo: bench --suite demo --agent demo", ways.String())
}

// Check returns the agent's version, or why it cannot run. It calls no model.
func (a *Agent) Check(ctx context.Context, sb *sandbox.Sandbox, model string) (version string, err error) {
	return a.check(ctx, a, sb, model)
}

// Run returns when the agent exits or ctx ends. Either way it has the figures
// from the agent's own log, and a login that was refreshed has been written
// back. The end of ctx is no error, nor is a failure of the agent. With
// ErrLoginLost, the run itself stands.
func (a *Agent) Run(ctx context.Context, s Session) (record.Observed, error) {
	return a.run(ctx, a, s)
}

// Secrets returns every key and login token that Check or Run has come upon.
// A run can add to them, so ask after it.
func (a *Agent) Secrets() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.secrets)
}

// keepSecret adds to Secrets.
func (a *Agent) keepSecret(values ...string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, v := range values {
		if v != "" && !slices.Contains(a.secrets, v) {
			a.secrets = append(a.secrets, v)
		}
	}
}
