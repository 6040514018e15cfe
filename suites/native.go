package suites

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/yamlfile"
)

// loadNative reads our own format.
func loadNative(file string, doc yamlfile.Value) (*Suite, error) {
	if !doc.IsMap() || doc.Get("prompt").Exists() && !doc.Get("tasks").Exists() {
		return nil, doc.Place().Errorf("this is not a suite, which has a list of tasks; to see one, run: bench init SKILL")
	}
	var written suiteFile
	if err := doc.DecodeStrict(&written); err != nil {
		return nil, err
	}
	l, err := newLoader(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	if err := l.readHeader(written); err != nil {
		return nil, err
	}
	defaults, err := l.apply(l.tree.Dir, Task{Case: l.tree.Dir}, written.settings, doc.Place())
	if err != nil {
		return nil, err
	}
	for _, entry := range written.Tasks {
		if entry.file != "" {
			err = l.addTaskFiles(defaults, entry)
		} else {
			err = l.addTask(defaults, entry, l.tree.Dir)
		}
		if err != nil {
			return nil, err
		}
	}
	return l.finish(file)
}

func (l *loader) readHeader(written suiteFile) error {
	l.Name, l.Description, l.Models, l.Judge = written.Name, written.Description, written.Models, written.Judge
	for _, source := range written.Skill {
		l.Skills = append(l.Skills, skill.Resolve(l.tree.Dir, source))
	}
	if dir := skillAround(l.tree.Dir); len(l.Skills) == 0 && dir != "" {
		l.Skills = []string{dir}
	}
	if written.JudgeSkill != "" {
		l.JudgeSkill = skill.Resolve(l.tree.Dir, written.JudgeSkill)
	}
	if written.Target == nil {
		return nil
	}
	l.Target = &written.Target.Target
	switch repo := l.Target.Repo; {
	case repo == "":
		return written.Target.At.Errorf("the target needs a repo: a git URL or a path")
	case !skill.IsURL(repo) && !filepath.IsAbs(repo):
		l.Target.Repo = filepath.Join(l.tree.Dir, filetree.Slash(repo))
	}
	return nil
}

// skillAround returns the skill that dir is, or whose evals it is; or "".
func skillAround(dir string) string {
	if filepath.Base(dir) == "evals" {
		dir = filepath.Dir(dir)
	}
	if file := skill.FileIn(dir); file != "" {
		return filepath.Dir(file)
	}
	return ""
}

func (l *loader) addTaskFiles(defaults Task, entry taskEntry) error {
	names := []string{entry.file}
	if strings.ContainsAny(entry.file, "*?") {
		names, _ = fs.Glob(os.DirFS(l.tree.Dir), strings.TrimPrefix(filetree.Slash(entry.file), "./"))
	}
	if len(names) == 0 || filepath.Ext(entry.file) == "" || strings.HasSuffix(entry.file, ".") {
		return entry.At.Errorf("%q names no file; a task is keys such as prompt, or the path of a file that has them", entry.file)
	}
	for _, name := range names {
		file, doc, err := l.readSource(l.tree.Dir, name)
		if err != nil {
			return entry.At.Errorf("%w", err)
		}
		var task taskEntry
		if !doc.IsMap() {
			return entry.At.Errorf("%s must hold one task, with keys such as prompt", name)
		}
		if err := doc.DecodeStrict(&task); err != nil {
			return err
		}
		task.Name = cmp.Or(task.Name, stem(file))
		if err := l.addTask(defaults, task, filepath.Dir(file)); err != nil {
			return err
		}
	}
	return nil
}

// addTask adds a task whose paths are relative to the host folder base.
func (l *loader) addTask(defaults Task, entry taskEntry, base string) error {
	if l.names.Has(filetree.SafeName(entry.Name)) {
		return entry.At.Errorf("another task is already named %q", entry.Name)
	}
	task, err := l.apply(base, defaults, entry.settings, entry.At)
	if err != nil {
		return err
	}
	task.Name, task.Prompt, task.Solution = entry.Name, entry.Prompt, entry.Solution
	return l.add(task, entry.At)
}
