package answers

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/yamlfile"
)

// This file knows the tests of tools whose suites bench does not run: skillgrade,
// promptfoo, waza, skill-up, dotnet/skills, skill-cli and their like.

// holdsForeignAnswers recognises those tools' suites, cases and trigger sets by content.
func holdsForeignAnswers(doc yamlfile.Value) bool {
	if doc.IsList() {
		return slices.ContainsFunc(doc.Items(), isForeignCase)
	}
	for _, key := range []string{"tasks", "tests", "scenarios", "stimuli", "cases", "evals", "evaluations", "test_cases", "evalcases"} {
		if slices.ContainsFunc(doc.Get(key).Items(), isForeignCase) {
			return true
		}
	}
	return isForeignCase(doc) ||
		doc.Get("should_trigger_prompts", "should_not_trigger_prompts").Exists() ||
		doc.Get("cases").Get("files").IsList() ||
		doc.Get("providers").Exists() && doc.Get("tests").Exists()
}

// isForeignCase reports whether a value has both a request and the means to grade it.
func isForeignCase(c yamlfile.Value) bool {
	asks := c.Get("prompt", "instruction", "query", "question", "vars", "input_messages").Exists() ||
		c.Get("input", "inputs").Get("prompt", "turns").Exists()
	return asks && c.Get("graders", "assert", "assertions", "rubric", "judge", "expect", "expected", "expectations",
		"expected_behavior", "expected_behaviors", "expected_messages", "success_criteria").Exists()
}

// isForeignSuiteName recognises the file names that those tools look for.
func isForeignSuiteName(name string) bool { return foreignSuiteName().MatchString(path.Base(name)) }

var (
	foreignSuiteName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:promptfooconfig(?:\.[\w-]+)+|(?:evals?|evaluations|trigger[_-]tests)\.(?:ya?ml|jsonl?|csv))$`)
	})
	testsFolder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\.?(?:[\w-]+[-_])?(?:evals?|evaluations?|promptfoo)$`)
	})
	workspaceEntry = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:iteration-\d+|eval-\d+.*|skill-snapshot)$`) })
	// graderPath matches a path up to the end of its first part that is named for grading.
	graderPath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:[^/]+/)*?(?:[^/]*[-_.])?(?:grade|rubric|solution|solve|expected|assert|judge|check)[^/]*`)
	})
)

// isEvalWorkspace recognises the folder NAME-workspace, in which skill-creator
// and skill-up keep the outputs and grades of earlier runs.
func isEvalWorkspace(dir string) bool {
	if !strings.HasSuffix(dir, "-workspace") {
		return false
	}
	entries, _ := os.ReadDir(dir) // a file of that name holds nothing
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return workspaceEntry().MatchString(e.Name()) })
}

// withItsFiles returns the slash path of a file of answers in the folder root,
// with the graders and cases that it names. For a file within a folder of evals it
// returns that folder instead.
func withItsFiles(root, name string, doc yamlfile.Value) []string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if testsFolder().MatchString(path.Base(dir)) && guidance.SkillFileIn(filepath.Join(root, dir)) == "" {
			return []string{dir}
		}
	}
	names := []string{name}
	for _, pattern := range append(gradingPaths(doc, ""), "graders") {
		pattern = path.Join(path.Dir(name), pattern)
		if !filepath.IsLocal(pattern) {
			continue
		}
		matches, _ := fs.Glob(os.DirFS(root), pattern) // a word that is no pattern names nothing
		names = append(names, matches...)
	}
	return names
}

// gradingPaths lists the words in v, which is the value of key, that may name a
// file of cases or a grader. A command also names the program under test, which
// must stay, so only a path that is named for grading counts there.
func gradingPaths(v yamlfile.Value, key string) []string {
	var paths []string
	switch {
	case v.IsMap():
		for _, entry := range v.Entries() {
			if key == "cases" && entry.Key == "files" {
				entry.Key = key
			}
			paths = append(paths, gradingPaths(entry.Value, entry.Key)...)
		}
	case v.IsList():
		for _, item := range v.Items() {
			paths = append(paths, gradingPaths(item, key)...)
		}
	case slices.Contains([]string{"tests", "tasks", "cases", "scenarios", "defaultTest"}, key),
		key == "value" && strings.HasPrefix(v.Text(), "file://"):
		file, _, _ := strings.Cut(strings.TrimPrefix(v.Text(), "file://"), ":")
		if path.Ext(file) != "" {
			paths = append(paths, file)
		}
	case slices.Contains([]string{"run", "command", "script", "script_path", "args", "rubric", "solution"}, key):
		for word := range strings.FieldsSeq(v.Text()) {
			if !strings.ContainsAny(word, "./") {
				continue
			}
			word = strings.TrimPrefix(strings.Trim(word, `"';`), "$CASE/")
			if grader := graderPath().FindString(path.Clean(word)); grader != "" {
				paths = append(paths, grader)
			}
		}
	}
	return paths
}
