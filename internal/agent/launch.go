package agent

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A launch is one start of an agent's program, in a HOME that starts empty.
type launch struct {
	Session
	agent   *Agent
	command sandbox.Command
	// config is the program's own settings, written to configFile at the start.
	config     settings
	configFile string
	logins     []*loan
	// retryLog is where the program tells of its retries.
	retryLog *os.File
	// workLogs, if set, lists files in HOME that grow while a subagent works and stdout is silent.
	workLogs func() []string
	// noLogin, if set, says why the program need not even be started.
	noLogin string
}

// A profile gives a launch the user's login and provider settings for one CLI.
// It copies what it knows and nothing else, so that no skill, rule, hook, MCP
// server or memory comes along, whatever later releases call them.
type profile func(context.Context, *launch) error

func newLaunch(a *Agent, s Session) *launch {
	return &launch{Session: s, agent: a, config: settings{}, retryLog: s.Stderr, command: sandbox.Command{
		Stdin: strings.NewReader(s.Prompt), Stdout: s.Stdout, Stderr: s.Stderr,
	}}
}

// getenv returns a variable as the program will see it.
func (l *launch) getenv(name string) string { return lookup(slices.Concat(l.command.Env, l.Env), name) }

// hasAny reports whether the program will see any of the variables.
func (l *launch) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return l.getenv(name) != "" })
}

// lookup returns the last value that env gives to a variable.
func lookup(env []string, name string) string {
	for _, v := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(v, name+"="); ok {
			return value
		}
	}
	return ""
}

func (l *launch) setenv(name, value string) {
	l.command.Env = append(l.command.Env, name+"="+value)
	l.agent.keepIfSecret(name, value)
}

// passEnv passes on those of the variables whose names match a pattern.
func (l *launch) passEnv(env []string, patterns ...string) {
	for _, v := range env {
		name, value, _ := strings.Cut(v, "=")
		matches := func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok }
		if value != "" && slices.ContainsFunc(patterns, matches) {
			l.setenv(name, value)
		}
	}
}

// addOption adds a flag and its value, unless that is empty.
func (l *launch) addOption(flag, value string) {
	if value != "" {
		l.command.Args = append(l.command.Args, flag, value)
	}
}

// run runs the program. If that fails without saying so in its stream, the
// stop is taken from stderr.
func (l *launch) run(ctx context.Context) (o record.Observed, err error) {
	if l.configFile != "" {
		if err := l.writeSettings(l.configFile, l.config); err != nil {
			return o, err
		}
	}
	l.command.Env = append(l.command.Env, l.Env...)
	giveBack, err := l.lendLogins()
	if err != nil {
		return o, err
	}
	code, err := l.Box.Run(ctx, l.command)
	loginErr := giveBack()
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return o, loginErr
	}
	if err != nil {
		return o, errors.Join(err, loginErr)
	}
	o.ExitCode = &code
	if code == 0 && l.loginExpires() {
		l.agent.idleLogin.Store(true)
	}
	if code != 0 {
		o.Stop = l.explainExit(code)
	}
	return o, loginErr
}

// explainExit returns nil if the stream has an ending of its own.
func (l *launch) explainExit(code int) *record.Stop {
	worked := false
	if l.readStream(func(s transcript.Step) { worked = worked || s.Tool != "" }).Stop.Status != record.Incomplete {
		return nil
	}
	stop := exitFailure(code, tail(l.Stderr))
	if worked && stop.Cause == record.CauseCrash {
		// It may be the agent's own doing, which a second try would hide.
		stop.Status = record.Incomplete
	}
	return &stop
}

// streamTrace returns what the program's stdout alone says of the run.
func (l *launch) streamTrace() transcript.Trace { return l.readStream(nil) }

func (l *launch) readStream(emit func(transcript.Step)) transcript.Trace {
	p := NewParser(record.Observed{}, emit)
	_, _ = io.Copy(p, from(l.Stdout, 0)) // what cannot be read leaves it incomplete
	t, _ := p.Close()
	return t
}

// query runs the program again, after the run, to ask it something that needs
// no model. It returns "" if that fails.
func (l *launch) query(ctx context.Context, args ...string) string {
	c := l.command
	c.Args, c.Stdin, c.Offline = append([]string{l.agent.Program}, args...), nil, true
	out, _ := output(context.WithoutCancel(ctx), l.Box, c)
	return out
}

// from reads a file from an offset, and leaves the file's own offset alone.
func from(file *os.File, offset int64) io.Reader {
	return io.NewSectionReader(file, offset, 1<<62)
}
