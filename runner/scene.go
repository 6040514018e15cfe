package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/services"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// A Scene is a task as the agent finds it: set up, with its services running.
type Scene struct {
	Workspace *workspace.Workspace
	Env       []string // of everything that runs there

	services *services.Services
	skill    sandbox.Mount // for graders
}

// set keeps what it has made even if it fails, so that the run can be recorded.
func (s *Scene) set(ctx context.Context, p *Plan, task suites.Task, layout workspace.Layout) (err error) {
	s.Env = p.taskEnv(task)
	// The named guidance comes first, as that of a baseline or a placebo is under test too.
	guidance := append(slices.Concat(p.named...), p.underTest...)
	if i := slices.IndexFunc(guidance, func(g *skill.Skill) bool { return g.Kind == record.Skill }); i >= 0 {
		if s.skill, err = p.stage.SkillCopy(guidance[i]); err != nil {
			return err
		}
	}
	if s.services, err = services.Start(ctx, p.sandbox, task, s.Env); err != nil {
		return err
	}
	s.Env = append(s.Env, s.services.Env...)
	layout.Mounts, layout.Path = s.services.Mounts, s.services.Path
	if s.Workspace, err = p.stage.Workspace(ctx, task, layout); err != nil {
		return err
	}
	if err := check.Setup(ctx, s.Workspace, task, s.Env); err != nil {
		return fmt.Errorf("setup: %w", err)
	}
	if err := s.Workspace.CommitSetup(task); err != nil {
		return fmt.Errorf("cannot commit what setup changed: %w", err)
	}
	if err := s.services.Connect(ctx, s.Workspace.Box); err != nil {
		return err
	}
	return s.Workspace.Mark()
}

// Work returns the scene for grading.
func (s *Scene) Work(task suites.Task) check.Work {
	return check.Work{Workspace: s.Workspace, Task: task, Env: s.Env, Skill: s.skill}
}

// Close ends the services and removes the workspace. It may be called again.
func (s *Scene) Close() (err error) {
	if s.services != nil {
		err = s.services.Close()
	}
	if s.Workspace != nil {
		err = errors.Join(err, s.Workspace.Close())
	}
	*s = Scene{}
	return err
}
