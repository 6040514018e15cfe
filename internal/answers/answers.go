// Package answers finds the files that would tell an agent how it is graded:
// suites, graders, solutions and earlier results, in bench's formats and in those
// of other tools.
//
// It goes by what a folder holds, and never by the suite that is being run. A skill
// therefore has one list of files, and one hash, in every experiment. InSkill
// searches a skill's folder, and Project a target or a task's input files.
package answers

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/internal/yamlfile"
)

// The keys under which other tools' files list their cases, and their trigger
// prompts. The suite loaders use the same lists, so that every file they can read
// is also withheld.
var (
	CaseKeys   = []string{"evals", "cases", "test_cases", "tests", "evaluations"}
	PromptKeys = slices.Concat([]string{"prompts", "queries"}, CaseKeys)
)

// holdsAnswers recognises a suite, a task or a trigger set in a format that bench runs.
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

// isSuiteName recognises a suite by its file's name, since one that is unfinished
// or has a syntax error cannot be recognised by its content.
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

func isData(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// parseData reads a YAML or JSON file. To save time it parses only one that has a
// word typical of suites, and returns an absent value for any other.
func parseData(tree filetree.Tree, f filetree.File) (text string, doc yamlfile.Value) {
	if !isData(f.Name) || f.Size > textfile.MaxSize || filetree.InNodeModules(f.Name) {
		return "", doc
	}
	if info, err := os.Lstat(filepath.Join(tree.Dir, f.Real)); err != nil || !info.Mode().IsRegular() {
		return "", doc
	}
	file, err := tree.Open(f)
	if err != nil {
		return "", doc // hashing or copying reports it
	}
	defer file.Close()
	text, _ = textfile.ReadAll(file, f.Name)
	words := []string{"prompt", "task", "cases", "question", "should_trigger", "positive", "query", "assert", "expect", "providers"}
	if isForeignSuiteName(f.Name) || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
		doc, _ = yamlfile.Parse(f.Name, text)
	}
	return text, doc
}
