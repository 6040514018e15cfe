package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bench/bench/internal/check/judge"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/schedule"
	"github.com/bench/bench/internal/setup"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/suites"
)

// A Plan is an experiment that has been checked and is ready to run.
type Plan struct {
	Experiment *record.Experiment
	Dir        string // the results folder
	// Warnings are what the user should know before spending money.
	Warnings []string

	cfg   Config
	shard *record.Shard
	setup *setup.Setup
	// suite is the setup's, less the criteria that turn out to need no judge.
	suite       *suites.Suite
	sandbox     *sandbox.Sandbox
	cells       []*cell
	publicNames string // never blanked as secrets
	judge       *judge.Judge
	// noJudge is why the suite's judge is not to be had. It fails Run and not
	// Prepare, so that a dry run can still show the plan.
	noJudge   error
	earlier   *replay.Recording // what a resumed folder holds
	scheduler *schedule.Scheduler
}

// Prepare loads and checks everything that cfg names, and builds the target.
// It calls no model and writes no results. Close the Plan after use.
func Prepare(ctx context.Context, cfg Config) (*Plan, error) {
	cfg.setDefaults()
	if err := cfg.check(); err != nil {
		return nil, err
	}
	// The quick steps come first, so that a typing slip does not wait for a build.
	shard, dir, err := chooseShard(cfg.Shard, cfg.Output)
	if err != nil {
		return nil, err
	}
	cfg.Output.Dir = dir
	if err := checkFolder(cfg.Output, shard); err != nil {
		return nil, err
	}
	inputs, err := setup.Load(ctx, cfg.SetupOptions())
	if err != nil {
		return nil, err
	}
	cells, err := chooseAgents(cfg, inputs.Suite)
	if err != nil {
		return nil, err
	}
	sb, warnings, err := openSandbox(ctx, cfg, inputs, cells)
	if err != nil {
		return nil, err
	}
	p := &Plan{cfg: cfg, shard: shard, suite: inputs.Suite, cells: cells, sandbox: sb}
	p.warn(slices.Concat(inputs.Warnings, warnings))
	if err := p.complete(ctx, inputs); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// complete takes the steps that need the sandbox. The agents and the judge are
// checked before the build, which may be long. The header describes what was built,
// and the results folder is chosen last because a resumed one must match the header.
func (p *Plan) complete(ctx context.Context, inputs *setup.Inputs) (err error) {
	if err := checkAgents(ctx, p.cfg, p.cells, p.sandbox); err != nil {
		return err
	}
	if err := p.findJudge(ctx); err != nil {
		return err
	}
	if p.setup, err = inputs.Build(ctx, p.sandbox); err != nil {
		return err
	}
	p.publicNames = publicNames(p.setup, p.cells)
	p.warn(p.setup.Warnings)
	if err := p.describe(); err != nil {
		return err
	}
	if err := p.chooseFolder(); err != nil {
		return err
	}
	p.scheduler = newScheduler(p)
	return nil
}

// Close removes the plan's temporary files.
func (p *Plan) Close() error {
	var errs []error
	if p.setup != nil {
		errs = append(errs, p.setup.Close())
	}
	if p.sandbox != nil {
		errs = append(errs, p.sandbox.Close())
	}
	return errors.Join(errs...)
}

// Ready returns the reason why Run would fail before its first agent, if any.
func (p *Plan) Ready() error { return cmp.Or(p.suite.Ready(), p.noJudge) }

// openSandbox lets the built-in demo go without a sandbox on a machine that has none.
func openSandbox(ctx context.Context, cfg Config, inputs *setup.Inputs, cells []*cell) (sb *sandbox.Sandbox, warnings []string, err error) {
	sb, err = inputs.OpenSandbox(ctx)
	onlyDemo := inputs.OnlyDemo() && len(cells) == 1 && cells[0].agent.Name == "demo"
	if err != nil && cfg.Sandbox == "auto" && onlyDemo {
		warnings = []string{"no sandbox works here, so the demo, which runs only bench's own code, goes without one"}
		sb, err = sandbox.Open(ctx, sandbox.Options{Kind: "none"})
	}
	return sb, warnings, err
}

func (p *Plan) warn(warnings []string) {
	for _, warning := range warnings {
		p.warnf("%s", warning)
	}
}

// Setup returns the built target, the sandbox and the conditions.
func (p *Plan) Setup() *setup.Setup { return p.setup }

// SetupOptions returns the part of c that setting up takes.
func (c Config) SetupOptions() setup.Options {
	o := setup.Options{
		Tasks: c.Tasks, Target: c.Target, Guidance: c.Guidance, Replaced: c.Replaced,
		Sandbox: c.Sandbox, Image: c.Image, Env: c.Env, Results: cmp.Or(c.Output.Within, c.Output.Dir), Log: c.Hooks.Log,
	}
	if !c.Output.Resume {
		return o
	}
	e, err := resultdir.Header(c.Output.Dir)
	if err != nil {
		return o // chooseFolder reports a header that cannot be read
	}
	o.ResumedTarget = e.Target
	if e.Spec.BaselineSkill == c.Guidance.Baseline && len(e.Conditions) > 0 && len(e.Conditions[0].Guidance) > 0 {
		o.ResumedBaseline = skill.CommitOf(e.Conditions[0].Guidance[0].Origin)
	}
	return o
}

func (p *Plan) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}
