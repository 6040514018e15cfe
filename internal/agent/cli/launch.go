package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/formats"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A Launch is one start of an agent's program, in a HOME that starts empty.
type Launch struct {
	agent.Session
	Account *Account
	Command sandbox.Command
	// Config is the program's own settings, written to ConfigFile at the start.
	Config     Settings
	ConfigFile string
	logins     []*loginCopy
	// RetryLog is the file in which the program reports its retries. The time of its last
	// change is taken for the time of the last retry.
	RetryLog *os.File
	// WorkLogs, if set, lists files in HOME that grow while a subagent works and stdout is silent.
	WorkLogs func() []string
	// NoLogin is set by a profile that found no login. It says what is missing, and the
	// program is then not started.
	NoLogin string
	trace   *transcript.Trace // the result of StreamTrace, once it is known
}

// NewLaunch returns a launch that sends the prompt on stdin, and has no arguments yet.
func NewLaunch(account *Account, s agent.Session) *Launch {
	return &Launch{Session: s, Account: account, Config: Settings{}, RetryLog: s.Stderr, Command: sandbox.Command{
		Stdin: strings.NewReader(s.Prompt), Stdout: s.Stdout, Stderr: s.Stderr,
	}}
}

// Getenv returns a variable as the program will see it.
func (l *Launch) Getenv(name string) string {
	return LookupEnv(slices.Concat(l.Command.Env, l.Env), name)
}

// HasAnyEnv reports whether the program will see any of the variables.
func (l *Launch) HasAnyEnv(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return l.Getenv(name) != "" })
}

// LookupEnv returns the last value that env gives to a variable.
func LookupEnv(env []string, name string) string {
	for _, v := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(v, name+"="); ok {
			return value
		}
	}
	return ""
}

// Setenv sets a variable for the program, and notes its value if that is a secret.
func (l *Launch) Setenv(name, value string) {
	l.Command.Env = append(l.Command.Env, name+"="+value)
	l.Account.KeepIfSecret(name, value)
}

// PassEnv gives the program those variables of env whose names match one of the glob patterns.
func (l *Launch) PassEnv(env []string, patterns ...string) {
	for _, v := range env {
		name, value, _ := strings.Cut(v, "=")
		matches := func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok }
		if value != "" && slices.ContainsFunc(patterns, matches) {
			l.Setenv(name, value)
		}
	}
}

// AddOption adds a flag and its value, unless that is empty.
func (l *Launch) AddOption(flag, value string) {
	if value != "" {
		l.Command.Args = append(l.Command.Args, flag, value)
	}
}

// Run runs the program. If that fails without saying so in its stream, the
// stop is taken from stderr.
func (l *Launch) Run(ctx context.Context) (o record.Observed, err error) {
	if l.ConfigFile != "" {
		if err := l.WriteSettings(l.ConfigFile, l.Config); err != nil {
			return o, err
		}
	}
	l.Command.Env = append(l.Command.Env, l.Env...)
	finishLogins, err := l.keepLoginsInSync()
	if err != nil {
		return o, err
	}
	code, err := l.Box.Run(ctx, l.Command)
	loginErr := finishLogins()
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return o, loginErr
	}
	if err != nil {
		return o, errors.Join(err, loginErr)
	}
	o.ExitCode = &code
	if code == 0 && l.loginExpires() {
		l.Account.idleLogin.Store(true)
	}
	if code != 0 {
		o.Stop = l.explainExit(code)
	}
	return o, loginErr
}

// explainExit works out from stderr why the program exited with an error. It returns nil if
// stdout already says how the run ended.
func (l *Launch) explainExit(code int) *record.Stop {
	if l.StreamTrace().Stop.Status != record.Incomplete {
		return nil
	}
	stop := exitFailure(code, Tail(l.Stderr))
	if stop.Cause == record.CauseCrash && l.calledTools() {
		// The agent had made tool calls, so it may have caused the crash itself. An incomplete
		// run is counted, where a retry would hide it.
		stop.Status = record.Incomplete
	}
	return &stop
}

func (l *Launch) calledTools() (called bool) {
	l.ReadStream(func(s transcript.Step) { called = called || s.Tool != "" })
	return called
}

// StreamTrace returns what the program's stdout alone says of the run. It must
// not be called until the program has ended.
func (l *Launch) StreamTrace() transcript.Trace {
	if l.Trace != nil {
		return l.Trace()
	}
	if l.trace == nil {
		l.trace = new(l.ReadStream(nil))
	}
	return *l.trace
}

// ReadStream parses the program's stdout, for a caller that needs its steps.
func (l *Launch) ReadStream(emit func(transcript.Step)) transcript.Trace {
	p := formats.NewParser(record.Observed{}, emit)
	_, _ = io.Copy(p, ReadFrom(l.Stdout, 0)) // what cannot be read leaves it incomplete
	t, _ := p.Close()
	return t
}

// Query runs a command offline in the run's HOME, to ask the program something after the run.
// It returns "" if that fails.
func (l *Launch) Query(ctx context.Context, args ...string) string {
	c := l.Command
	c.Args, c.Stdin, c.Offline = args, nil, true
	out, _ := output(context.WithoutCancel(ctx), l.Box, c)
	return out
}

// ReadFrom reads a file from an offset, and leaves the file's own offset alone.
func ReadFrom(file *os.File, offset int64) io.Reader {
	return io.NewSectionReader(file, offset, 1<<62)
}
