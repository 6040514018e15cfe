package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/agents"
	"github.com/bench/bench/internal/agent/api"
	"github.com/bench/bench/internal/agent/command"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/schedule"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// A cell is one agent with one model.
type cell struct {
	record.Agent
	agent *agent.Agent
}

func (c *cell) String() string { return strings.TrimSpace(c.Name + " " + c.Model) }

func (c *cell) mayReportCost() bool {
	return c.agent.ReportsCost != nil && c.agent.ReportsCost(c.Model)
}

// chooseAgents returns a cell for each pair of an agent and a model.
func chooseAgents(cfg Config, suite *suites.Suite) (cells []*cell, err error) {
	chosen, err := namedAgents(cfg, suite)
	if err != nil {
		return nil, err
	}
	chosen = append(chosen, cfg.CustomAgents...)
	for _, a := range chosen {
		models := cfg.Models
		if len(models) == 0 && a.CallsProvider {
			models = suite.Models
		}
		if len(models) == 0 {
			models = []string{""}
		}
		for _, model := range models {
			c := &cell{Agent: record.Agent{Name: a.Name, Model: model}, agent: a}
			if a.TakesCommand {
				c.Command = cfg.AgentCmd
			}
			if slices.ContainsFunc(cells, func(other *cell) bool { return other.Agent == c.Agent }) {
				return nil, fmt.Errorf("%s is named twice; name each agent and model once", c)
			}
			cells = append(cells, c)
		}
	}
	if cfg.AgentCmd != "" && !slices.ContainsFunc(chosen, func(a *agent.Agent) bool { return a.TakesCommand }) {
		return nil, fmt.Errorf("%s is not started by --agent-cmd; leave out --agent, or use --agent acp", chosen[0].Name)
	}
	return cells, nil
}

// namedAgents returns the built-in agents that the user asked for, or else a default.
func namedAgents(cfg Config, suite *suites.Suite) ([]*agent.Agent, error) {
	names := cfg.Agents
	switch {
	case len(names) > 0:
	case cfg.AgentCmd != "":
		names = []string{command.Name}
	case len(cfg.CustomAgents) > 0:
		return nil, nil
	case len(suite.Models) > 0 && len(cfg.Models) == 0:
		names = []string{api.Name}
	default:
		first, err := agents.Installed()
		if err != nil {
			return nil, err
		}
		cfg.Logf("Using %s, the first agent installed; --agent chooses another.", first.Name)
		return []*agent.Agent{first}, nil
	}
	var chosen []*agent.Agent
	for _, name := range names {
		named, err := agents.Lookup(strings.TrimSpace(name), cfg.AgentCmd)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, named)
	}
	return chosen, nil
}

// checkAgents makes sure that each cell can run, and notes its agent's version.
func checkAgents(ctx context.Context, cfg Config, cells []*cell, sb *sandbox.Sandbox) (err error) {
	for _, c := range cells {
		if cfg.MaxCost > 0 && !c.mayReportCost() && !hasPrice(cfg, c) {
			return fmt.Errorf("%s reports no cost, so --max-cost needs prices: %s", c, schedule.PriceAdvice)
		}
		if c.Version, err = c.agent.Check(ctx, sb, c.Model); err != nil {
			return err
		}
	}
	return nil
}

func hasPrice(cfg Config, c *cell) bool {
	_, general := cfg.Prices[""]
	_, own := cfg.Prices[c.Model]
	return general || own
}
