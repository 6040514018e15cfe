// Package ask gets a JSON value from a model, or from an installed agent CLI
// for people who have a subscription and no API key.
package ask

import (
	"context"
	"fmt"
	"strings"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/agents"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/internal/sandbox"
)

// A Model answers each question in a fresh context. It is safe for concurrent use.
type Model struct {
	name string
	log  func(line string)
	// One of these is set.
	client *model.Client
	cli    *cli
}

// Open returns the model provider/model, or the agent CLI "claude" or
// "claude:opus"; for "", the first agent that is installed. It calls no model.
// sb is needed for an agent only. log, if not nil, is told of each retry.
func Open(ctx context.Context, sb *sandbox.Sandbox, name string, log func(line string)) (*Model, error) {
	if model.Named(name) {
		client, err := model.New(name)
		if err != nil {
			return nil, err
		}
		return &Model{name: name, log: log, client: client}, nil
	}
	agentName, modelName, _ := strings.Cut(name, ":")
	agent, err := findAgent(agentName)
	if err != nil {
		return nil, err
	}
	if _, err := agent.Check(ctx, sb, modelName); err != nil {
		return nil, err
	}
	return &Model{name: strings.TrimSuffix(agent.Name+":"+modelName, ":"), cli: &cli{sb, agent, modelName}}, nil
}

func findAgent(name string) (*agent.Agent, error) {
	if name == "" {
		agent, err := agents.Installed()
		if err != nil {
			return nil, fault.Environment("none was named, and no agent CLI is installed")
		}
		return agent, nil
	}
	agent, err := agents.Lookup(name, "")
	if err != nil || agent.Program == "" {
		return nil, fmt.Errorf("%q is neither a model, written provider/model, nor an agent CLI such as claude or claude:opus", name)
	}
	return agent, nil
}

// Name returns the name that opens this model again.
func (m *Model) Name() string { return m.name }

// Secrets returns the keys and login tokens that the model is reached with.
func (m *Model) Secrets() []string {
	if m.cli != nil {
		return m.cli.agent.Secrets()
	}
	return model.Keys()
}
