package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/agents"
	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/record"
)

// An Agent is a coding agent of the caller's own, given in Agents.Custom. Its
// logic runs in the caller's process, and its commands in each run's sandbox.
type Agent interface {
	// Info describes the agent. It must not change during an experiment.
	Info() AgentInfo
	// Run works on one prompt, and writes a transcript to s.Transcript as it goes.
	// It is called for several runs at once, and must return soon after ctx ends.
	//
	// A wrong answer is no error. An error means that the run is no evidence about
	// the guidance, and its text decides what follows: after a rate limit or a
	// crash the run is tried again, and a refused key stops the experiment.
	Run(ctx context.Context, s *Session) error
}

// AgentInfo is what an experiment needs to know of an Agent before it runs.
type AgentInfo struct {
	Name    string // required, and not that of a built-in agent
	Version string
	// SkillsDir is the folder of the workspace in which skills are installed, as a
	// slash path. The default is ".agents/skills".
	SkillsDir string
	// RulesFile is the name under which a rules file is installed, such as
	// "AGENTS.md". If it is empty, rules are put before the prompt.
	RulesFile string
	// Secrets are blanked in all that is stored. List the agent's keys here.
	Secrets []string
}

// A Session is one run of an Agent. It is valid until Agent.Run returns.
type Session struct {
	Prompt string
	System string // the task's addition to the system prompt, if any
	Model  string // one of Agents.Models; "" if there are none
	// Workspace is the folder in which commands start. The path is the sandbox's,
	// so reach its files through Exec.
	Workspace string
	// MCP has the streamable HTTP address of each of the task's MCP servers, by name.
	MCP map[string]string
	// Seed is for any random choices that the agent makes.
	Seed uint64
	// Transcript takes the record of the run, in any format that bench reads. The
	// simplest is the bench stream, which has one JSON object on each line.
	Transcript io.Writer
	// Log takes anything else that is worth keeping. It is stored as the run's stderr.
	Log io.Writer

	box *sandbox.Box
	env []string
}

// A Command is a program to run in a session's sandbox.
type Command struct {
	Args []string // the program and its arguments
	Env  []string // NAME=value, added to the task's variables
	Dir  string   // relative to the workspace; "" for the workspace itself

	Stdin          io.Reader // nil for no input
	Stdout, Stderr io.Writer // nil to discard
}

// Exec runs a command in the sandbox, and waits for it to end. A command that
// fails has a non-zero exit code, and is no error.
func (s *Session) Exec(ctx context.Context, c Command) (exitCode int, err error) {
	if len(c.Args) == 0 {
		return 0, errors.New("the command names no program")
	}
	return s.box.Run(ctx, sandbox.Command{
		Args: c.Args, Env: slices.Concat(s.env, c.Env), Dir: c.Dir, Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr,
	})
}

// adoptAgent puts a caller's agent in the form that the built-in ones have.
func adoptAgent(custom Agent) (*agent.Agent, error) {
	info := custom.Info()
	skillsDir := cmp.Or(info.SkillsDir, ".agents/skills")
	switch {
	case strings.TrimSpace(info.Name) == "":
		return nil, errors.New("a custom agent needs a name")
	case agents.Has(info.Name):
		return nil, fmt.Errorf("a custom agent cannot be named %q, which is a built-in one", info.Name)
	case !filepath.IsLocal(skillsDir), info.RulesFile != "" && !filepath.IsLocal(info.RulesFile):
		return nil, fmt.Errorf("the SkillsDir and RulesFile of agent %s must be paths within the workspace", info.Name)
	}
	return &agent.Agent{
		Driver: customDriver{custom, info}, Name: info.Name, SkillsDir: skillsDir, RulesFile: info.RulesFile,
		Login:       "check the key or login that it is given",
		ReportsCost: func(string) bool { return true }, // only a run can tell
	}, nil
}

type customDriver struct {
	custom Agent
	info   AgentInfo
}

func (d customDriver) Secrets() []string { return d.info.Secrets }

func (d customDriver) Check(context.Context, *sandbox.Sandbox, string) (string, error) {
	return d.info.Version, nil
}

func (d customDriver) Run(ctx context.Context, s agent.Session) (record.Observed, error) {
	servers := map[string]string{}
	for _, server := range s.MCP {
		servers[server.Name] = server.URL
	}
	err := d.custom.Run(ctx, &Session{
		Prompt: s.Prompt, System: s.System, Model: s.Model, Workspace: s.Box.Work, MCP: servers, Seed: s.Seed,
		Transcript: s.Stdout, Log: s.Stderr, box: s.Box, env: s.Env,
	})
	if err == nil || ctx.Err() != nil { // whoever ended ctx records why
		return record.Observed{}, nil
	}
	return record.Observed{Stop: new(ending.FromError(err.Error(), 0))}, nil
}
