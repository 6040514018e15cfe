package replay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bench/bench/record"
)

// assignAgents groups the runs of a foreign recording by agent and model, or failing
// that by agent, and lists the groups in e.Agents. A grouping is used only if every
// group has runs of the baseline and of another condition. Otherwise all runs are
// pooled, so that the audit can report that the conditions used different agents.
func assignAgents(e *record.Experiment, runs []*record.Run) {
	byModel := func(run *record.Run) record.Agent { return record.Agent{Name: run.Agent, Model: run.ModelUsed} }
	byAgent := func(run *record.Run) record.Agent { return record.Agent{Name: run.Agent} }
	for _, agentOf := range []func(*record.Run) record.Agent{byModel, byAgent} {
		if agents := comparableAgents(e, runs, agentOf); len(agents) > 1 {
			e.Agents = agents
			for _, run := range runs {
				run.Model = agentOf(run).Model
				if !slices.Contains(agents, agentOf(run)) { // the run ended before its transcript named the agent or model
					run.Agent, run.Model = agents[0].Name, agents[0].Model
				}
			}
			return
		}
	}
	poolAgents(e, runs)
}

// comparableAgents returns the groups that agentOf makes of the runs that count. It
// returns nil if a group lacks the baseline, or has nothing else.
func comparableAgents(e *record.Experiment, runs []*record.Run, agentOf func(*record.Run) record.Agent) []record.Agent {
	var agents []record.Agent
	baseline, other := map[record.Agent]int{}, map[record.Agent]int{}
	for _, run := range runs {
		agent := agentOf(run)
		if !run.Counts() {
			continue
		}
		if baseline[agent]+other[agent] == 0 {
			agents = append(agents, agent)
		}
		if run.Condition == e.Conditions[0].Name {
			baseline[agent]++
		} else {
			other[agent]++
		}
	}
	if slices.ContainsFunc(agents, func(c record.Agent) bool { return baseline[c] == 0 || other[c] == 0 }) {
		return nil
	}
	slices.SortFunc(agents, func(a, b record.Agent) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Model, b.Model)) })
	return agents
}

// poolAgents puts all the runs under one agent, named after all that occur.
func poolAgents(e *record.Experiment, runs []*record.Run) {
	names := distinct(runs, func(run *record.Run) string { return run.Agent })
	agent := record.Agent{Name: strings.Join(names, "+")}
	if models := distinct(runs, func(run *record.Run) string { return run.ModelUsed }); len(models) == 1 {
		agent.Model = models[0]
	}
	for _, run := range runs {
		if len(names) > 1 {
			run.AgentVersion = strings.TrimSpace(run.Agent + " " + run.AgentVersion)
		}
		run.Agent, run.Model = agent.Name, agent.Model
	}
	if versions := distinct(runs, func(run *record.Run) string { return run.AgentVersion }); len(versions) == 1 {
		agent.Version = versions[0]
	}
	e.Agents = []record.Agent{agent}
}

// distinct returns the values that are not empty, sorted.
func distinct(runs []*record.Run, of func(*record.Run) string) []string {
	var values []string
	for _, run := range runs {
		if value := of(run); value != "" {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}
