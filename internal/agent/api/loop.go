package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/api/benchstream"
	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/record"
)

// SkillsDir and RulesFile are where the loop looks for guidance, as most other agents do.
const (
	SkillsDir = ".agents/skills"
	RulesFile = "AGENTS.md"
)

// Version changes whenever the loop's prompt or tools do, since figures
// from before and after cannot be compared.
const Version = "1"

// maxRounds ends a run that goes in circles.
const maxRounds = 200

// A completer returns the model's next reply in a conversation.
type completer func(context.Context, model.Request) (*model.Reply, error)

// A loop is one run of a built-in agent. It runs in this process, and only its
// tools in the sandbox, so no command can read the provider's key.
type loop struct {
	agent.Session
	complete completer
	tools    map[string]tool
	request  model.Request
	events   *json.Encoder
	err      error // the first failure to write an event
}

// RunLoop runs the tools that complete asks for until it gives an answer. start is the first
// event of the transcript, in which the caller has named the model.
func RunLoop(ctx context.Context, s agent.Session, complete completer, start benchstream.Event) (record.Observed, error) {
	l := &loop{Session: s, complete: complete, tools: map[string]tool{}, events: json.NewEncoder(s.Stdout)}
	l.events.SetEscapeHTML(false)
	l.request = model.Request{Prompt: s.Prompt, Retrying: func(e *model.Error) { l.emit(faultEvent("retry", e)) }}
	l.addWorkspaceTools()
	err := l.work(ctx, start)
	if ctx.Err() != nil {
		err = nil
	}
	return record.Observed{}, errors.Join(err, l.err)
}

func (l *loop) work(ctx context.Context, start benchstream.Event) error {
	guidance, err := l.readGuidance(ctx)
	if err != nil {
		return err
	}
	l.request.System = l.systemPrompt(guidance)
	start.Bench, start.Type, start.Version, start.Workspace, start.Skills = 1, "start", Version, l.Box.Work, guidance.names()
	l.emit(start)
	for _, server := range l.MCP {
		disconnect, err := l.addMCPTools(ctx, server)
		if err != nil {
			l.emit(benchstream.Event{Type: "end", Cause: record.CauseSetup, Error: fmt.Sprintf("MCP server %s: %v", server.Name, err)})
			return nil
		}
		defer disconnect()
	}
	for range maxRounds {
		if over, err := l.round(ctx); over || err != nil || l.err != nil {
			return err
		}
	}
	l.emit(benchstream.Event{Type: "end", Cause: record.CauseTurns, Error: fmt.Sprintf("no answer after %d rounds", maxRounds)})
	return nil
}

// round asks for one reply and makes its calls.
func (l *loop) round(ctx context.Context) (over bool, err error) {
	asked := time.Now()
	reply, err := l.complete(ctx, l.request)
	if failure, ok := errors.AsType[*model.Error](err); ok {
		l.emit(faultEvent("end", failure))
		return true, nil
	} else if err != nil {
		l.reportUnanswered(time.Since(asked))
		return true, err
	}
	l.emit(benchstream.Event{Type: "round", Model: reply.Model, Text: reply.Text, Usage: reply.Usage, CostUSD: reply.CostUSD})
	if len(reply.Calls) == 0 {
		l.emit(l.endOf(reply))
		return true, nil
	}
	turn := model.Turn{Reply: reply}
	for _, call := range reply.Calls {
		result, err := l.call(ctx, call)
		if err != nil {
			return true, err
		}
		turn.Results = append(turn.Results, result)
	}
	l.request.Turns = append(l.request.Turns, turn)
	return false, nil
}

// reportUnanswered is called when a run is cut off during a request. If that request took most
// of the run's time, it emits a retry event, so that the timeout counts against the provider
// and not the agent.
func (l *loop) reportUnanswered(waited time.Duration) {
	if l.Timeout > 0 && waited > l.Timeout/2 {
		l.emit(benchstream.Event{Type: "retry", Cause: record.CauseNetwork, Error: fmt.Sprintf("no reply from the model in %s", waited.Round(time.Second/10))})
	}
}

func (l *loop) endOf(last *model.Reply) benchstream.Event {
	switch {
	case last.Cut:
		return benchstream.Event{Type: "end", Cause: record.CauseSize, Error: "the model ran out of output tokens"}
	case strings.TrimSpace(last.Text) == "" && len(l.request.Turns) == 0:
		return benchstream.Event{Type: "end", Cause: record.CauseNetwork, Error: "the model's first reply was empty"}
	}
	return benchstream.Event{Type: "end"}
}

func faultEvent(kind string, e *model.Error) benchstream.Event {
	return benchstream.Event{Type: kind, Cause: e.Cause, Error: e.Message, RetryAfter: e.RetryAfter.Seconds()}
}

func (l *loop) emit(e benchstream.Event) {
	if l.err == nil {
		l.err = l.events.Encode(e)
	}
}
