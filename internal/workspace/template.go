package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/bench/bench/internal/answers"
	"github.com/bench/bench/internal/cache"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/suites"
)

// A Template holds what the workspaces of one environment are made from. It is safe
// for concurrent use.
//
// A workspace has two layers. The base is the target, and is kept in the cache. The
// top has the task's files, the guidance, and one git commit of both layers. Each
// layer is made once, however many runs share it.
type Template struct {
	// Notes say what was removed or left out.
	Notes []string

	sandbox   *sandbox.Sandbox
	underTest []*skill.Skill
	base      layer            // the target; empty if there is none
	programs  sandbox.Contents // the target's programs
	inputs    map[string]layer // by task name

	mu   sync.Mutex
	tops map[string]*topLayer

	skillCopies sync.Map // by skill, the function that returns its folder
}

// A layer is a host folder that is part of a workspace.
type layer struct {
	dir   string
	files int
	// skills has the names of those that were removed from a task's files, by their folders.
	skills map[string]string
}

// NewTemplate prepares the target, which may be nil, and the tasks' files. private
// lists host paths to remove if they lie within the target, such as the suite's file.
func NewTemplate(sb *sandbox.Sandbox, t *Target, tasks []suites.Task, underTest []*skill.Skill, private ...string) (*Template, error) {
	s := &Template{sandbox: sb, underTest: underTest, inputs: map[string]layer{}, tops: map[string]*topLayer{}}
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

func (s *Template) setTarget(t *Target, private []string) error {
	known := t.knownRemoval(s.underTest, private)
	removed, err := findRemoval(t.source, s.underTest, known)
	if err != nil {
		return err
	}
	s.Notes = append(t.notes(known), removed.notes("the target")...)
	s.base.files = removed.files
	if s.base.dir, err = cachedCopyWithout(basesCache, t.source, removed, gitrepo.InitFrom); err != nil || len(t.programs) == 0 {
		return err
	}
	built := t.built
	if built != t.source {
		if removed, err = findRemoval(built, s.underTest, known); err != nil {
			return err
		}
	}
	if len(removed.paths()) > 0 {
		if built, err = cachedCopyWithout("cuts", built, removed, func(string) error { return nil }); err != nil {
			return err
		}
	}
	s.programs, err = t.mountPrograms(s.sandbox, built)
	return err
}

// cacheIdentity returns a key for a cached folder. It includes the folder's time,
// because one that was deleted from the cache is made again at the same path.
func cacheIdentity(dir string) string {
	if info, err := os.Stat(dir); err == nil {
		return fmt.Sprintln(dir, info.ModTime().UnixNano())
	}
	return dir
}

// cachedCopyWithout returns a cached copy of the cached folder from, with r applied.
func cachedCopyWithout(name, from string, r *removal, finish func(dir string) error) (string, error) {
	key, err := json.Marshal(r)
	if err != nil {
		return "", err
	}
	return cache.Once(context.Background(), name, cacheIdentity(from)+string(key), false, func(dir string) error {
		if err := disk.Copy(dir, from, disk.CopyOptions{Link: true}); err != nil {
			return err
		}
		if err := r.apply(dir); err != nil {
			return err
		}
		return finish(dir)
	})
}

// Has reports whether a task has a file whatever the condition. It looks for the
// slash path name, and for its last part alone, in the workspace and in the folder
// of the task's programs.
func (s *Template) Has(task suites.Task, name string) bool {
	for _, dir := range []string{s.base.dir, s.inputs[task.Name].dir, task.Bin} {
		for _, at := range []string{name, path.Base(name)} {
			if _, ok := (layers.Stack{dir}).Lstat(at); ok && dir != "" {
				return true
			}
		}
	}
	return false
}

// SkillCopy returns a mount with a skill's files as an agent gets them.
func (s *Template) SkillCopy(skill *skill.Skill) (sandbox.Mount, error) {
	install, _ := s.skillCopies.LoadOrStore(skill, sync.OnceValues(func() (string, error) {
		dir, err := s.sandbox.TempDir()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(dir, "skill") // unlike the temporary folder, this one is readable by a container's user
		return dir, skill.Install(dir)
	}))
	dir, err := install.(func() (string, error))()
	return sandbox.Mount{Host: dir, At: path.Join(sandbox.Root, "skill")}, err
}

// Close removes the template's own layers. Close its workspaces first.
func (s *Template) Close() error {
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
