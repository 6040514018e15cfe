// Package acp runs any agent that speaks version 1 of the Agent Client Protocol.
//
// bench is the client: it opens a session, chooses the model, sends the prompt and grants
// every permission. The transcript holds both sides of the conversation.
//
// ACP does not require an agent to report its figures. If the command starts a known CLI,
// that CLI's cli.Adapter takes what is missing from its own log.
package acp

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/agent/command"
	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/record"
)

// minGrace is how long an agent may take after its turn to finish its logs. Then it is ended,
// since some never exit by themselves.
const minGrace = time.Second

// New returns the agent that a shell command starts. The command may start one of the known CLIs.
func New(script string, known []cli.Program) *agent.Agent {
	s := command.NewScript(script, known)
	return s.Agent("acp", driver{s})
}

type driver struct{ *command.Script }

func (d driver) Run(ctx context.Context, s agent.Session) (record.Observed, error) {
	l, err := d.Launch(ctx, s)
	if err != nil {
		return record.Observed{}, err
	}
	if l.NoLogin != "" {
		return record.Observed{Stop: new(ending.For(record.CauseLogin, l.NoLogin))}, nil
	}
	l.Setenv("PWD", l.Box.Work)
	var adapter cli.Adapter
	if d.CLI != nil {
		adapter = d.CLI.ACP
	}
	if adapter.Start != nil {
		if err := adapter.Start(l); err != nil {
			return record.Observed{}, err
		}
	}
	o, err := runTurn(ctx, l, adapter)
	if adapter.Observe != nil && l.StreamTrace().Format != "" {
		adapter.Observe(ctx, l, &o)
	}
	return o, err
}

// runTurn runs the program, and holds one turn of conversation with it.
func runTurn(ctx context.Context, l *cli.Launch, adapter cli.Adapter) (record.Observed, error) {
	stdin, toAgent, err := os.Pipe()
	if err != nil {
		return record.Observed{}, err
	}
	wire := newRecorder(l.Stdout, toAgent)
	l.Command.Stdin, l.Command.Stdout = stdin, wire
	running, stop := context.WithCancel(ctx)
	defer stop()
	refused := make(chan *record.Stop)
	go func() {
		refusal := converse(l, wire.connect(), adapter)
		_ = toAgent.Close()
		time.AfterFunc(max(minGrace, adapter.Grace), stop)
		refused <- refusal
	}()
	o, err := l.RunWatchingRetries(running, adapter.LastRetry)
	err = errors.Join(err, stdin.Close(), wire.close())
	if refusal := <-refused; refusal != nil && o.Stop == nil && ctx.Err() == nil {
		o.Stop = refusal
	}
	return o, err
}
