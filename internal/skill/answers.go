package skill

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/yamlfile"
)

// The keys under which other tools' files list their cases, and their trigger
// prompts. What a loader can read must be what is withheld.
var (
	CaseKeys   = []string{"evals", "cases", "test_cases", "tests", "evaluations"}
	PromptKeys = slices.Concat([]string{"prompts", "queries"}, CaseKeys)
)

// holdsAnswers recognises a suite, a task or a trigger set in any format.
func holdsAnswers(doc yamlfile.Value) bool {
	if doc.IsList() {
		return slices.ContainsFunc(doc.Items(), isGraded)
	}
	tasks := doc.Get("tasks", "evals", "cases", "questions")
	return isGraded(doc) ||
		slices.ContainsFunc(doc.Get(PromptKeys...).Items(), isGraded) ||
		slices.ContainsFunc(tasks.Items(), isGraded) ||
		slices.ContainsFunc(tasks.Items(), isTaskFile) ||
		tasks.Exists() && doc.Get("skill", "skill_name", "checks", "models").Exists()
}

// isSuiteName recognises a suite that is only begun, or broken for the moment.
func isSuiteName(name string) bool {
	return slices.Contains([]string{"suite.yaml", "suite.yml", "suite.json", "evals.json"}, name)
}

func isGraded(task yamlfile.Value) bool {
	kind := task.Get("type").Text()
	return task.Get("prompt", "task", "question", "query", "text", "input").IsText() &&
		(kind == "positive" || kind == "negative" || task.Get("checks", "solution", "graders", "assertions", "expectations",
			"expected_output", "expected_behavior", "ground_truth", "should_trigger", "shouldTrigger").Exists())
}

func isTaskFile(item yamlfile.Value) bool {
	ext := path.Ext(item.Text())
	return ext == ".yaml" || ext == ".yml"
}

// A reference is a path that a suite's file names, relative to that file.
type reference struct {
	path     string
	solution bool
}

// pathKeys are the keys of a suite whose values are paths.
var pathKeys = []string{"files", "from", "bin", "tasks", "cases", "repo", "target", "dir", "references", "judge_skill"}

// references lists the paths named in v, which is the value of key.
func references(v yamlfile.Value, key string) []reference {
	var refs []reference
	switch {
	case v.IsMap():
		for _, entry := range v.Entries() {
			refs = append(refs, references(entry.Value, entry.Key)...)
		}
	case v.IsList():
		for _, item := range v.Items() {
			refs = append(refs, references(item, key)...)
		}
	case slices.Contains(pathKeys, key):
		refs = append(refs, reference{path: filetree.Slash(v.Text())})
	default:
		for _, name := range CasePaths(v.Text()) {
			refs = append(refs, reference{name, key == "solution"})
		}
	}
	return refs
}

var casePath = sync.OnceValue(func() *regexp.Regexp {
	// Within quotes a path may hold spaces.
	return regexp.MustCompile(`"\$\{?CASE\}?/([^"$]+)"|\$\{?CASE\}?"?/["']?([^\s"'$;&|<>()` + "`" + `]+)`)
})

// CasePaths returns the paths that a suite's command names below $CASE.
func CasePaths(command string) []string {
	if !strings.Contains(command, "CASE") {
		return nil
	}
	var paths []string
	for _, match := range casePath().FindAllStringSubmatch(command, -1) {
		paths = append(paths, path.Clean(match[1]+match[2]))
	}
	return paths
}
