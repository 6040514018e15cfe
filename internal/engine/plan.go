package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/bench/bench/internal/check/judge"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/schedule"
	"github.com/bench/bench/internal/setup"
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
	// Setup has the built target, the sandbox and the conditions.
	Setup *setup.Setup

	cfg   Config
	shard *record.Shard
	// suite and sandbox are those of Setup, and are known before it is built.
	suite       *suites.Suite
	sandbox     *sandbox.Sandbox
	cells       []*cell
	publicNames string // never blanked as secrets
	judge       *judge.Judge
	// noJudge is why the judge could not be opened. It fails Run and not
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
	shard, dir, err := chooseShard(cfg.Shard, cfg.Dir, cfg.Resume)
	if err != nil {
		return nil, err
	}
	cfg.Dir = dir
	if err := checkFolder(cfg, shard); err != nil {
		return nil, err
	}
	inputs, err := setup.Load(ctx, cfg.Options)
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
	p.warn(slices.Concat(inputs.Warnings, warnings)...)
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
	if p.Setup, err = inputs.Build(ctx, p.sandbox); err != nil {
		return err
	}
	p.publicNames = publicNames(p.Setup, p.cells)
	p.warn(p.Setup.Warnings...)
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
func (p *Plan) Close() (err error) {
	if p.Setup != nil {
		err = p.Setup.Close()
	}
	return errors.Join(err, p.sandbox.Close())
}

// Ready returns the reason why Run would fail before its first agent, if any.
func (p *Plan) Ready() error { return cmp.Or(p.suite.Ready(), p.noJudge) }

// openSandbox lets the built-in demo go without a sandbox on a machine that has none.
func openSandbox(ctx context.Context, cfg Config, inputs *setup.Inputs, cells []*cell) (sb *sandbox.Sandbox, warnings []string, err error) {
	sb, err = inputs.OpenSandbox(ctx)
	onlyDemo := inputs.OnlyDemo() && len(cells) == 1 && cells[0].agent.Simulated
	if err != nil && cfg.Sandbox == "auto" && onlyDemo {
		warnings = []string{"no sandbox works here, so the demo, which runs only bench's own code, goes without one"}
		sb, err = sandbox.Open(ctx, sandbox.Options{Kind: "none"})
	}
	return sb, warnings, err
}

// Status reports how far the plan has got. It may be called while Run is running.
func (p *Plan) Status() schedule.Status { return p.scheduler.Status() }

// warn adds the warnings that the plan does not have yet.
func (p *Plan) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(p.Warnings, warning) {
			p.Warnings = append(p.Warnings, warning)
		}
	}
}
