package suites

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/promptset"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/yamlfile"
)

// A format is a kind of suite file.
type format struct {
	is   func(doc yamlfile.Value) bool
	load func(file string, doc yamlfile.Value) (*Suite, error)
}

// formats are tried in order. bench's own is last and accepts any file, because its
// loader gives the most useful errors for a file that is in no known format.
func formats() []format {
	return []format{
		{isSkillpack, loadSkillpack},
		{isOptimizerSuite, loadOptimizerSuite},
		{isOptimizerCase, loadOptimizerCase},
		{isBundleFile, loadBundleFile},
		{isEvals, loadEvals},
		{func(yamlfile.Value) bool { return true }, loadNative},
	}
}

// Load reads a built-in suite by its name, or the suite at a path in any
// format. A folder stands for the suite in it.
func Load(source string) (*Suite, error) {
	if slices.Contains(Builtin(), source) {
		return loadBuiltin(source)
	}
	info, err := os.Stat(source)
	switch {
	case os.IsNotExist(err):
		return nil, fmt.Errorf("suite %s: %w; name a file, a folder or one of %s", source, os.ErrNotExist, strings.Join(Builtin(), ", "))
	case err != nil:
		return nil, err
	case !info.IsDir():
		return loadFile(source)
	}
	suite, err := loadFolder(source)
	if suite == nil && err == nil {
		err = fmt.Errorf("%s holds no suite.yaml, evals/evals.json or Skillmaker cases; name the suite's file, or write one with: bench init SKILL", source)
	}
	return suite, err
}

// OfSkill returns the suite that is kept in a skill's folder, such as its
// evals/evals.json. It returns nil if there is none, or c has no folder.
func OfSkill(c conditions.Component) (*Suite, error) {
	s, loaded := c.(*skill.Skill)
	if !loaded || s.Dir == "" {
		return nil, nil
	}
	suite, err := loadFolder(s.Root())
	if suite == nil || s.Origin.Local {
		return suite, err
	}
	suite.Origin.Source, suite.Origin.Local = s.Origin.Source, false
	for _, source := range append([]string{orZero(suite.Target).Repo, suite.JudgeSkill}, suite.Skills...) {
		if !s.SuiteMayName(source) {
			return nil, fmt.Errorf("the suite of %s names %s, which is not in its repository; if you trust it, clone it and name the clone", s.Origin.Source, source)
		}
	}
	return suite, nil
}

// Hash returns what Origin.Hash is now for the local suite or trigger set at path.
func Hash(path string) (string, error) {
	path, err := filepath.Abs(path) // never a built-in name
	if err != nil {
		return "", err
	}
	suite, err := Load(path)
	if err == nil {
		return suite.Origin.Hash, nil
	}
	if prompts, notPrompts := promptset.Read(path); notPrompts == nil {
		return promptset.Hash(prompts), nil
	}
	return "", err
}

// fileNames are those under which a folder's suite is looked for, in order.
var fileNames = []string{
	"suite.yaml", "suite.yml", "suite.json", "evals/suite.yaml", "evals/suite.yml", "evals/suite.json",
	"evals/evals.json", "evals.json", "case.yml", "case.yaml",
}

func loadFolder(dir string) (*Suite, error) {
	l, err := newLoader(dir)
	if err != nil {
		return nil, err
	}
	for _, name := range fileNames {
		if !disk.Listed(filepath.Join(dir, name)) {
			continue
		}
		if _, err := l.tree.Resolve(l.tree.Dir, name); err != nil {
			return nil, err
		}
		suite, err := loadFile(filepath.Join(dir, name))
		if others := l.otherSuites(name); err == nil && len(others) > 0 {
			suite.Warnings = append(suite.Warnings, fmt.Sprintf("only the tasks of %s run, and not those of %s; name another file with --suite",
				filepath.Join(dir, name), strings.Join(others, ", ")))
		}
		return suite, err
	}
	return l.loadBundle()
}

func loadFile(file string) (*Suite, error) {
	text, err := readRegular(file)
	if err != nil {
		return nil, err
	}
	doc, err := yamlfile.Parse(file, text)
	if err != nil {
		return nil, err
	}
	if doc.IsNull() {
		return nil, fmt.Errorf("%s is empty; a suite needs tasks", file)
	}
	if file, err = filepath.Abs(file); err != nil {
		return nil, err
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	all := formats()
	return all[slices.IndexFunc(all, func(f format) bool { return f.is(doc) })].load(filepath.Join(dir, filepath.Base(file)), doc)
}

// stem is a file's name without its extension, or that of the nearest folder if
// the name says only what kind of file it is.
func stem(file string) string {
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	if dir := filepath.Dir(file); slices.Contains([]string{"suite", "case", "task", "evals"}, name) {
		if filepath.Base(dir) == "evals" {
			dir = filepath.Dir(dir)
		}
		return filepath.Base(dir)
	}
	return strings.TrimSuffix(name, ".evals")
}
