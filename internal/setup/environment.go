package setup

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/suites"
)

// An environment is what a task runs in, whatever the condition. Tasks whose
// environments are equal share one checkout and one build.
type environment struct {
	Target suites.Target // the repository, revision and build; zero if the task needs none
	Image  string        // the container's image; empty outside a container
}

func (e environment) hasTarget() bool { return e.Target != suites.Target{} }

// A builtEnvironment is an environment that is ready to make workspaces.
type builtEnvironment struct {
	sandbox  *sandbox.Sandbox
	target   *workspace.Target // nil if there is none
	template *workspace.Template
}

// suiteEnvironment returns the environment of the tasks that have none of their
// own. Guidance that is taken from the target, or generated, comes from this one.
func (in *Inputs) suiteEnvironment() environment {
	env := environment{Image: in.options.Image}
	if in.Suite.Target != nil {
		env.Target = *in.Suite.Target
	}
	return env
}

// distinctEnvironments returns each environment once, the suite's first.
func (in *Inputs) distinctEnvironments() []environment {
	all := []environment{in.suiteEnvironment()}
	for _, task := range in.Suite.Tasks {
		if env := in.environments[task.Name]; !slices.Contains(all, env) {
			all = append(all, env)
		}
	}
	return all
}

func (in *Inputs) tasksIn(env environment) []suites.Task {
	return slices.DeleteFunc(slices.Clone(in.Suite.Tasks), func(task suites.Task) bool { return in.environments[task.Name] != env })
}

// buildTarget checks out and builds an environment's target. It returns nil if there is none.
func (in *Inputs) buildTarget(ctx context.Context, sb *sandbox.Sandbox, env environment) (*workspace.Target, error) {
	if !env.hasTarget() {
		return nil, nil
	}
	o := in.options
	options := workspace.BuildOptions{Fresh: o.Fresh, NoBuild: o.NoBuild, Env: in.Granted, Progress: o.Log}
	if env == in.suiteEnvironment() {
		options.Earlier, _ = o.resumedCommits()
	}
	return workspace.Build(ctx, sb, env.Target, options)
}

// BuildTool builds the target as an experiment would, and returns its program's
// name and help. It needs no tasks, and returns nil if o names no target.
func BuildTool(ctx context.Context, o Options) (_ *skill.Tool, err error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	suite, err := o.namedSuite()
	if err != nil {
		return nil, err
	}
	named, err := o.target(suite)
	if named == nil {
		return nil, err
	}
	granted, err := grant(o.Env)
	if err != nil {
		return nil, err
	}
	in := &Inputs{Suite: &suites.Suite{Target: named}, options: o, Granted: granted}
	sb, err := in.OpenSandbox(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, sb.Close()) }()
	target, err := in.buildTarget(ctx, sb, in.suiteEnvironment())
	if err != nil {
		return nil, err
	}
	help, err := target.Help(ctx, sb)
	return &skill.Tool{Name: filepath.Base(target.Bin), Help: help}, err
}
