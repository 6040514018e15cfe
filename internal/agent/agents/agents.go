// Package agents is the one list of the agents that bench knows.
package agents

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/acp"
	"github.com/bench/bench/internal/agent/agy"
	"github.com/bench/bench/internal/agent/api"
	"github.com/bench/bench/internal/agent/claude"
	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/agent/codex"
	"github.com/bench/bench/internal/agent/command"
	"github.com/bench/bench/internal/agent/demo"
	"github.com/bench/bench/internal/agent/gemini"
	"github.com/bench/bench/internal/agent/opencode"
	"github.com/bench/bench/internal/fault"
)

// clis lists the agents that are programs on PATH. Installed prefers the earlier ones.
func clis() []cli.Program {
	return []cli.Program{claude.CLI(), codex.CLI(), gemini.CLI(), opencode.CLI(), agy.CLI()}
}

// all returns a new instance of every agent. script is the value of --agent-cmd.
func all(script string) []*agent.Agent {
	var list []*agent.Agent
	for _, p := range clis() {
		list = append(list, p.New())
	}
	return append(list, command.New(script, clis()), acp.New(script, clis()), api.New(), demo.New())
}

// Lookup returns the named agent. script is the value of --agent-cmd.
func Lookup(name, script string) (*agent.Agent, error) {
	var names []string
	for _, a := range all(script) {
		if a.Name != name {
			names = append(names, a.Name)
			continue
		}
		if a.TakesCommand && strings.TrimSpace(script) == "" {
			return nil, fmt.Errorf("--agent %s needs --agent-cmd, the command that starts the agent", name)
		}
		return a, nil
	}
	return nil, fmt.Errorf("unknown agent %q; choose from %s", name, strings.Join(names, ", "))
}

// Has reports whether one of the agents has this name.
func Has(name string) bool {
	return slices.ContainsFunc(all(""), func(a *agent.Agent) bool { return a.Name == name })
}

// Installed returns the first real agent on PATH.
func Installed() (*agent.Agent, error) {
	var ways strings.Builder
	for _, p := range clis() {
		a := p.New()
		if _, err := exec.LookPath(a.Program); err == nil {
			return a, nil
		}
		fmt.Fprintf(&ways, "  %-9s %s\n", a.Name, a.Install)
	}
	return nil, fault.Environment("no coding agent is installed. Get one:\n%s"+
		"or use a model directly, with --agent api --model PROVIDER/MODEL,\n"+
		"or try the simulated demo: bench --suite demo --agent demo", ways.String())
}
