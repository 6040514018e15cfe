package runner

import (
	"cmp"
	"context"
	"errors"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/workspace"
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

	cfg        Config
	shard      *record.Shard
	env        []string // granted, as NAME=value
	suite      *suites.Suite
	omitted    []string         // the suite's tasks that --only leaves out
	named      [][]*skill.Skill // what each of the user's or the suite's sources holds
	conditions []Condition
	underTest  []*skill.Skill
	unblanked  string // see names
	sandbox    *sandbox.Sandbox
	cells      []*cell
	target     *workspace.Target
	stage      *workspace.Stage
	judge      *check.Judge
	// noJudge is why the suite's judge is not to be had. It fails Run and not
	// Prepare, so that a dry run can still show the plan.
	noJudge error
	earlier *replay.Recording // what a resumed folder holds
	tally   *tally
}

// Prepare loads and checks everything that cfg names, and builds the target.
// It calls no model and writes no results. Close the Plan after use.
func Prepare(ctx context.Context, cfg Config) (*Plan, error) {
	cfg.setDefaults()
	if err := cfg.check(); err != nil {
		return nil, err
	}
	p := &Plan{cfg: cfg}
	// The quick steps come first: a typing slip should not wait for a build.
	for _, step := range []func(context.Context) error{
		p.chooseShard, p.checkFolder, p.loadSuite, p.grantEnv, p.chooseAgents, p.openSandbox, p.checkAgents,
		p.findJudge, p.buildTarget, p.makeConditions, p.setStage, p.describe, p.chooseFolder,
	} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, p.Close())
		}
	}
	p.tally = newTally(p)
	return p, nil
}

// Run prepares an experiment and runs it. See Plan.Run for its results.
func Run(ctx context.Context, cfg Config) (*replay.Recording, error) {
	p, err := Prepare(ctx, cfg)
	if err != nil {
		return nil, err
	}
	rec, err := p.Run(ctx)
	return rec, errors.Join(err, p.Close())
}

// Close removes the plan's temporary files.
func (p *Plan) Close() error {
	var errs []error
	if p.stage != nil {
		errs = append(errs, p.stage.Close())
	}
	if p.sandbox != nil {
		errs = append(errs, p.sandbox.Close())
	}
	return errors.Join(errs...)
}

// Ready returns the reason why Run would fail before its first agent, if any.
func (p *Plan) Ready() error { return cmp.Or(p.suite.Ready(), p.noJudge) }

func (p *Plan) openSandbox(ctx context.Context) (err error) {
	options := sandbox.Options{Kind: p.cfg.Sandbox, Image: p.cfg.Image, Hide: p.hidden()}
	if t := p.suite.Target; t != nil {
		if path, local := gitrepo.LocalPath(t.Repo); local {
			options.Hide = append(options.Hide, path)
		}
	}
	p.sandbox, err = sandbox.Open(ctx, options)
	if err != nil && p.cfg.Sandbox == "auto" && p.onlyDemo() {
		p.warnf("no sandbox works here, so the demo, which runs only bench's own code, goes without one")
		p.sandbox, err = sandbox.Open(ctx, sandbox.Options{Kind: "none"})
	}
	return err
}

// onlyDemo reports whether all that will run is the built-in demo.
func (p *Plan) onlyDemo() bool {
	t, g := p.cfg.Tasks, p.cfg.Guidance
	return p.suite.Origin.Source == "demo" && !p.suite.Origin.Local &&
		len(p.cells) == 1 && p.cells[0].agent.Name == "demo" &&
		p.cfg.Target.Target == suites.Target{} && len(t.Prompts) == 0 && t.Questions == "" &&
		len(g.Skills) == 0 && g.Command == "" && g.Baseline == "" && g.Conditions == nil
}

func (p *Plan) buildTarget(ctx context.Context) (err error) {
	if p.suite.Target == nil {
		return nil
	}
	p.target, err = workspace.Build(ctx, p.sandbox, *p.suite.Target, workspace.BuildOptions{
		Fresh:    p.cfg.Target.Fresh,
		NoBuild:  p.cfg.Target.NoBuild,
		Env:      p.env,
		Progress: func(line string) { p.cfg.logf("%s", line) },
		Earlier:  p.resumed().Target,
	})
	return err
}

// resumed returns the header of the experiment that goes on; an empty one for a
// new experiment. chooseFolder reports one that cannot be read.
func (p *Plan) resumed() *record.Experiment {
	if out := p.cfg.Output; out.Resume {
		if e, err := Stored(out.Dir); err == nil {
			return e
		}
	}
	return &record.Experiment{}
}

func (p *Plan) setStage(context.Context) (err error) {
	p.stage, err = workspace.NewStage(p.sandbox, p.target, p.suite.Tasks, p.underTest, p.hidden()...)
	return err
}
