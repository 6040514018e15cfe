// Package agent says what bench needs of a coding agent: a few facts, such as
// where it looks for guidance, and a Driver that runs it.
//
// All that we know of one agent is in its own subpackage, and package agents
// lists them. An agent that is a program on PATH is described by a cli.Program.
// The decoder of an agent's output is a further package inside the agent's, listed
// in package formats, so that reading a recording links nothing that starts a program.
//
// To add an agent, write its package and add it to the list in package agents.
// If it prints a new format, add its decoder to the list in package formats.
//
// Everything that differs between runs reaches a driver in a Session, so a new kind
// of input is a field there. An ability that only some agents have is an
// interface of its own beside Driver, which a caller tests for before any run.
package agent

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"time"

	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// An Agent is a program that works on a prompt. It is safe for concurrent use.
type Agent struct {
	Driver
	Name    string
	Program string // looked up on PATH; "" if built in or given as a command
	Install string // tells the user how to get it
	Login   string // tells the user how to log in
	// SkillsDir and RulesFile are where it looks for guidance, as slash paths in
	// the workspace. With no RulesFile, rules go in the prompt.
	SkillsDir, RulesFile string
	// RulesFallback is the file that it reads only where there is no RulesFile.
	RulesFallback string
	// ReportsCost says whether a run with the model can report its cost. It is nil if none can.
	ReportsCost func(model string) bool

	TakesCommand  bool // --agent-cmd starts it
	CallsProvider bool // its models are named provider/model, and bench calls them itself
	Simulated     bool // no real model is behind it
}

// A Driver starts one kind of agent.
type Driver interface {
	// Check returns the agent's version, or why it cannot run. It calls no model.
	Check(ctx context.Context, sb *sandbox.Sandbox, model string) (version string, err error)
	// Run returns when the agent exits or ctx ends. Either way it returns the figures
	// from the agent's own log, and a login that was refreshed has been written
	// back. The end of ctx is no error, nor is a failure of the agent.
	Run(ctx context.Context, s Session) (record.Observed, error)
	// Secrets returns every key and login token that Check or Run has come upon.
	// A run can add to them, so ask after it.
	Secrets() []string
}

// JudgeName returns the name by which the agent's login or key can serve a
// judge, or "" if it cannot.
func (a *Agent) JudgeName(model string) string {
	switch {
	case a.CallsProvider:
		return model
	case a.Program != "":
		return a.Name
	}
	return ""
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
	// Retrying, if set, is true while the agent waits out a provider error.
	// Only drivers whose agent does not say so on Stdout keep it up to date.
	Retrying *atomic.Bool
	// Trace, if set, returns the closed trace of all of Stdout, with nothing observed.
	// A caller that parses Stdout as it is written sets it, to spare the driver a
	// second parse. The driver calls it only after the agent has ended.
	Trace func() transcript.Trace
	// Stdout and Stderr are files, since Node cuts piped output at exit. They
	// must be open for reading too.
	Stdout, Stderr *os.File
}

// PromptWithSystem returns the prompt for an agent that takes no separate system text.
func (s Session) PromptWithSystem() string {
	if s.System == "" {
		return s.Prompt
	}
	return s.System + "\n\n" + s.Prompt
}

// An MCPServer is reached over streamable HTTP. Servers of other kinds are put
// behind such an address first, so that every agent can use them alike.
type MCPServer struct{ Name, URL string }

// ErrLoginLost is returned by a run that refreshed the user's login and could not
// save the new tokens. The run itself is good, but the user must log in again.
var ErrLoginLost = errors.New("the agent refreshed its login, which could not be saved")
