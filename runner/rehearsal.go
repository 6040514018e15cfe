package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/suites"
)

// A Rehearsal is all of an experiment that needs no agent: its tasks, the
// guidance that it names, and workspaces like those of its runs.
type Rehearsal struct {
	Suite    *suites.Suite
	Guidance []*skill.Skill
	Sandbox  *sandbox.Sandbox
	Target   *workspace.Target // nil if there is none
	Warnings []string

	plan *Plan
}

// Rehearse loads what cfg names and builds the target. Close the Rehearsal after use.
func Rehearse(ctx context.Context, cfg Config) (*Rehearsal, error) {
	cfg.setDefaults()
	if err := cfg.check(); err != nil {
		return nil, err
	}
	p := &Plan{cfg: cfg}
	if err := p.loadSuite(ctx); err != nil {
		return nil, err
	}
	p.underTest = slices.Concat(p.named...)
	for _, step := range []func(context.Context) error{p.grantEnv, p.openSandbox, p.buildTarget, p.setStage} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, p.Close())
		}
	}
	return &Rehearsal{p.suite, p.underTest, p.sandbox, p.target, p.Warnings, p}, nil
}

// SkillsDir is where the scenes of a Rehearsal have their skills.
const SkillsDir = ".agents/skills"

// Scene sets a task up as an agent with the guidance would find it. Close the
// Scene after use.
func (r *Rehearsal) Scene(ctx context.Context, task suites.Task) (*Scene, error) {
	s := &Scene{}
	layout := workspace.Layout{Guidance: r.Guidance, SkillsDir: SkillsDir, RulesFile: "AGENTS.md"}
	if err := s.set(ctx, r.plan, task, layout); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close removes the rehearsal's temporary files.
func (r *Rehearsal) Close() error { return r.plan.Close() }
