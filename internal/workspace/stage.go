package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/bench/bench/internal/answers"
	"github.com/bench/bench/internal/cache"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/suites"
)

// A Stage holds what the workspaces of one experiment are made from. It is safe
// for concurrent use.
//
// A workspace is two layers: the target, and over it the task's files and the
// guidance, with the one commit that holds them all. Each is made once, however many runs
// share it, and the first is kept in the cache.
type Stage struct {
	// Notes say what was removed or left out.
	Notes []string

	sandbox   *sandbox.Sandbox
	underTest []*skill.Skill
	base      layer            // the target; empty if there is none
	provided  sandbox.Contents // the target's programs
	inputs    map[string]layer // by task name

	mu   sync.Mutex
	tops map[string]*topLayer

	skillCopies sync.Map // by skill, the function that returns its folder
}

// A layer is a host folder that is part of a workspace.
type layer struct {
	dir   string
	files int
	// skills has the names of those that were cut from a task's files, by their folders.
	skills map[string]string
}

// NewStage prepares the target, which may be nil, and the tasks' files. private
// lists host paths to remove if they lie within the target, such as the suite's file.
func NewStage(sb *sandbox.Sandbox, t *Target, tasks []suites.Task, underTest []*skill.Skill, private ...string) (*Stage, error) {
	s := &Stage{sandbox: sb, underTest: underTest, inputs: map[string]layer{}, tops: map[string]*topLayer{}}
	if t != nil {
		if err := s.setTarget(t, append(taskAnswers(tasks), private...)); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	if err := s.setInputs(tasks); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// taskAnswers returns the host paths that hold the tasks' graders and solutions.
func taskAnswers(tasks []suites.Task) []string {
	var paths []string
	for _, task := range tasks {
		commands := []string{task.Solution}
		for _, check := range task.Checks {
			commands = append(commands, check.Run)
		}
		paths = append(paths, answers.OfTask(task.Case, commands)...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (s *Stage) setTarget(t *Target, private []string) error {
	known := t.knownCut(s.underTest, private)
	c, err := findCut(t.source, s.underTest, known)
	if err != nil {
		return err
	}
	s.Notes = append(t.notes(known), c.notes("the target")...)
	s.base.files = c.files
	if s.base.dir, err = cutCopy(basesCache, t.source, c, gitrepo.InitFrom); err != nil || len(t.programs) == 0 {
		return err
	}
	built := t.built
	if built != t.source {
		if c, err = findCut(built, s.underTest, known); err != nil {
			return err
		}
	}
	if len(c.paths()) > 0 {
		if built, err = cutCopy("cuts", built, c, func(string) error { return nil }); err != nil {
			return err
		}
	}
	s.provided, err = t.provide(s.sandbox, built)
	return err
}

// identity tells a cached folder from an earlier one at the same path, as there
// can be after part of the cache was deleted.
func identity(dir string) string {
	if info, err := os.Stat(dir); err == nil {
		return fmt.Sprintln(dir, info.ModTime().UnixNano())
	}
	return dir
}

// cutCopy returns a cached copy of the cached folder from, with c applied.
func cutCopy(name, from string, c *cut, finish func(dir string) error) (string, error) {
	key, err := json.Marshal(c)
	if err != nil {
		return "", err
	}
	return cache.Once(context.Background(), name, identity(from)+string(key), false, func(dir string) error {
		if err := disk.Copy(dir, from, disk.CopyOptions{Link: true}); err != nil {
			return err
		}
		if err := c.apply(dir); err != nil {
			return err
		}
		return finish(dir)
	})
}

// Close removes the stage's own layers. Close its workspaces first.
func (s *Stage) Close() error {
	var errs []error
	for _, in := range s.inputs {
		errs = append(errs, disk.Remove(in.dir))
	}
	for _, top := range s.tops {
		dir, _ := top.dir()
		errs = append(errs, disk.Remove(dir))
	}
	return errors.Join(errs...)
}
