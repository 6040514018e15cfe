// Package command runs the shell command of --agent-cmd as an agent.
//
// The command gets the prompt on stdin, and must print a transcript in a known format. It
// is parsed, so that the files that it names can be shown in the sandbox, and so that a
// known CLI that it starts can be given its login.
package command

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/record"
)

// Name is the agent that --agent-cmd gives when --agent is left out.
const Name = "cmd"

// New returns the agent that runs a shell command. The command may start one of the known CLIs.
func New(command string, known []cli.Program) *agent.Agent {
	script := NewScript(command, known)
	return script.Agent(Name, driver{script})
}

// A Script is the shell command of --agent-cmd. It has all of an agent.Driver
// but Run, since the agents cmd and acp talk to the command in different ways.
type Script struct {
	cli.Account
	// CLI is the known CLI that the command starts, or nil.
	CLI *cli.Program

	text string
	// installed maps each file that the command names, and that is part of an
	// install such as a virtual environment, to its path in the sandbox.
	installed map[string]string
}

// NewScript works out which of the known CLIs a command starts, if any.
func NewScript(command string, known []cli.Program) *Script {
	return &Script{text: command, CLI: cliBehind(command, known)}
}

// Agent returns an agent that the script starts. Guidance goes where a known CLI
// looks for it. Any other program may read no rules file, so it gets rules in the prompt.
func (s *Script) Agent(name string, d agent.Driver) *agent.Agent {
	a := &agent.Agent{
		Driver: d, Name: name, TakesCommand: true, SkillsDir: ".agents/skills",
		Login:       "log in as that program needs, and pass its key with --env NAME",
		ReportsCost: func(string) bool { return true }, // only a run can tell
	}
	if s.CLI != nil {
		known := s.CLI.Agent
		a.SkillsDir, a.RulesFile, a.RulesFallback, a.Login = known.SkillsDir, known.RulesFile, known.RulesFallback, known.Login
	}
	return a
}

// Check finds the program that --agent-cmd starts with, and lets the
// sandbox see every program that it names.
func (s *Script) Check(ctx context.Context, sb *sandbox.Sandbox, _ string) (version string, err error) {
	words, err := commandWords(s.text)
	if err != nil {
		return "", err
	}
	for _, m := range assignment.FindAllStringSubmatch(s.text, -1) {
		s.KeepIfSecret(m[1], m[2])
	}
	s.installed = map[string]string{}
	for i, w := range words {
		if w.file != "" {
			s.installed[w.file] = sb.ShowInstalled(w.file)
		}
		if !w.program || w.file != "" {
			continue
		}
		_, err := sb.LookPath(ctx, w.text)
		if err != nil && i == 0 && !slices.Contains([]string{"cd", "exec", "export", "set", "exit", "read", "trap", ":", "."}, w.text) {
			return "", fault.Environment("--agent-cmd: %s is not a file, nor a program on PATH", w.text)
		}
	}
	return "", nil
}

// assignment matches NAME=value, and an option such as --api-key=value.
var assignment = regexp.MustCompile(`([\w-]+)=["']?([^\s"'$;&|]+)`)

type driver struct{ *Script }

func (d driver) Run(ctx context.Context, s agent.Session) (record.Observed, error) {
	l, err := d.Launch(ctx, s)
	if err != nil {
		return record.Observed{}, err
	}
	l.Command.Stdin = strings.NewReader(l.PromptWithSystem())
	if s.Model != "" {
		l.Setenv("BENCH_MODEL", s.Model)
	}
	if len(s.MCP) > 0 {
		l.Setenv("BENCH_MCP_CONFIG", l.HomePath(cli.MCPFile))
		if err := l.WriteMCPFile(); err != nil {
			return record.Observed{}, err
		}
	}
	o, err := l.Run(ctx)
	if o.Stop != nil && missingFile.MatchString(o.Stop.Detail) {
		o.Stop.Detail += "\nOf your files, the sandbox shows only those that --agent-cmd names; name the others too, as in ': lib.py; python3 agent.py'"
	}
	return o, err
}

var missingFile = regexp.MustCompile(`No such file|No module named|Cannot find module|cannot open`)

// Launch prepares a run of the script. The sandbox hides the user's folders, so each file that
// the script names is mounted, and files from one folder stay side by side. A known CLI gets
// its login.
func (s *Script) Launch(ctx context.Context, session agent.Session) (*cli.Launch, error) {
	l, script := cli.NewLaunch(&s.Account, session), s.text
	words, err := commandWords(script)
	if err != nil {
		return nil, err
	}
	words = slices.DeleteFunc(words, func(w word) bool { return w.file == "" })
	slices.SortFunc(words, func(a, b word) int { return cmp.Compare(a.start, b.start) })
	for _, w := range slices.Backward(words) {
		inside := s.installed[w.file]
		if inside == "" {
			folder := slices.IndexFunc(words, func(other word) bool { return filepath.Dir(other.file) == filepath.Dir(w.file) })
			m := sandbox.Mount{Host: w.file, At: path.Join(sandbox.Root, "agent", strconv.Itoa(folder), filepath.Base(w.file))}
			inside = l.Box.Inside(m)
			if !slices.Contains(l.Command.Mounts, m) {
				l.Command.Mounts = append(l.Command.Mounts, m)
			}
		}
		script = script[:w.start] + shell.Quote(inside) + script[w.end:]
	}
	l.Command.Args = []string{"sh", "-c", script}
	if s.CLI != nil {
		return l, s.CLI.Profile(ctx, l)
	}
	return l, nil
}
