package suites

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/answers"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/yamlfile"
)

var triggerKeys = []string{"should_trigger", "shouldTrigger", "skill_should_trigger"}

// A Prompt is one of a trigger set. As JSON it is a form that ReadPrompts reads.
type Prompt struct {
	Text   string `json:"query"`
	Should bool   `json:"should_trigger"` // whether it ought to make the agent open the skill
}

// ReadPrompts reads a trigger set: a list of {query, should_trigger} or of
// {text, type}, bare or under a key. A prompt that is repeated counts once.
func ReadPrompts(path string) ([]Prompt, error) {
	doc, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	if doc.IsMap() {
		doc = doc.Get(answers.PromptKeys...)
	}
	items := doc.Items()
	if len(items) == 0 || len(items) > maxTasks {
		return nil, fmt.Errorf(`%s must be a list of 1 to %d prompts, such as [{"query": "...", "should_trigger": true}]`, path, maxTasks)
	}
	var prompts []Prompt
	labels := map[string]bool{}
	for _, item := range items {
		p, err := readPrompt(item)
		if err != nil {
			return nil, err
		}
		if should, seen := labels[p.Text]; !seen {
			labels[p.Text], prompts = p.Should, append(prompts, p)
		} else if should != p.Should {
			return nil, item.Place().Errorf("this prompt is given earlier with the opposite label")
		}
	}
	return prompts, nil
}

func hashPrompts(prompts []Prompt) string {
	digest := filetree.NewDigest()
	for _, p := range prompts {
		digest.AddText(strconv.FormatBool(p.Should), p.Text)
	}
	return digest.Sum()
}

// isTriggerSet reports whether the cases say whether the skill fires, and no more.
func isTriggerSet(cases []yamlfile.Value) bool {
	graded := slices.Concat(wantedKeys, forbiddenKeys, outcomeKeys, []string{"files_exist"})
	return len(cases) > 0 && !slices.ContainsFunc(cases, func(item yamlfile.Value) bool {
		_, err := readPrompt(item)
		return err != nil || slices.ContainsFunc(graded, func(key string) bool { return len(item.Get(key).Items()) > 0 })
	})
}

func readPrompt(item yamlfile.Value) (Prompt, error) {
	var p Prompt
	if err := item.Get("query", "text", "prompt").Decode(&p.Text); err != nil {
		return p, err
	}
	p.Text = strings.TrimSpace(p.Text)
	label, kind := item.Get(triggerKeys...), strings.ToLower(strings.TrimSpace(item.Get("type").Text()))
	switch {
	case p.Text == "":
		return p, item.Place().Errorf("a prompt needs its query or text")
	case !label.IsNull():
		err := label.Decode(&p.Should)
		return p, err
	case kind != "positive" && kind != "negative":
		return p, item.Place().Errorf("a prompt needs should_trigger (true or false) or type (positive or negative)")
	}
	p.Should = kind == "positive"
	return p, nil
}
