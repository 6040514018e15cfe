package suites

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/internal/yamlfile"
	"github.com/bench/bench/record"
)

// FromPrompts makes a suite with one task for each prompt, and no checks.
func FromPrompts(name string, prompts []string) *Suite {
	suite := &Suite{Name: filetree.SafeName(name, "tasks")}
	digest := filetree.NewDigest()
	for i, prompt := range prompts {
		task := record.Task{Name: "task-" + strconv.Itoa(i+1), Prompt: strings.TrimSpace(prompt)}
		suite.Tasks = append(suite.Tasks, Task{Task: task})
		digest.AddText(task.Name, task.Prompt)
	}
	suite.Origin.Hash = digest.Sum()
	return suite
}

// ReadQuestions reads prompts from a text file, one a line, or from a JSON or
// YAML list. Blank lines and lines that start with "# " are skipped.
func ReadQuestions(file string) ([]string, error) {
	text, err := textfile.Read(file)
	if err != nil {
		return nil, err
	}
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", file)
	}
	var questions []string
	if slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(file))) {
		if questions, err = listedQuestions(file, text); err != nil {
			return nil, err
		}
	} else {
		questions = strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
		questions = slices.DeleteFunc(questions, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "# ") })
	}
	for i := range questions {
		questions[i] = strings.TrimSpace(questions[i])
	}
	questions = slices.DeleteFunc(questions, func(q string) bool { return q == "" })
	if len(questions) == 0 || len(questions) > maxTasks {
		return nil, fmt.Errorf("%s must hold 1 to %d questions, one a line", file, maxTasks)
	}
	return questions, nil
}

func listedQuestions(file, text string) (questions []string, err error) {
	doc, err := yamlfile.Parse(file, text)
	if err != nil {
		return nil, err
	}
	if doc.IsMap() {
		doc = doc.Get("questions")
	}
	err = doc.Decode(&questions)
	return questions, err
}
