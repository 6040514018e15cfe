package suites

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bench/bench/internal/answers"
	"github.com/bench/bench/internal/promptset"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/yamlfile"
)

// evals.json has many dialects, which differ in the names of their keys. Each
// Get below lists the names that one thing goes by.

var promptKeys = []string{"prompt", "question", "query", "input", "task"}

func evalCases(doc yamlfile.Value) []yamlfile.Value {
	if doc.IsList() || doc.Get("query", "question").Exists() {
		return doc.Items()
	}
	return doc.Get(answers.CaseKeys...).Items()
}

func isEvals(doc yamlfile.Value) bool {
	return !doc.Get("tasks").Exists() && (doc.IsList() || doc.Get("evals").Exists() || len(evalCases(doc)) > 0)
}

func loadEvals(file string, doc yamlfile.Value) (*Suite, error) {
	if cases := evalCases(doc); isTriggerSet(cases) {
		return nil, cases[0].Place().Errorf("this is a trigger set, not a suite; run it with: bench trigger SKILL --prompts %s", cases[0].Place().File)
	}
	root := filepath.Dir(file)
	if filepath.Base(root) == "evals" {
		root = filepath.Dir(root)
	}
	l, err := newLoader(root)
	if err != nil {
		return nil, err
	}
	e := evals{loader: l, dir: filepath.Dir(file)}
	doc = l.track(doc)
	if err := e.readHeader(doc); err != nil {
		return nil, err
	}
	for _, item := range evalCases(doc) {
		if err := e.addCase(item); err != nil {
			return nil, err
		}
	}
	e.warnOfHarness()
	return l.finish(file)
}

// An evals reads one evals.json. Its tree is the skill's folder.
type evals struct {
	*loader
	dir     string // of the file
	skill   string // the name of the skill that the cases are for; "" if unknown
	timeout timeout
	aliases []string // the names that the skill is known to have
	// expected is set if some case's expected_skill names this skill. Any other name
	// under that key is then known to be another skill.
	expected bool
	reworded bool // whether the warning about reworded paths has been given
}

func (e *evals) readHeader(doc yamlfile.Value) error {
	e.skill = doc.Get("skill_name", "skill").Text()
	e.aliases = []string{e.skill}
	if dir := skillAround(e.tree.Dir); dir != "" {
		e.aliases = append(e.aliases, filepath.Base(dir))
		e.Skills, e.skill = []string{dir}, cmp.Or(skill.NameAt(dir), e.skill)
	}
	for _, item := range evalCases(doc) {
		e.skill = cmp.Or(e.skill, item.Get("expected_skill").Text())
	}
	e.Subject, e.aliases = e.skill, append(e.aliases, e.skill)
	e.expected = slices.ContainsFunc(evalCases(doc), func(item yamlfile.Value) bool { return e.isExpected(item.Get("expected_skill")) })
	e.Name = e.skill
	defaults := doc.Get("defaults")
	if judge := defaults.Get("judge_model").Text(); strings.Contains(judge, "/") {
		e.Judge = judge
	} else if judge != "" {
		e.warn("the suite's judge_model %q names no provider, so it is not used; to use it, pass --judge PROVIDER/%s", judge, judge)
	}
	return defaults.Get("timeout_sec").Decode(&e.timeout)
}

func (e *evals) addCase(item yamlfile.Value) error {
	if !item.IsMap() {
		return item.Place().Errorf("a case must be keys with values, such as prompt and assertions")
	}
	task, limit := Task{}, e.timeout
	if err := errors.Join(
		item.Get(promptKeys...).Decode(&task.Prompt),
		item.Get("timeout_sec", "timeout_seconds").Decode(&limit),
	); err != nil {
		return err
	}
	task.Name, task.Timeout = evalName(item), time.Duration(limit)
	var err error
	if task.Checks, err = e.checks(item); err != nil {
		return err
	}
	if len(task.Checks) == 0 {
		e.warn("%s: the case has no assertions, expectations or expected output, so it is not graded", item.Place())
	}
	if err := e.addInputs(&task, item); err != nil {
		return err
	}
	return e.add(task, item.Place())
}

func evalName(item yamlfile.Value) string {
	id := item.Get("id").Text()
	if _, err := strconv.Atoi(id); err == nil || id == "" {
		if name := item.Get("name", "eval_name").Text(); name != "" {
			return name
		}
	}
	return id
}

// isTriggerSet reports whether the cases say whether the skill fires, and no more.
func isTriggerSet(cases []yamlfile.Value) bool {
	graded := slices.Concat(wantedKeys, forbiddenKeys, outcomeKeys, []string{"files_exist"})
	return len(cases) > 0 && !slices.ContainsFunc(cases, func(item yamlfile.Value) bool {
		_, err := promptset.Parse(item)
		return err != nil || slices.ContainsFunc(graded, func(key string) bool { return len(item.Get(key).Items()) > 0 })
	})
}
