package suites

import (
	"path/filepath"
	"slices"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/yamlfile"
)

// These are skill-optimizer's suite.yml and case.yml.

type optimizerSuite struct {
	Name   string           `json:"name"`
	Models []string         `json:"models"`
	System string           `json:"appendSystemPrompt"`
	Cases  []yamlfile.Value `json:"cases"`
	optimizerSettings
}

type optimizerCase struct {
	Name    string `json:"name"`
	Task    string `json:"task"`
	Model   string `json:"model"`
	Graders []struct {
		Name    string `json:"name"`
		Command string `json:"command"`
		At      yamlfile.Place
	} `json:"graders"`
	optimizerSettings
}

type optimizerSettings struct {
	References string                    `json:"references"`
	Env        []string                  `json:"env"`
	Setup      []string                  `json:"setup"`
	Cleanup    []string                  `json:"cleanup"`
	Timeout    timeout                   `json:"timeoutSeconds"`
	Servers    map[string]yamlfile.Value `json:"mcpServers"`
	Services   map[string]Service        `json:"mcpServices"`
}

func isOptimizerCase(doc yamlfile.Value) bool {
	return doc.Get("task").IsText() && doc.Get("graders", "references").Exists()
}

func isOptimizerSuite(doc yamlfile.Value) bool {
	return !doc.Get("tasks").Exists() &&
		slices.ContainsFunc(doc.Get("cases").Items(), func(c yamlfile.Value) bool {
			return c.IsText() || c.Get("graders").Exists() && !c.Get("prompt", "question").Exists() ||
				c.Get("task").Exists() && doc.Get("models").Exists()
		})
}

func loadOptimizerSuite(file string, doc yamlfile.Value) (*Suite, error) {
	l, err := newLoader(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	written := optimizerSuite{optimizerSettings: optimizerSettings{References: "references"}}
	if err := l.track(doc).Decode(&written); err != nil {
		return nil, err
	}
	l.Name, l.Models = written.Name, written.Models
	for _, item := range written.Cases {
		if item.IsText() {
			err = l.addOptimizerFile(item)
		} else {
			err = l.addOptimizerCase(l.tree.Dir, "", item, written.optimizerSettings)
		}
		if err != nil {
			return nil, err
		}
		l.Tasks[len(l.Tasks)-1].System = written.System
	}
	return l.finish(file)
}

func (l *loader) addOptimizerFile(name yamlfile.Value) error {
	file, doc, err := l.readSource(l.tree.Dir, name.Text())
	if err != nil {
		return name.Place().Errorf("%w", err)
	}
	return l.addOptimizerCase(filepath.Dir(file), stem(file), l.track(doc), optimizerSettings{})
}

func loadOptimizerCase(file string, doc yamlfile.Value) (*Suite, error) {
	l, err := newLoader(optimizerRoot(filepath.Dir(file)))
	if err != nil {
		return nil, err
	}
	l.Name = doc.Get("name").Text()
	if model := doc.Get("model").Text(); model != "" {
		l.Models = []string{model}
	}
	if err := l.addOptimizerCase(filepath.Dir(file), stem(file), l.track(doc), optimizerSettings{}); err != nil {
		return nil, err
	}
	return l.finish(file)
}

// optimizerRoot returns the folder of the suite that a case in dir belongs to,
// whose references it may share; or dir if there is none close above.
func optimizerRoot(dir string) string {
	for _, up := range []string{".", "..", "../.."} {
		for _, name := range []string{"suite.yml", "suite.yaml", "suite.json"} {
			if disk.Exists(filepath.Join(dir, up, name)) {
				return filepath.Join(dir, up)
			}
		}
	}
	return dir
}
