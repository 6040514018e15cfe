package suites

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/yamlfile"
)

// harnessFiles, beside an evals.json, make the environment of its cases or grade them.
var harnessFiles = []string{"environment", "Dockerfile", "config.yml", "config.yaml", "machine.yml", "hooks.py", "grader.py", "grader.sh"}

func (e *evals) warnOfHarness() {
	if e.dir == e.tree.Dir {
		return // files of these names are then the skill's own
	}
	found := slices.DeleteFunc(slices.Clone(harnessFiles), func(name string) bool { return !disk.Exists(filepath.Join(e.dir, name)) })
	if len(found) > 0 {
		e.warn("%s has files for another tool, which bench does not use: %s", e.dir, strings.Join(found, ", "))
	}
}

// otherSuites returns the suites in the loader's folder, apart from the file that was chosen.
func (l *loader) otherSuites(chosen string) []string {
	names := slices.Clone(fileNames)
	for _, pattern := range []string{"*.json", "*.yaml", "*.yml"} {
		more, _ := fs.Glob(os.DirFS(l.tree.Dir), "evals/"+pattern) // the patterns are valid
		names = append(names, more...)
	}
	slices.Sort(names)
	others := slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		file, err := l.tree.Resolve(l.tree.Dir, name)
		return err != nil || name == chosen || !slices.Contains(fileNames, name) && !holdsTasks(file)
	})
	for _, layout := range []string{newerCases, olderCases} {
		if len(l.caseFolders(layout)) > 0 {
			others = append(others, layout)
		}
	}
	return others
}

// holdsTasks reports whether a file lists tasks, which a trigger set does not.
func holdsTasks(file string) bool {
	text, err := readRegular(file)
	if err != nil {
		return false
	}
	doc, err := yamlfile.Parse(file, text)
	cases := slices.Concat(evalCases(doc), doc.Get("tasks").Items())
	return err == nil && !isTriggerSet(cases) && slices.ContainsFunc(cases, func(c yamlfile.Value) bool { return c.Get(promptKeys...).IsText() })
}
