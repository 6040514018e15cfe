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
	"github.com/bench/bench/internal/schedule"
	"github.com/bench/bench/record"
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

// chooseAgents makes a cell for each pair of an agent and a model.
func (p *Plan) chooseAgents() error {
	chosen, err := p.namedAgents()
	if err != nil {
		return err
	}
	chosen = append(chosen, p.cfg.Agents.Custom...)
	for _, a := range chosen {
		models := p.cfg.Agents.Models
		if len(models) == 0 && a.CallsProvider {
			models = p.suite.Models
		}
		if len(models) == 0 {
			models = []string{""}
		}
		for _, model := range models {
			c := &cell{Agent: record.Agent{Name: a.Name, Model: model}, agent: a}
			if a.TakesCommand {
				c.Command = p.cfg.Agents.Command
			}
			if slices.ContainsFunc(p.cells, func(other *cell) bool { return other.Agent == c.Agent }) {
				return fmt.Errorf("%s is named twice; name each agent and model once", c)
			}
			p.cells = append(p.cells, c)
		}
	}
	if p.cfg.Agents.Command != "" && !slices.ContainsFunc(chosen, func(a *agent.Agent) bool { return a.TakesCommand }) {
		return fmt.Errorf("%s is not started by --agent-cmd; leave out --agent, or use --agent acp", chosen[0].Name)
	}
	return nil
}

// namedAgents returns the built-in agents that the user asked for, or else a default.
func (p *Plan) namedAgents() ([]*agent.Agent, error) {
	a := p.cfg.Agents
	names := a.Names
	switch {
	case len(names) > 0:
	case a.Command != "":
		names = []string{command.Name}
	case len(a.Custom) > 0:
		return nil, nil
	case len(p.suite.Models) > 0 && len(a.Models) == 0:
		names = []string{api.Name}
	default:
		first, err := agents.Installed()
		if err != nil {
			return nil, err
		}
		p.cfg.logf("Using %s, the first agent installed; --agent chooses another.", first.Name)
		return []*agent.Agent{first}, nil
	}
	var chosen []*agent.Agent
	for _, name := range names {
		named, err := agents.Lookup(strings.TrimSpace(name), a.Command)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, named)
	}
	return chosen, nil
}

// checkAgents makes sure that each cell can run, and notes its agent's version.
func (p *Plan) checkAgents(ctx context.Context) (err error) {
	for _, c := range p.cells {
		if p.cfg.Limits.MaxCost > 0 && !c.mayReportCost() && !p.hasPrice(c) {
			return fmt.Errorf("%s reports no cost, so --max-cost needs prices: %s", c, schedule.PriceAdvice)
		}
		if c.Version, err = c.agent.Check(ctx, p.sandbox, c.Model); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) hasPrice(c *cell) bool {
	_, general := p.cfg.Agents.Prices[""]
	_, own := p.cfg.Agents.Prices[c.Model]
	return general || own
}
