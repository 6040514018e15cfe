package workspace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// setInputs copies each task's files, once for all the tasks that have the same.
// An edit to the suite's folder then cannot change a task between two runs.
func (s *Template) setInputs(tasks []suites.Task) error {
	made := map[string]layer{}
	for _, task := range tasks {
		if len(task.Files) == 0 {
			continue
		}
		key, err := json.Marshal(task.Files)
		if err != nil {
			return err
		}
		in, ok := made[string(key)]
		if !ok {
			in, err = s.copyInputs(task.Files)
		}
		made[string(key)], s.inputs[task.Name] = in, in
		if err != nil {
			return fmt.Errorf("the files of task %s: %w", task.Name, err)
		}
	}
	return nil
}

func (s *Template) copyInputs(files []suites.File) (in layer, err error) {
	if in.dir, err = s.sandbox.TempDir(); err != nil {
		return in, err
	}
	for _, f := range files {
		if err := s.copyInput(in.dir, f); err != nil {
			return in, err
		}
	}
	removed, err := findRemoval(in.dir, s.underTest, removal{})
	if err != nil {
		return in, err
	}
	in.files, in.skills = removed.files, removed.skills
	for _, note := range removed.notes("a task's files") {
		if !slices.Contains(s.Notes, note) {
			s.Notes = append(s.Notes, note)
		}
	}
	if err := removed.apply(in.dir); err != nil {
		return in, err
	}
	return in, s.dropHistories(in.dir, removed)
}

// dropHistories replaces the history of each git repository among a task's files
// from which something was removed, since old commits would still hold it. Other
// repositories keep their history, which the task may be about.
func (s *Template) dropHistories(root string, removed *removal) error {
	if s.base.dir != "" { // the target's .git is the workspace's, and must not be overlaid
		if err := disk.Remove(filepath.Join(root, ".git")); err != nil {
			return err
		}
	}
	done := map[string]bool{}
	for _, name := range removed.paths() {
		for dir := name; dir != "."; {
			dir = path.Dir(dir)
			history, ok := layers.Stack{root}.Lstat(path.Join(dir, ".git"))
			if !ok || done[dir] {
				continue
			}
			done[dir] = true
			if err := errors.Join(disk.Remove(history.Host), gitrepo.InitFrom(filepath.Join(root, dir))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Template) copyInput(root string, f suites.File) error {
	files := s.under(root)
	if f.Text != nil {
		to, err := clearFile(files, f.To)
		if err != nil {
			return err
		}
		return os.WriteFile(to, []byte(*f.Text), textMode(*f.Text))
	}
	info, err := os.Stat(f.From)
	if err != nil {
		return err
	}
	if info.IsDir() {
		to, err := makeFolder(files, f.To)
		if err != nil {
			return err
		}
		return disk.Copy(to, f.From, disk.CopyOptions{Skip: isGitLink})
	}
	if path.Clean(f.To) == "." {
		f.To = filepath.Base(f.From)
	}
	to, err := clearFile(files, f.To)
	if err != nil {
		return err
	}
	return disk.CopyEntry(to, f.From, info.Mode().Type())
}

// isGitLink recognises the .git file of a submodule or worktree, which would lead nowhere.
func isGitLink(_ string, e fs.DirEntry) bool { return e.Name() == ".git" && !e.IsDir() }

func textMode(text string) fs.FileMode {
	if strings.HasPrefix(text, "#!") {
		return 0o755
	}
	return 0o644
}

// under returns the workspace that has the layer top over the target.
func (s *Template) under(top string) layers.Stack {
	if s.base.dir == "" {
		return layers.Stack{top}
	}
	return layers.Stack{s.base.dir, top}
}

// makeFolder makes a folder in the top layer, and returns its host path. It
// follows the links that stay in the workspace, as .claude/skills often is one,
// and replaces a link that does not.
func makeFolder(files layers.Stack, name string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s %w", name, layers.ErrOutside)
	}
	host := files[len(files)-1]
	done := "."
	for part := range strings.SplitSeq(path.Clean(name), "/") {
		done = path.Join(done, part)
		if resolved, err := files.Resolve(done, record.Workspace); err == nil {
			done = resolved
		}
		host = files[len(files)-1]
		for part := range strings.SplitSeq(done, "/") {
			host = filepath.Join(host, part)
			if err := disk.Mkdir(host); err != nil {
				return "", err
			}
		}
	}
	return host, nil
}

// clearFile returns a host path in the top layer at which a new file can be made.
func clearFile(files layers.Stack, name string) (string, error) {
	name = path.Clean(name)
	if name == "." || !filepath.IsLocal(name) {
		return "", fmt.Errorf("%q is no name for a file in the workspace", name)
	}
	dir, err := makeFolder(files, path.Dir(name))
	if err != nil {
		return "", err
	}
	host := filepath.Join(dir, path.Base(name))
	return host, disk.Remove(host)
}
