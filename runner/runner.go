// Package runner plans an experiment, runs its agents, grades them and saves
// each run.
//
// Prepare checks everything that can be checked for free, and only Plan.Run spends
// money. Run works out its figures with the code that replay uses, so a recording
// always replays to the report that was first printed.
//
// To continue an experiment, run the same Config with Output.Resume set. The command
// "bench --resume" can do so too, unless the Config has what no flag can give: a
// custom agent, its own conditions, or a suite that was made or changed in memory.
package runner

import (
	"context"
	"errors"

	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/workflow"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// A Plan is an experiment that has been checked and is ready to run.
type Plan struct {
	Experiment *record.Experiment // the header that will be stored
	Dir        string             // the results folder
	// Runs is the number of agent runs still to make; under Design.Auto, the most.
	Runs int
	// Warnings are what the user should know before spending money.
	Warnings []string

	plan *engine.Plan
}

// Prepare loads and checks everything that cfg names, and builds the target.
// It calls no model and writes no results. Close the Plan after use.
func Prepare(ctx context.Context, cfg Config) (*Plan, error) {
	full, err := cfg.engineConfig()
	if err != nil {
		return nil, err
	}
	p, err := engine.Prepare(ctx, full)
	if err != nil {
		return nil, err
	}
	summary := p.Summary()
	return &Plan{Experiment: p.Experiment, Dir: p.Dir, Runs: summary.Runs, Warnings: summary.Warnings, plan: p}, nil
}

// Run prepares an experiment and runs it, without asking. See Plan.Run for its results.
func Run(ctx context.Context, cfg Config) (*replay.Recording, error) {
	p, err := Prepare(ctx, cfg)
	if err != nil {
		return nil, err
	}
	rec, err := p.Run(ctx)
	return rec, errors.Join(err, p.Close())
}

// Ready returns the reason why Run would fail before its first agent, if any.
func (p *Plan) Ready() error { return p.plan.Ready() }

// Consent returns what the bench command would ask the user to agree to before the
// plan runs, such as many paid runs. It is empty if there is nothing.
func (p *Plan) Consent() string { return p.plan.Consent() }

// Run makes the plan's runs, and saves each as it ends. If it stops early, it
// returns the runs so far along with an error that says how to resume. The
// recording is nil only if nothing was started.
func (p *Plan) Run(ctx context.Context) (*replay.Recording, error) {
	workflow.MarkOwn(p.plan.Dir, p.plan.Experiment)
	rec, err := p.plan.Run(ctx)
	p.Dir = p.plan.Dir // it changes if another bench has taken the default folder
	return rec, err
}

// Close removes the plan's temporary files.
func (p *Plan) Close() error { return p.plan.Close() }
