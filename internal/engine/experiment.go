package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/schedule"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/internal/version"
	"github.com/bench/bench/record"
)

// describe makes the experiment's header, with its secrets blanked.
func (p *Plan) describe() error {
	scrub := p.scrubber()
	e := &record.Experiment{
		Format:  record.Format,
		Kind:    p.cfg.kind(),
		Bench:   version.String(),
		Created: time.Now().UTC(),
		Label:   p.cfg.Label,
		Sandbox: p.sandbox.Name(),
		Suite:   record.Suite{Name: p.suite.Name, Origin: p.suite.Origin},
		Design:  p.design(len(p.suite.Tasks)),
		Prices:  p.cfg.Prices,
		Shard:   p.shard,
		Notes:   slices.Clone(p.Setup.Notes),
	}
	if p.cfg.Within == "" { // improve splits the suite by design, and its result is for the held-out tasks
		e.OmittedTasks = p.Setup.Omitted
	}
	e.Spec = spec.WithoutSecrets(p.cfg.Asked, scrub)
	// No command line repeats a Go program's own agents or conditions.
	if len(p.cfg.CustomAgents) == 0 && (p.cfg.Conditions == nil || e.Spec.Command != spec.Run) {
		e.Args = spec.CommandLine(e.Spec)
	}
	if p.Setup.Target != nil {
		e.Target = new(p.Setup.Target.Target)
		e.Target.Build = scrub.String(e.Target.Build)
	}
	for _, c := range p.cells {
		agent := c.Agent
		agent.Command = scrub.String(agent.Command)
		e.Agents = append(e.Agents, agent)
	}
	var err error
	if e.Conditions, err = p.Setup.DescribeConditions(scrub, e.Kind != record.KindTrigger); err != nil {
		return err
	}
	for _, task := range p.suite.Tasks {
		task.Prompt = scrub.String(task.Prompt)
		e.Tasks = append(e.Tasks, task.Task)
	}
	p.setCriteria(e)
	if p.noJudge != nil {
		p.warn(p.noJudge.Error())
	} else if p.judge != nil {
		e.Judge = p.judge.Name()
	}
	for _, f := range measure.AnswersInGuidance(e) {
		p.warn(fmt.Sprintf("%s: %s. %s", f.Kind, f.Evidence, f.Remedy))
	}
	e.ID = hashOf(identity(e))[len("sha256:"):][:16]
	p.Experiment = e
	switch runs := schedule.BlocksPerAgent(e) * len(p.cells) * len(p.Setup.Conditions); {
	case runs > maxRuns:
		return fmt.Errorf("the plan has %d runs, past the limit of %d; lower --runs", runs, maxRuns)
	case runs == 0:
		return fmt.Errorf("--max-blocks must be at least %d, one for each agent and model", len(p.cells))
	}
	return spec.DigestEnv(e, p.Setup.Granted)
}

// design returns the design for so many tasks. No verdict comes before every task
// has run, so the default limit of --runs auto grows with the suite.
func (p *Plan) design(tasks int) record.Design {
	c := p.cfg
	if c.Auto && c.MaxBlocks == 0 {
		c.MaxBlocks = max(defaultMaxBlocks, 2*tasks*len(p.cells))
	}
	return record.Design{
		Runs: c.Runs, Auto: c.Auto, MaxBlocks: c.MaxBlocks,
		Primary: c.Primary, MinEffect: c.MinEffect, Seed: c.Seed, Timeout: c.Timeout,
	}
}
