package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/record"
)

// queryTime bounds a command that only asks a program something.
const queryTime = time.Minute

// A cli is what is particular to an agent that is a program on PATH.
type cli struct {
	// start sets the arguments, and hands over the system text and MCP servers.
	start func(*launch) error
	// observe adds what the program's log and stderr tell. The context may have
	// ended. A log that cannot be read leaves its figures unknown.
	observe func(context.Context, *launch, *record.Observed)
	// lastRetry finds the latest fault in the stderr of a program whose stdout
	// tells too little of its retries. It is nil for the others.
	lastRetry func(stderr string) string
}

func (c cli) run(ctx context.Context, a *Agent, s Session) (record.Observed, error) {
	l := newLaunch(a, s)
	if err := a.profile(ctx, l); err != nil {
		return record.Observed{}, err
	}
	if l.noLogin != "" {
		return record.Observed{Stop: new(stopped(record.CauseLogin, l.noLogin))}, nil
	}
	if err := c.start(l); err != nil {
		return record.Observed{}, err
	}
	o, err := l.runWatching(ctx, c.lastRetry)
	c.observe(ctx, l, &o)
	return o, err
}

// checkCLI also tries the profile, so that unreadable settings are found before
// the first run, and the secrets are known.
func checkCLI(ctx context.Context, a *Agent, sb *sandbox.Sandbox, model string) (version string, err error) {
	if _, err := sb.LookPath(ctx, a.Program); err != nil {
		return "", fault.Environment("%s is not installed (%w); get it with: %s", a.Program, err, a.Install)
	}
	box, err := sb.Scratch()
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	if err := a.profile(ctx, newLaunch(a, Session{Box: box, Model: model})); err != nil {
		return "", err
	}
	out, err := output(ctx, box, sandbox.Command{Args: []string{a.Program, "--version"}})
	if err != nil {
		return "", fault.Environment("%s does not start in the sandbox: %w", a.Program, err)
	}
	return versionPattern().FindString(out), nil
}

var versionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+\.\d+[\w.+-]*`) })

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
		return "", fmt.Errorf("exit code %d: %s", code, lastWords(stderr.String()))
	}
	out, err := io.ReadAll(io.LimitReader(from(stdout.File, 0), MaxLine))
	return string(out), err
}
