package setup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/check/grader"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/services"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/suites"
)

// An Instance is a task's environment as one run finds it: a workspace of its own
// with the guidance installed, the setup commands done and the services running.
type Instance struct {
	Workspace *workspace.Workspace
	Services  *services.Services
	Env       []string // the variables of everything that runs there
	Commit    string   // of the target; empty if there is none

	task      suites.Task
	skillCopy sandbox.Mount // what graders see as $SKILL
}

// Open makes a new instance of a task's environment for one condition. The layout
// need only say where the agent looks for guidance; Open fills in the rest.
//
// The Instance is never nil, and must be closed. After an error it holds as much
// as was made, so that the failed run can be recorded; its Workspace may be nil.
func (s *Setup) Open(ctx context.Context, task suites.Task, c conditions.Condition, layout workspace.Layout) (_ *Instance, err error) {
	env := s.built[s.environments[task.Name]]
	in := &Instance{task: task, Env: s.variables(task)}
	if env.target != nil {
		in.Commit = env.target.Commit
	}
	if layout.Guidance, err = skill.FromComponents(c.Components); err != nil {
		return in, err
	}
	layout.InPrompt = s.options.inPrompt()
	if tested := s.TestedSkill(); tested != nil {
		if in.skillCopy, err = env.template.SkillCopy(tested); err != nil {
			return in, err
		}
	}
	if in.Services, err = services.Start(ctx, env.sandbox, task, in.Env); err != nil {
		return in, err
	}
	in.Env = append(in.Env, in.Services.Env...)
	layout.Mounts, layout.Path = in.Services.Mounts, in.Services.Path
	if in.Workspace, err = env.template.Workspace(ctx, task, layout); err != nil {
		return in, err
	}
	return in, in.runSetup(ctx)
}

func (in *Instance) runSetup(ctx context.Context) error {
	if err := grader.Setup(ctx, in.Workspace, in.task, in.Env); err != nil {
		return fmt.Errorf("setup: %w", err)
	}
	if err := in.Workspace.CommitSetup(in.task); err != nil {
		return fmt.Errorf("cannot commit what setup changed: %w", err)
	}
	if err := in.Services.Connect(ctx, in.Workspace.Box); err != nil {
		return err
	}
	return in.Workspace.MarkStart()
}

// TestedSkill returns the skill that $SKILL stands for, or nil. UnderTest may start
// with an old version or a placebo, so a skill that was named comes first.
func (s *Setup) TestedSkill() *skill.Skill {
	for _, g := range append(s.Named(), s.UnderTest...) {
		if g.Properties().OwnFolder {
			return g
		}
	}
	return nil
}

// variables returns those of everything that runs for a task. The user's come
// last, so that they override the task's.
func (s *Setup) variables(task suites.Task) []string {
	var env []string
	for _, name := range slices.Sorted(maps.Keys(task.Env)) {
		env = append(env, name+"="+task.Env[name])
	}
	return append(env, s.Granted...)
}

// Work returns the instance as graders take it.
func (in *Instance) Work() grader.Work {
	return grader.Work{Workspace: in.Workspace, Task: in.task, Env: in.Env, Skill: in.skillCopy}
}

// Close ends the services and removes the workspace. It may be called again, and on nil.
func (in *Instance) Close() (err error) {
	if in == nil {
		return nil
	}
	if in.Services != nil {
		err = in.Services.Close()
	}
	if in.Workspace != nil {
		err = errors.Join(err, in.Workspace.Close())
	}
	*in = Instance{}
	return err
}
