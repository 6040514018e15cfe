package promptset

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/internal/yamlfile"
)

// ReadQuestions reads prompts from a text file, one a line, or from a JSON or
// YAML list. Blank lines and lines that start with "# " are skipped.
func ReadQuestions(file string) ([]string, error) {
	text, err := textfile.Read(file)
	if err != nil {
		return nil, err
	}
	if !textfile.IsText(text) {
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
	if len(questions) == 0 || len(questions) > maxPrompts {
		return nil, fmt.Errorf("%s must hold 1 to %d questions, one a line", file, maxPrompts)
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
