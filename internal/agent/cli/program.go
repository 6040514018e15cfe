// Package cli runs an agent that is a program, in a HOME that starts empty.
//
// Each CLI's own package describes it as a Program. This one has what they share: copying
// the user's login and provider settings into the run, writing refreshed tokens back,
// noticing retries, and reading the program's logs afterwards.
//
// Figures from a log are stored with the run, as record.Observed. The logs themselves are
// not, since they hold the vendors' prompts.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// queryTime bounds a command that only asks a program something.
const queryTime = time.Minute

// A Program describes an agent that is a CLI on PATH.
type Program struct {
	Agent agent.Agent // without a Driver, which New adds
	// Profile gives a launch the user's login and provider settings. It copies the
	// keys that it knows and nothing else, so that no skill, rule, hook, MCP server
	// or memory comes along, whatever later releases call them.
	Profile func(context.Context, *Launch) error
	// Start sets the arguments, and hands over the system text and MCP servers.
	Start func(*Launch) error
	// Observe adds what the program's log and stderr tell of the run. The context
	// may have ended. A log that cannot be read leaves its figures unknown.
	Observe func(context.Context, *Launch, *record.Observed)
	// LastRetry returns the provider error that the program last logged a retry
	// for, or "". It is nil for a program that reports its retries on stdout.
	LastRetry func(*Launch) string
	// ACP is used in place of Start, Observe and LastRetry under --agent acp.
	ACP Adapter
}

// An Adapter describes how a Program is run over the Agent Client Protocol.
// Every field is optional, and the functions are as in Program.
type Adapter struct {
	Start     func(*Launch) error
	Observe   func(context.Context, *Launch, *record.Observed)
	LastRetry func(*Launch) string

	SessionMeta map[string]json.RawMessage // sent with the request for a new session
	Mode        string                     // the session mode to ask for, if not the default
	Grace       time.Duration              // the time that it needs to exit after its turn, if longer than most
}

// New returns the agent that runs the program.
func (p Program) New() *agent.Agent {
	a := p.Agent
	a.Driver = &driver{program: p}
	return &a
}

type driver struct {
	Account
	program Program
}

func (d *driver) Run(ctx context.Context, s agent.Session) (record.Observed, error) {
	l := NewLaunch(&d.Account, s)
	if err := d.program.Profile(ctx, l); err != nil {
		return record.Observed{}, err
	}
	if l.NoLogin != "" {
		return record.Observed{Stop: new(ending.For(record.CauseLogin, l.NoLogin))}, nil
	}
	if err := d.program.Start(l); err != nil {
		return record.Observed{}, err
	}
	o, err := l.RunWatchingRetries(ctx, d.program.LastRetry)
	d.program.Observe(ctx, l, &o)
	return o, err
}

// Check also tries the profile, so that unreadable settings are found before
// the first run, and the secrets are known.
func (d *driver) Check(ctx context.Context, sb *sandbox.Sandbox, model string) (version string, err error) {
	a := d.program.Agent
	if _, err := sb.LookPath(ctx, a.Program); err != nil {
		return "", fault.Environment("%s is not installed (%w); get it with: %s", a.Program, err, a.Install)
	}
	box, err := sb.Scratch()
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	if err := d.program.Profile(ctx, NewLaunch(&d.Account, agent.Session{Box: box, Model: model})); err != nil {
		return "", err
	}
	out, err := output(ctx, box, sandbox.Command{Args: []string{a.Program, "--version"}})
	if err != nil {
		return "", fault.Environment("%s does not start in the sandbox: %w", a.Program, err)
	}
	return versionPattern.FindString(out), nil
}

var versionPattern = regexp.MustCompile(`\d+\.\d+[\w.+-]*`)

// output returns the stdout of a command that must succeed.
func output(ctx context.Context, box *sandbox.Box, c sandbox.Command) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTime)
	defer cancel()
	stdout, err := disk.NewTemp() // a file, for the same reason as Session.Stdout
	if err != nil {
		return "", err
	}
	defer stdout.Close()
	var stderr strings.Builder
	c.Stdout, c.Stderr = stdout.File, &stderr
	code, err := box.Run(ctx, c)
	if err != nil {
		return "", err
	}
	if code != 0 {
		return "", fmt.Errorf("exit code %d: %s", code, lastLines(stderr.String()))
	}
	out, err := io.ReadAll(io.LimitReader(ReadFrom(stdout.File, 0), transcript.MaxLine))
	return string(out), err
}
