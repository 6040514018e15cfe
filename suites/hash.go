package suites

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/record"
)

// finish names and hashes the suite that was read from the host path source.
func (l *loader) finish(source string) (*Suite, error) {
	if len(l.Tasks) == 0 {
		return nil, fmt.Errorf("%s has no tasks", source)
	}
	l.warnOfUnread()
	l.Name = filetree.SafeName(l.Name, stem(source), "suite")
	digest := filetree.NewDigest()
	if !isDir(source) {
		l.sources[source] = true
	}
	for _, file := range slices.Sorted(maps.Keys(l.sources)) {
		text, err := textfile.Read(file)
		if err != nil {
			return nil, err
		}
		name, _ := l.tree.Name(file)
		digest.AddText(name, text)
	}
	if err := l.hashInputs(digest); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	l.Origin = record.Origin{Source: source, Local: true, Hash: digest.Sum()}
	return &l.Suite, nil
}

// hashInputs adds every file that the tasks use, but for the skill's and the
// target's. It does not hash all of a task's Case folder, which may be a whole project.
func (l *loader) hashInputs(digest filetree.Digest) error {
	inputs, visible := l.inputs()
	for _, host := range slices.Sorted(maps.Keys(inputs)) {
		name, _ := l.tree.Name(host)
		files, err := l.tree.List(host, func(name string) bool { return !visible[host] && l.isResultsOrTarget(name) })
		if err != nil {
			return err
		}
		if visible[host] {
			if err := l.checkVisible(name, files); err != nil {
				return err
			}
		}
		digest.AddText(name, "")
		if err := digest.AddFiles(l.tree, slices.DeleteFunc(files, l.inSkill)); err != nil {
			return err
		}
	}
	return nil
}

// checkVisible refuses an input that would give the agent the answers, or a link
// that leads nowhere once the input is copied.
func (l *loader) checkVisible(input string, files []filetree.File) error {
	for _, f := range files {
		if l.sources[filepath.Join(l.tree.Dir, f.Real)] {
			return fmt.Errorf("the input %s would show the agent %s, which holds the checks; keep inputs in a folder of their own", input, f.Real)
		}
		if input != "." && !strings.HasPrefix(f.Real+"/", input+"/") {
			return fmt.Errorf("%s is reached by a link that leads outside the input %s; put a copy in its place", path.Join(input, f.Name), input)
		}
	}
	return nil
}

// inputs returns the host paths that the tasks use, and those that the agent sees.
func (l *loader) inputs() (all, visible map[string]bool) {
	visible, all = map[string]bool{}, map[string]bool{}
	named := map[string][]string{} // by Case
	for _, task := range l.Tasks {
		visible[task.Bin] = true
		for _, f := range task.Files {
			visible[f.From] = true
		}
		if task.Case != "" {
			named[task.Case] = append(named[task.Case], task.casePaths()...)
		}
	}
	for dir, names := range named {
		for _, host := range l.usedFiles(dir, names) {
			all[host] = true
		}
	}
	if host, err := l.tree.Resolve(l.tree.Dir, l.JudgeSkill); err == nil && host != l.tree.Dir {
		all[host] = true
	}
	delete(visible, "")
	maps.Copy(all, visible)
	return all, visible
}

// isResultsOrTarget reports whether a slash path in the suite's folder is results or the target.
func (l *loader) isResultsOrTarget(name string) bool {
	host := filepath.Join(l.tree.Dir, name)
	return name == "results" || name == ".results" || disk.IsResults(host) || l.Target != nil && l.Target.Repo == host
}

// inSkill reports whether the skill's own hash covers f. It does not cover the
// skill's evals, nor a suite that is kept within the skill.
func (l *loader) inSkill(f filetree.File) bool {
	host := filepath.Join(l.tree.Dir, f.Real)
	return slices.ContainsFunc(l.Skills, func(dir string) bool {
		_, below := l.tree.Name(dir)
		name, within := filetree.Tree{Dir: dir}.Name(host)
		return below && within && dir != l.tree.Dir && !strings.HasPrefix(name, "evals/")
	})
}
