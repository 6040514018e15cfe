package suites

import (
	"path/filepath"
	"strings"

	"github.com/bench/bench/internal/yamlfile"
	"github.com/bench/bench/record"
)

type skillpackFile struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Repo        string   `json:"repo"`
	Branch      string   `json:"branch"`
	TargetBin   string   `json:"target_bin"`
	Questions   []string `json:"questions"`
	Checks      []struct {
		ID      string `json:"id"`
		Name    string `json:"name"`
		Command string `json:"command_regex"`
		Output  string `json:"output_regex"`
		At      yamlfile.Place
	} `json:"checks"`
}

func isSkillpack(doc yamlfile.Value) bool { return doc.Get("questions").Exists() }

// loadSkillpack makes one task of all the questions, as skillpack asks them.
func loadSkillpack(file string, doc yamlfile.Value) (*Suite, error) {
	l, err := newLoader(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	var written skillpackFile
	if err := l.track(doc).Decode(&written); err != nil {
		return nil, err
	}
	header := suiteFile{Name: written.Name, Description: written.Description}
	if written.Repo != "" {
		header.Target = &targetEntry{Target: Target{Repo: written.Repo, Ref: written.Branch, Bin: written.TargetBin}}
	}
	if err := l.readHeader(header); err != nil {
		return nil, err
	}
	task := Task{Task: record.Task{Name: "questions", Prompt: strings.Join(written.Questions, "\n\n")}}
	for _, c := range written.Checks {
		check := record.Check{Name: strings.TrimSpace(c.ID + " " + c.Name), Pattern: &record.Pattern{Command: c.Command, Output: c.Output}}
		if err := validateCheck(&check); err != nil {
			return nil, c.At.Errorf("%w", err)
		}
		task.Checks = append(task.Checks, check)
	}
	if err := l.add(task, doc.Get("questions").Place()); err != nil {
		return nil, err
	}
	return l.finish(file)
}
