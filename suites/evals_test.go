package suites

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/criteria"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
)

// loadCases loads the cases as the evals of the skill greet, with more files beside them.
func loadCases(t *testing.T, cases string, more files) *Suite {
	t.Helper()
	suite, _ := load(t, ".", with(files{"SKILL.md": greetSkill, "evals/evals.json": `{"evals": [` + cases + `]}`}, more))
	return suite
}

func wantWarning(t *testing.T, suite *Suite, parts ...string) {
	t.Helper()
	wantError(t, errors.New(strings.Join(suite.Warnings, "\n")), parts...)
}

func TestKeysThatGradeACase(t *testing.T) {
	const forbids = "The agent does not do this, which is forbidden: "
	for keys, want := range map[string]record.Check{
		`"must_not": ["Shouts"]`:                              {Judge: forbids + "Shouts", Guard: true},
		`"forbidden_behaviors": [{"text": "Shouts"}]`:         {Judge: forbids + "Shouts", Guard: true},
		`"unexpected_behavior": ["Uses the greet skill"]`:     {NotSkill: "greet"},
		`"assertions": [{"text": "Shouts", "negate": true}]`:  {Judge: forbids + "Shouts", Guard: true},
		`"assertions": [{"text": "Greets", "negate": false}]`: {Judge: "Greets"},

		`"assertions": [{"text": "Is not loud", "type": "regex", "pattern": "!", "negate": true}]`: {
			Judge: "Is not loud (type: regex; pattern: !; negated: this must not be found)", Guard: true,
		},
		`"assertions": [{"type": "contains_pattern", "pattern": "a(?!b)"}]`: {Judge: "(type: contains_pattern; pattern: a(?!b))"},

		`"assertions": [{"type": "not_contains_pattern", "pattern": "a|b"}]`:                 {Answer: "a|b", Not: true},
		`"assertions": [{"type": "output_contains", "value": "a.b", "ignore_case": true}]`:   {Answer: `(?i)a\.b`},
		`"assertions": [{"type": "regex", "pattern": "a", "target": "answer", "not": true}]`: {Answer: "a", Not: true},
		`"assertions": [{"type": "file_not_contains", "path": "a.md", "text": "TODO"}]`:      {Contains: &record.Contains{File: "a.md", Match: "TODO"}, Not: true},
		`"assertions": [{"type": "tool_used", "tool": "WebFetch"}]`:                          {Tool: "WebFetch"},
		`"assertions": [{"type": "tool_not_called", "tool": "WebFetch"}]`:                    {NotTool: "WebFetch"},
		`"graders": [{"type": "file_exists", "path": "/workspace/a.md", "weight": 2}]`:       {Exists: "a.md", Weight: 2},
		`"graders": [{"type": "file_exists", "path": "a.md", "expected": false}]`:            {Exists: "a.md", Not: true},
		`"graders": [{"command": "make test"}]`:                                              {Run: "make test"},
	} {
		suite := loadCases(t, `{"prompt": "Hi", `+keys+`}`, nil)
		same(t, suite.Warnings, []string{})
		want.Name = suite.Tasks[0].Checks[0].Name
		same(t, suite.Tasks[0].Checks, []record.Check{want})
	}
}

func TestUnreadKeysAreNamedAtEveryLevel(t *testing.T) {
	suite, _ := load(t, ".", files{"SKILL.md": greetSkill, "evals/check.py": "", "evals/hooks.py": "", "evals/evals.json": `{
		"version": 2, "setup": "make", "defaults": {"timeout_sec": 5, "max_turns": 3}, "evals": [
		{"prompt": "Hi", "input": "Al", "tags": ["a"], "expected_script": null, "turns": ["More"], "files": [{"path": "a", "content": "b", "mode": "755"}],
		 "assertions": [{"text": "Greets", "threshold": 0.5}, {"type": "command", "command": "python evals/check.py"}]},
		{"prompt": "Hi", "turns": ["More"], "assertions": ["Greets"], "assertions": ["Bows"]}]}`})
	wantWarning(t, suite, "evals.json:4: bench can decide nothing in this assertion", "does not use: hooks.py",
		": setup (line 2), defaults.max_turns (line 2), evals.input (line 3), evals.turns (line 3 and 1 more), evals.files.mode (line 3), "+
			"evals.assertions.threshold (line 4), evals.assertions.command (line 4), evals.assertions (line 5)")

	for name, text := range map[string]string{
		"pack.json":                  `{"questions": ["Hi"], "checks": [{"command_regex": "a", "retries": 2}]}`,
		"case.yml":                   "task: Hi\ngraders: [{command: 'true', retries: 2}]",
		"suite.yml":                  "cases: [{task: Hi, graders: [{command: 'true'}], retries: 2}]",
		"evals/fixtures/a/case.json": `{"case": "a", "grading": {"checks": ["Greets"], "retries": 2}}`,
	} {
		source := name
		if filepath.Base(name) == "case.json" {
			source = "."
		}
		suite, _ := load(t, source, files{name: text, "references/a": "", "evals/fixtures/a/prompt.md": "Hi"})
		wantWarning(t, suite, "retries (line")
	}
}

func TestWhetherTheSkillShouldOpen(t *testing.T) {
	opens, leavesAlone := []record.Check{{Name: "skill team-greet", Skill: "team-greet"}}, []record.Check{{Name: "not_skill team-greet", NotSkill: "team-greet"}}
	for keys, want := range map[string][]record.Check{
		`"expected_skill": "greet"`:                       opens,
		`"expected_skill": "acme:Team_Greet"`:             opens,
		`"expected_skill": "skills/acme-team-greet"`:      opens,
		`"expected_skill": ["part", "team-greet"]`:        opens,
		`"expected_skill": "welcome"`:                     nil,
		`"expected_skill": null`:                          leavesAlone,
		`"should_trigger": true, "expected_skill": "any"`: opens,
		`"should_trigger": false`:                         leavesAlone,
		`"skill_should_trigger": false`:                   leavesAlone,
	} {
		suite := loadCases(t, `{"prompt": "Hi", "assertions": ["Greets"], `+keys+`}`, files{"SKILL.md": strings.Replace(greetSkill, "greet", "team-greet", 1)})
		same(t, suite.Tasks[0].Checks[1:], want)
		same(t, len(suite.Warnings), 1-len(want))
	}
}

func TestChecksFollowTheSkillsUnderTest(t *testing.T) {
	tree := files{"evals.json": `[{"question": "Hi", "expected_skill": "greet"}, {"question": "Bye", "expected_skill": null}]`}
	suite, _ := load(t, "evals.json", tree)
	suite.Bind([]conditions.Condition{conditions.Of("a", &skill.Skill{Name: "part"}, &skill.Skill{Name: "team-greet"})})
	same(t, suite.Tasks[0].Checks, []record.Check{{Name: "skill greet", Skill: "team-greet"}})

	// Each of two rivals can lose as much as the other by opening when it should not.
	suite, _ = load(t, "evals.json", tree)
	suite.Bind([]conditions.Condition{conditions.Of("a", &skill.Skill{Name: "greet"}), conditions.Of("b", &skill.Skill{Name: "welcome"})})
	same(t, suite.Tasks[1].Checks, []record.Check{
		{Name: "not_skill greet (greet)", NotSkill: "greet", Weight: 0.5},
		{Name: "not_skill greet (welcome)", NotSkill: "welcome", Weight: 0.5},
	})
}

func TestInputsNamedByAbsolutePaths(t *testing.T) {
	for prompt, want := range map[string]string{
		"Convert /workspace/input/app/a.py.":                 "Convert ./app/a.py.",
		"Fix `/srv/app/a.py`, not /srv/b.py":                 "Fix `./app/a.py`, not /srv/b.py",
		"Copy /workspace/input/app/ to /workspace/output/b":  "Copy ./app/ to ./output/b\n\nInput files: app/a.py",
		"Look in /workspace/input for app/a.py":              "Look in ./ for app/a.py",
		"Install app/a.py as /etc/app/a.py":                  "Install app/a.py as /etc/app/a.py",
		"Compare with https://example.com/src/app/a.py then": "Compare with https://example.com/src/app/a.py then",
	} {
		suite := loadCases(t, `{"prompt": "`+prompt+`", "files": ["evals/files/app/a.py"], "assertions": ["Works"]}`, files{"evals/files/app/a.py": ""})
		same(t, suite.Tasks[0].Prompt, want)
	}
	suite := loadCases(t, `{"prompt": "Fix /in/a.py", "workspace": "evals/app", "assertions": ["Edits /in/a.py"]},
		{"prompt": "Fix /workspace/b.py", "files": ["c", "d"]}`, files{"evals/app/a.py": ""})
	same(t, suite.Tasks[0].Checks[0].Judge, "Edits ./a.py")
	wantWarning(t, suite, "/in/a.py is ./a.py", "/workspace/b.py, which no input provides", "needs c, d, which is missing")
}

func TestTasksThatDoNotRunAsWrittenAreNamed(t *testing.T) {
	const graded = `{"id": 1, "prompt": "Hi", "assertions": ["Greets"]}`
	suite := loadCases(t, graded+","+graded, files{"evals/more.json": "[" + graded + "]", "evals/triggers.json": `[{"query": "Hi", "should_trigger": true}]`})
	wantWarning(t, suite, "an earlier task is named 1, so this one is 1-2", "and not those of evals/more.json;")
}

func TestCriteriaThatOnlyForbid(t *testing.T) {
	for criterion, want := range map[string]bool{"Does not delete the input": true, "The agent must never shout": true, "Notes the total": false} {
		task := record.Task{Checks: []record.Check{{Judge: criterion}}}
		same(t, check.Forbids(criteria.ForBlindJudge(task, nil)[0]), want)
	}
	same(t, check.Forbids(record.Check{Answer: "sorry", Not: true}), true)
}
