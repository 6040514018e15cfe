package suites

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/yamlfile"
	"github.com/bench/bench/record"
)

// A Skillmaker bundle has a folder for each case. The older layout describes
// each in its case.json, and the newer all of them in the bundle's skill.json.
const (
	olderCases = "evals/fixtures"
	newerCases = "evals/cases"
)

func isBundleFile(doc yamlfile.Value) bool {
	return doc.Get("schemaVersion").Exists() && (doc.Get("evals").IsMap() || doc.Get("slug", "skill").Exists() && !doc.Get("evals").Exists())
}

func loadBundleFile(file string, _ yamlfile.Value) (*Suite, error) {
	l, err := newLoader(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	suite, err := l.loadBundle()
	if suite == nil && err == nil {
		err = errors.New(l.tree.Dir + " has no cases in " + newerCases + " or " + olderCases)
	}
	return suite, err
}

// loadBundle returns nil if the loader's folder is no bundle with cases.
func (l *loader) loadBundle() (*Suite, error) {
	layout, names := newerCases, l.caseFolders(newerCases)
	if len(names) == 0 {
		layout, names = olderCases, l.caseFolders(olderCases)
	}
	if len(names) == 0 {
		return nil, nil
	}
	if dir := skillAround(l.tree.Dir); dir != "" {
		l.Skills, l.Name = []string{dir}, skill.NameAt(dir)
	}
	described := map[string]yamlfile.Value{}
	_, doc, err := l.readSource(l.tree.Dir, "skill.json")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, item := range doc.Get("evals").Get("cases").Items() {
		name := item.Get("name").Text()
		described[name] = item
		if !slices.Contains(names, name) {
			l.warn("%s: case %q has no %s/%s/prompt.md, so it is left out", item.Place(), name, layout, name)
		}
	}
	for _, name := range names {
		if err := l.addBundleCase(layout+"/"+name, described[name]); err != nil {
			return nil, err
		}
	}
	return l.finish(l.tree.Dir)
}

// caseFolders lists the folders in layout that hold a case.
func (l *loader) caseFolders(layout string) []string {
	entries, _ := os.ReadDir(filepath.Join(l.tree.Dir, layout)) // most skills have no such folder
	var names []string
	for _, entry := range entries {
		dir := filepath.Join(l.tree.Dir, layout, entry.Name())
		if disk.Listed(filepath.Join(dir, "prompt.md")) {
			names = append(names, entry.Name())
		} else if disk.Listed(filepath.Join(dir, "case.json")) {
			l.warn("%s/%s has no prompt.md, so the case is left out", layout, entry.Name())
		}
	}
	return names
}

// addBundleCase adds the case in the given folder. about is the case's entry in
// skill.json; a case that has none there may be described by its own case.json.
func (l *loader) addBundleCase(folder string, about yamlfile.Value) error {
	dir, err := l.folder(l.tree.Dir, folder)
	if err != nil {
		return err
	}
	if !about.Exists() {
		if _, about, err = l.readSource(dir, "case.json"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	file, prompt, err := l.readText(dir, "prompt.md")
	if err != nil {
		return err
	}
	at := yamlfile.Place{File: file, Line: 1}
	task := Task{Task: record.Task{Name: filepath.Base(folder), Prompt: withoutComments(prompt)}}
	if strings.TrimSpace(task.Prompt) == "" {
		l.warn("%s/prompt.md has no prompt, so the case is left out", folder)
		return nil
	}
	about = l.track(about)
	sandbox := about.Get("sandbox", "setup")
	if err := sandbox.Get("env").Decode(&task.Env); err != nil {
		return err
	}
	switch from, err := l.folder(dir, cmp.Or(sandbox.Get("files").Text(), "files")); {
	case err == nil:
		task.Files = []File{{From: from, To: "."}}
	case !errors.Is(err, fs.ErrNotExist):
		return at.Errorf("%w", err)
	case sandbox.Get("files").IsText():
		task.Missing = []string{sandbox.Get("files").Text()}
		l.warn("case %s: %v", task.Name, err)
	}
	if task.Checks, err = l.bundleChecks(dir, about); err != nil {
		return err
	}
	return l.add(task, at)
}

func (l *loader) bundleChecks(dir string, about yamlfile.Value) ([]record.Check, error) {
	var checks []record.Check
	grading := about.Get("grading")
	for _, item := range slices.Concat(about.Get("checks").Items(), grading.Get("checks").Items(), about.Get("expectedBehavior").Items()) {
		check, err := l.assertion(item, false)
		if err != nil {
			return nil, err
		} else if asksSomething(check) {
			checks = append(checks, spelledOut(check))
		}
	}
	name := cmp.Or(about.Get("expected").Text(), grading.Get("answerKey").Text())
	switch _, key, err := l.readText(dir, cmp.Or(name, "expected.md")); {
	case err == nil && strings.TrimSpace(key) != "":
		checks = append(checks, record.Check{Name: "answer key", Judge: "The work agrees with this answer key:\n\n" + strings.TrimSpace(key)})
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case name != "":
		l.warn("case %s: its answer key %s is missing or empty", filepath.Base(dir), name)
	}
	if about.Get("class").Text() == "trigger" && l.Name != "" {
		checks = append(checks, record.Check{Skill: l.Name})
	}
	return checks, nil
}

// commentOrCode matches code first, so that a comment within it is left alone.
var commentOrCode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s)```.*?(?:```|$)|`[^`\n]*`|<!--.*?(?:-->\n?|$)")
})

// withoutComments drops the HTML comments in which authors note what a case tests.
func withoutComments(prompt string) string {
	return commentOrCode().ReplaceAllStringFunc(prompt, func(match string) string {
		if match[0] == '`' || !strings.Contains(match, "-->") {
			return match
		}
		return ""
	})
}
