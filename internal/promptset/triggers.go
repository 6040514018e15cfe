// Package promptset reads files of prompts that have no checks: trigger sets, whose
// prompts say whether a skill should fire, and plain lists of questions.
package promptset

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/answers"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/yamlfile"
)

// maxPrompts is the same limit as on the tasks of a suite.
const maxPrompts = 10_000

// LabelKeys are the keys under which a prompt or a case says whether the skill should fire.
var LabelKeys = []string{"should_trigger", "shouldTrigger", "skill_should_trigger"}

// A Prompt is one of a trigger set. As JSON it is a form that Read reads.
type Prompt struct {
	Text   string `json:"query"`
	Should bool   `json:"should_trigger"` // whether it ought to make the agent open the skill
}

// Read reads a trigger set: a list of {query, should_trigger} or of
// {text, type}, bare or under a key. A prompt that is repeated counts once.
func Read(path string) ([]Prompt, error) {
	doc, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	if doc.IsMap() {
		doc = doc.Get(answers.PromptKeys...)
	}
	items := doc.Items()
	if len(items) == 0 || len(items) > maxPrompts {
		return nil, fmt.Errorf(`%s must be a list of 1 to %d prompts, such as [{"query": "...", "should_trigger": true}]`, path, maxPrompts)
	}
	var prompts []Prompt
	labels := map[string]bool{}
	for _, item := range items {
		p, err := Parse(item)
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

// Hash returns the hash of a trigger set, which depends only on its prompts and labels.
func Hash(prompts []Prompt) string {
	digest := filetree.NewDigest()
	for _, p := range prompts {
		digest.AddText(strconv.FormatBool(p.Should), p.Text)
	}
	return digest.Sum()
}

// Parse reads one entry of a trigger set.
func Parse(item yamlfile.Value) (Prompt, error) {
	var p Prompt
	if err := item.Get("query", "text", "prompt").Decode(&p.Text); err != nil {
		return p, err
	}
	p.Text = strings.TrimSpace(p.Text)
	label, kind := item.Get(LabelKeys...), strings.ToLower(strings.TrimSpace(item.Get("type").Text()))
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
