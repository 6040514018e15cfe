package agent

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/coder/acp-go-sdk"

	"github.com/bench/bench/record"
)

// acpGrace is how long an agent may live after its turn, to finish its logs.
// Some never exit by themselves.
const acpGrace = time.Second

// An acpCLI is what is particular to a known CLI behind an adapter.
type acpCLI struct {
	// start adds to the CLI's profile what its adapter needs.
	start func(*launch) error
	// observe takes from the CLI's own log what ACP does not carry.
	observe   func(context.Context, *launch, *record.Observed)
	lastRetry func(stderr string) string // as in cli
	meta      acp.Meta                   // for the new session
	mode      string                     // the session's, if the first one will not do
	grace     time.Duration              // if it needs more than acpGrace, and exits by itself
}

func (l *launch) acpCLI(name string) acpCLI {
	return map[string]acpCLI{
		"claude": {start: startClaudeACP, observe: observeClaudeACP, meta: claudeRetries},
		"codex":  {start: startCodexACP, observe: observeCodexACP, lastRetry: l.codexAdapterRetry},
		// In any other mode it denies subagents without asking.
		"gemini":   {start: startGeminiACP, observe: observeGeminiACP, lastRetry: geminiAdapterRetry, mode: "yolo", grace: 5 * time.Second},
		"opencode": {start: startOpencodeACP, observe: readOpencodeReplies, lastRetry: opencodeRetry},
	}[name]
}

// acpAgent is any program that speaks the Agent Client Protocol on its standard
// streams. ACP does not say where guidance goes, so that is as for --agent-cmd.
func acpAgent() *Agent {
	a := commandAgent()
	a.Name, a.run = "acp", runACP
	return a
}

func runACP(ctx context.Context, a *Agent, s Session) (record.Observed, error) {
	l := newLaunch(a, s)
	if err := l.useCommand(ctx); err != nil {
		return record.Observed{}, err
	}
	if l.noLogin != "" {
		return record.Observed{Stop: new(stopped(record.CauseLogin, l.noLogin))}, nil
	}
	l.setenv("PWD", l.Box.Work)
	cli := cliBehind(a.command)
	if cli == nil {
		return l.runAsPeer(ctx, acpCLI{})
	}
	known := l.acpCLI(cli.Name)
	if known.start != nil {
		if err := known.start(l); err != nil {
			return record.Observed{}, err
		}
	}
	o, err := l.runAsPeer(ctx, known)
	if l.agent = cli; known.observe != nil && l.streamTrace().Format != "" {
		known.observe(ctx, l, &o)
	}
	return o, err
}

// runAsPeer runs the program, and holds one turn of conversation with it.
func (l *launch) runAsPeer(ctx context.Context, known acpCLI) (record.Observed, error) {
	stdin, toAgent, err := os.Pipe()
	if err != nil {
		return record.Observed{}, err
	}
	wire := newACPWire(l.Stdout, toAgent)
	l.command.Stdin, l.command.Stdout = stdin, wire
	running, stop := context.WithCancel(ctx)
	defer stop()
	refused := make(chan *record.Stop)
	go func() {
		refusal := l.converse(wire.connect(), known)
		_ = toAgent.Close()
		time.AfterFunc(max(acpGrace, known.grace), stop)
		refused <- refusal
	}()
	o, err := l.runWatching(running, known.lastRetry)
	err = errors.Join(err, stdin.Close(), wire.close())
	if refusal := <-refused; refusal != nil && o.Stop == nil && ctx.Err() == nil {
		o.Stop = refusal
	}
	return o, err
}
