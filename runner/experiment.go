package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/bench/bench/internal/checksum"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/schedule"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/record"
)

// version is set by the linker in a release build.
var version string

// Version returns the version of bench.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == "github.com/bench/bench" && strings.HasPrefix(m.Version, "v") {
				return m.Version
			}
		}
	}
	return "devel"
}

// describe writes the experiment's header.
func (p *Plan) describe(context.Context) error {
	p.unblanked = p.names()
	scrub := p.scrubber()
	e := &record.Experiment{
		Format:  record.Format,
		Kind:    p.cfg.Hooks.Kind,
		Bench:   Version(),
		Created: time.Now().UTC(),
		Label:   p.cfg.Output.Label,
		Sandbox: p.sandbox.Name(),
		Suite:   record.Suite{Name: p.suite.Name, Origin: p.suite.Origin},
		Design:  p.design(len(p.suite.Tasks)),
		Prices:  p.cfg.Agents.Prices,
		Shard:   p.shard,
		Notes:   slices.Clone(p.setup.Notes),
	}
	if p.cfg.Output.Within == "" { // improve splits the suite by design, and its result is for the held-out tasks
		e.OmittedTasks = p.setup.Omitted
	}
	e.Spec = spec.WithoutSecrets(p.cfg.Spec, scrub)
	e.Args = spec.CommandLine(e.Spec)
	if p.setup.Target != nil {
		e.Target = new(p.setup.Target.Target)
		e.Target.Build = scrub.String(e.Target.Build)
	}
	if p.judge != nil {
		e.Judge = p.judge.Name()
	}
	for _, c := range p.cells {
		agent := c.Agent
		agent.Command = scrub.String(agent.Command)
		e.Agents = append(e.Agents, agent)
	}
	var err error
	if e.Conditions, err = p.setup.DescribeConditions(scrub, e.Kind != record.KindTrigger); err != nil {
		return err
	}
	for _, task := range p.suite.Tasks {
		task.Prompt = scrub.String(task.Prompt)
		e.Tasks = append(e.Tasks, task.Task)
	}
	p.setCriteria(e)
	for _, f := range measure.AnswersInGuidance(e) {
		p.warnf("%s: %s. %s", f.Kind, f.Evidence, f.Remedy)
	}
	e.ID = hashOf(identity(e))[len("sha256:"):][:16]
	p.Experiment = e
	if runs := schedule.BlocksPerAgent(e) * len(p.cells) * len(p.conditions); runs > maxRuns {
		return fmt.Errorf("the plan has %d runs, past the limit of %d; lower --runs", runs, maxRuns)
	} else if runs == 0 {
		return fmt.Errorf("--max-blocks must be at least %d, one for each agent and model", len(p.cells))
	}
	return spec.DigestEnv(e, p.setup.Granted())
}

// design returns the design for so many tasks. No verdict comes before every task
// has run, so the default limit of --runs auto grows with the suite.
func (p *Plan) design(tasks int) record.Design {
	d := p.cfg.Design
	if d.Auto && d.MaxBlocks == 0 {
		d.MaxBlocks = max(DefaultMaxBlocks, 2*tasks*len(p.cells))
	}
	return d
}

// A part is one of the things that make two experiments the same.
type part struct{ Name, Hash string }

// identity leaves out paths, which differ between machines, the number of runs,
// which may grow, and the judge, which may be corrected. Agents update
// themselves, so their versions are left to the audit, which flags them only if
// they differ between conditions.
func identity(e *record.Experiment) []part {
	var target record.Target
	if e.Target != nil {
		target = record.Target{Commit: e.Target.Commit, Build: e.Target.Build, Bin: e.Target.Bin}
	}
	var guidance, cells []string
	for _, c := range e.Conditions {
		guidance = append(guidance, c.Name)
		for _, g := range c.Guidance {
			guidance = append(guidance, fmt.Sprint(g.Kind, " ", g.Name, " ", g.Hash, " ", g.InPrompt))
		}
	}
	for _, a := range e.Agents {
		cells = append(cells, a.Name, a.Model, a.Command)
	}
	d := e.Design
	return []part{
		{"the kind of experiment", string(e.Kind)},
		{"the suite", e.Suite.Hash + hashOf(e.Tasks)},
		{"the guidance", hashOf(guidance)},
		{"the target", hashOf(target)},
		{"the agent or model", hashOf(cells)},
		{"--seed", fmt.Sprint(d.Seed)},
		{"--runs auto", fmt.Sprint(d.Auto)},
		{"--primary", string(d.Primary)},
		{"--min-effect", fmt.Sprint(d.MinEffect)},
		{"--timeout", fmt.Sprint(d.Timeout)},
	}
}

func hashOf[T []part | []string | []record.Task | record.Target](v T) string {
	data, _ := json.Marshal(v) // these types always encode
	return checksum.Of(data)
}

func (p *Plan) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}
