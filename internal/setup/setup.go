// Package setup does all of an experiment that needs no agent: it loads the
// tasks, builds their environments, makes the conditions, and opens a task's
// environment for one condition.
//
// Each step returns a value that the next one takes, the quick steps first:
//
//	inputs, err := setup.Load(ctx, options)
//	sandbox, err := inputs.OpenSandbox(ctx)
//	s, err := inputs.Build(ctx, sandbox)
//	instance, err := s.Open(ctx, task, condition, layout)
//
// The engine checks its agents between the second and the third, so that a
// missing login is reported before a long build.
package setup

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
)

// A Setup has every task's environment built and every condition made. It is
// safe for concurrent use.
type Setup struct {
	*Inputs
	// Sandbox and Target are those of the suite's own environment. Target is nil
	// if there is none.
	Sandbox *sandbox.Sandbox
	Target  *workspace.Target

	Conditions []conditions.Condition // the baseline is first
	// UnderTest is the guidance that is removed from every target and from the
	// tasks' files, so that a workspace has only what its condition installs.
	UnderTest []*skill.Skill
	// Notes tell the reader what was done to keep the conditions fair.
	Notes []string
	// Warnings are those of the Inputs, followed by those about the conditions.
	Warnings []string

	built   map[environment]builtEnvironment
	closers []io.Closer
}

// Build builds each environment and makes the conditions. sb is the sandbox of the
// suite's own environment, and the caller closes it after closing the Setup.
func (in *Inputs) Build(ctx context.Context, sb *sandbox.Sandbox) (*Setup, error) {
	target, err := in.buildTarget(ctx, sb, in.suiteEnvironment())
	if err != nil {
		return nil, err
	}
	arms, err := in.makeArms(ctx, sb, target)
	if err != nil {
		return nil, err
	}
	return in.newSetup(ctx, sb, target, arms)
}

// WithoutAgent sets up for work that compares nothing, such as verifying a suite.
// Its one condition has all the guidance that is named, which may be none.
func WithoutAgent(ctx context.Context, o Options) (*Setup, error) {
	in, err := Load(ctx, o)
	if err != nil {
		return nil, err
	}
	sb, err := in.OpenSandbox(ctx)
	if err != nil {
		return nil, err
	}
	target, err := in.buildTarget(ctx, sb, in.suiteEnvironment())
	if err != nil {
		return nil, errors.Join(err, sb.Close())
	}
	named := in.Named()
	s, err := in.newSetup(ctx, sb, target, arms{conditions: []conditions.Condition{conditions.Of(record.Guided, named...)}, underTest: named})
	if err != nil {
		return nil, errors.Join(err, sb.Close())
	}
	s.closers = slices.Insert(s.closers, 0, io.Closer(sb))
	return s, nil
}

func (in *Inputs) newSetup(ctx context.Context, sb *sandbox.Sandbox, target *workspace.Target, a arms) (*Setup, error) {
	completeGeneralTask(in.Suite, target)
	s := &Setup{
		Inputs: in, Sandbox: sb, Target: target, Conditions: a.conditions, UnderTest: a.underTest,
		Warnings: slices.Concat(in.Warnings, a.warnings), built: map[environment]builtEnvironment{},
	}
	for _, env := range in.distinctEnvironments() {
		built, err := s.buildEnvironment(ctx, env)
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
		s.built[env] = built
		s.Notes = append(s.Notes, built.template.Notes...)
	}
	s.Notes = append(s.Notes, guidanceNotes(a.underTest)...)
	return s, nil
}

// buildEnvironment reuses the suite's sandbox and target where env has the same.
func (s *Setup) buildEnvironment(ctx context.Context, env environment) (b builtEnvironment, err error) {
	b = builtEnvironment{sandbox: s.Sandbox, target: s.Target}
	if env.Image != s.options.Image {
		if b.sandbox, err = s.openSandbox(ctx, env.Image); err != nil {
			return b, err
		}
		s.closers = append(s.closers, b.sandbox)
	}
	if env != s.suiteEnvironment() {
		if b.target, err = s.buildTarget(ctx, b.sandbox, env); err != nil {
			return b, err
		}
	}
	if b.template, err = workspace.NewTemplate(b.sandbox, b.target, s.tasksIn(env), s.UnderTest, s.hiddenPaths()...); err != nil {
		return b, err
	}
	s.closers = append(s.closers, b.template)
	return b, nil
}

// Close removes the temporary files. Close every Instance first.
func (s *Setup) Close() error {
	var errs []error
	for _, c := range slices.Backward(s.closers) {
		errs = append(errs, c.Close())
	}
	return errors.Join(errs...)
}
