// Package api is the built-in agent: a small loop that gives any provider's model a shell,
// and tools to read and write files.
//
// The loop runs in this process and only its tools in the sandbox, so no command can read
// the provider's key. It makes each request itself, so rounds, tokens and calls are exact.
// Of the providers, only OpenRouter reports a cost. Nothing is summarised: a full context
// ends the run.
package api

import (
	"context"
	"errors"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/api/benchstream"
	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/record"
)

// Name is the agent that runs a suite's models when no other is named.
const Name = "api"

// New returns the built-in loop on a provider's model.
func New() *agent.Agent {
	return &agent.Agent{
		Driver: driver{}, Name: Name, Login: "set the provider's key variable, such as OPENROUTER_API_KEY",
		SkillsDir: SkillsDir, RulesFile: RulesFile, CallsProvider: true, ReportsCost: model.ReportsCost,
	}
}

type driver struct{}

func (driver) Secrets() []string { return model.Keys() }

func (driver) Check(_ context.Context, _ *sandbox.Sandbox, name string) (string, error) {
	if name == "" {
		return "", errors.New("--agent api needs --model PROVIDER/MODEL")
	}
	_, err := model.New(name)
	return Version, err
}

func (driver) Run(ctx context.Context, s agent.Session) (record.Observed, error) {
	client, err := model.New(s.Model)
	if err != nil {
		return record.Observed{}, err
	}
	return RunLoop(ctx, s, client.Complete, benchstream.Event{Model: s.Model})
}
