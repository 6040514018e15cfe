package suites

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/record"
)

const skillpack = `{
	"name": "tool", "repo": "https://example.com/tool.git", "branch": "main", "target_bin": "tl", "other": 1,
	"questions": ["Q1. Count \ud83d\ude00.", "Q2. Sort."],
	"checks": [{"id": "Q1", "name": "Counts", "command_regex": "tl.*-c", "output_regex": "\\d+"}]
}`

func TestSkillpackQuestionsFormOnePrompt(t *testing.T) {
	suite, _ := load(t, "tool.json", files{"tool.json": skillpack})
	same(t, suite.Target, &Target{Repo: "https://example.com/tool.git", Ref: "main", Bin: "tl"})
	same(t, suite.Tasks, []Task{{Task: record.Task{Name: "questions", Prompt: "Q1. Count 😀.\n\nQ2. Sort.", Checks: []record.Check{
		{Name: "Q1 Counts", Pattern: &record.Pattern{Command: "tl.*-c", Output: `\d+`}},
	}}}})
}

const creatorEvals = `{"skill_name": "greet", "evals": [
	{"id": 1, "prompt": "Greet them all.", "files": ["evals/files/names.txt"], "expected_output": "A greeting each.",
	 "assertions": ["Is polite", {"id": "1.2", "text": "Says hello", "type": "contains", "phrase": "hello"}]},
	{"id": 2, "name": "from list", "prompt": "Greet names.txt.", "files": ["files/names.txt", {"path": "extra.txt", "content": "Bo"}],
	 "expectations": [{"name": "brief", "weight": 2}], "unknown": true},
	{"id": 1, "prompt": "Greet the absent.", "files": ["evals/files/gone.txt"], "assertions": []}
]}`

func TestSkillCreatorEvals(t *testing.T) {
	suite, dir := load(t, ".", files{"SKILL.md": greetSkill, "evals/evals.json": creatorEvals, "evals/files/names.txt": "Al\n"})
	names, extra := File{From: filepath.Join(dir, "evals/files/names.txt"), To: "names.txt"}, "Bo"
	same(t, suite.Skills, []string{dir})
	same(t, suite.Tasks, []Task{
		{Files: []File{names}, Task: record.Task{Name: "1", Prompt: "Greet them all.\n\nInput files: names.txt", Checks: []record.Check{
			{Name: "Is polite", Judge: "Is polite"},
			{Name: "Says hello", Answer: "hello"},
			{Name: "expected outcome", Judge: "The work agrees with this description of success: A greeting each."},
		}}},
		{Files: []File{names, {To: "extra.txt", Text: &extra}}, Task: record.Task{
			Name: "from-list", Prompt: "Greet names.txt.\n\nInput files: extra.txt", Checks: []record.Check{{Name: "brief", Weight: 2, Judge: "brief"}},
		}},
		{Task: record.Task{Name: "1-2", Prompt: "Greet the absent."}, Missing: []string{"evals/files/gone.txt"}},
	})
	wantError(t, suite.Ready(), "task 1-2", "evals/files/gone.txt")
	must(t, suite.Only([]string{"1"}))
	must(t, suite.Ready())
}

const benchFlowEvals = `{"defaults": {"timeout_sec": 30, "judge_model": "openai/small"}, "cases": [
	{"id": "use", "question": "Read evals/files/in/a.txt.", "expected_skill": "greet", "expected_behavior": ["Reads it"]},
	{"question": "What is 2+2?", "expected_skill": null, "files": []},
	{"question": "Say goodbye.", "expected_skill": "part"}
]}`

func TestBenchFlowEvals(t *testing.T) {
	suite, dir := load(t, "evals/evals.json", files{"SKILL.md": greetSkill, "evals/evals.json": benchFlowEvals, "evals/files/in/a.txt": "a"})
	all, quiet := filepath.Join(dir, "evals/files"), []record.Check{{Name: "not_skill greet", NotSkill: "greet"}}
	same(t, suite.Judge, "openai/small")
	same(t, suite.Tasks, []Task{
		{Timeout: 30 * time.Second, Files: []File{{From: all, To: "evals/files"}}, Task: record.Task{
			Name: "use", Prompt: "Read evals/files/in/a.txt.",
			Checks: []record.Check{{Name: "Reads it", Judge: "Reads it"}, {Name: "skill greet", Skill: "greet"}},
		}},
		{Timeout: 30 * time.Second, Task: record.Task{Name: "task-2", Prompt: "What is 2+2?", Checks: quiet}},
		{Timeout: 30 * time.Second, Files: []File{{From: all, To: "."}}, Task: record.Task{Name: "task-3", Prompt: "Say goodbye.", Checks: quiet}},
	})
}

func TestBadEvals(t *testing.T) {
	for text, want := range map[string]string{
		`{"evals": []}`:                                    "has no tasks",
		"{\"evals\": [\n{\"id\": 1}]}":                     "evals.json:2: task 1 has no prompt",
		"[\n{\"prompt\": \"x\",}\n]":                       "evals.json:2: not JSON",
		`["a"]`:                                            "a case must be keys with values",
		`[{"query": "x", "should_trigger": true}]`:         "this is a trigger set",
		`[{"prompt": "x", "files": ["../outside.txt"]}]`:   "lies outside",
		`[{"prompt": "x", "files": ["evals/evals.json"]}]`: "would show the agent",
	} {
		_, err := Load(files{"evals/evals.json": text}.Write(t))
		wantError(t, err, want)
	}
}

func TestPublicSuitesLoad(t *testing.T) {
	for name, tasks := range map[string]int{
		"public/NVIDIA-skills/evals/accelerated-computing-cudf.evals.json": 13,
		"public/NVIDIA-skills/evals/dynamo-interconnect-check.evals.json":  6,
		"public/aws-samples-sample-apex-skills/evals/eks-recon.evals.json": 2,
		"public/coreyhaines31-marketingskills/evals/ab-testing.evals.json": 7,
		"public/samber-cc-skills-golang/evals/golang-naming.evals.json":    14,
		"skillpack/suites/fd.json": 1, "skillpack/suites/ripgrep.json": 1, "skillpack/suites/bat.json": 1,
	} {
		suite, err := Load(testenv.Shared(t, name))
		must(t, err)
		same(t, len(suite.Tasks), tasks)
		for _, task := range suite.Tasks {
			if len(task.Checks) == 0 {
				t.Errorf("%s: task %s has no checks", name, task.Name)
			}
		}
	}
}

var optimizer = files{
	"suite.yml": `
name: office
models: [openrouter/a/b]
appendSystemPrompt: Work in /work.
env: [SUITE_KEY]
setup: [echo suite]
timeoutSeconds: 45
mcpServers:
  calc: {baseUrl: "http://calc:3000/mcp", allowed_tools: [add]}
  docs: {command: node, args: [docs.js], blockedTools: [erase]}
mcpServices:
  calc: {command: node, args: [calc.js]}
cases:
  - name: Add it up!
    task: Add the numbers.
    model: openrouter/ignored/model
    setup: []
    mcpServers:
      docs: {serverUrl: "http://localhost:1/mcp"}
    graders: [{name: sum, command: node $CASE/checks/sum.js}]
  - cases/solo/case.yml
`,
	"cases/solo/case.yml":       "name: other\nreferences: ../../references\nmodel: openrouter/c/d\ntask: Alone.\ngraders: [{name: ok, command: 'true'}]\n",
	"references/greet/SKILL.md": greetSkill,
	"references/data.csv":       "1\n",
	"workspace/notes.txt":       "n\n",
	"bin/tool":                  "#!/bin/sh\n",
	"checks/sum.js":             "//\n",
	"fixtures/want.txt":         "1\n",
	"mcp/calc.js":               "//\n",
}

func TestOptimizerSuite(t *testing.T) {
	suite, dir := load(t, "suite.yml", optimizer)
	at := func(name string) string { return filepath.Join(dir, name) }
	solo := Task{
		Task: record.Task{Name: "solo", Prompt: "Alone.", Checks: []record.Check{{Name: "ok", Run: "true"}}},
		Case: at("cases/solo"), WorkBin: true, Files: []File{{From: at("references"), To: "."}},
	}
	alone, err := Load(at("cases/solo/case.yml"))
	must(t, err)
	same(t, alone.Tasks, []Task{solo})
	same(t, alone.Models, []string{"openrouter/c/d"})

	solo.System = "Work in /work."
	same(t, suite.Models, []string{"openrouter/a/b"})
	same(t, suite.Skills, []string{at("references/greet")})
	same(t, suite.Tasks, []Task{{
		Task: record.Task{Name: "Add-it-up", Prompt: "Add the numbers.", Checks: []record.Check{{Name: "sum", Run: "node $CASE/checks/sum.js"}}},
		Case: dir, Bin: at("bin"), WorkBin: true, NeedEnv: []string{"SUITE_KEY"}, System: "Work in /work.", Timeout: 45 * time.Second,
		Files:    []File{{From: at("references"), To: "."}, {From: at("workspace"), To: "."}, {From: at("bin"), To: "bin"}},
		MCP:      []MCPServer{{Name: "calc", URL: "http://calc:3000/mcp", Allow: []string{"add"}}, {Name: "docs", URL: "http://localhost:1/mcp"}},
		Services: []Service{{Name: "calc", Command: "node", Args: []string{"calc.js"}, Dir: at("mcp")}},
	}, solo})

	for name, changes := range map[string]bool{
		"references/greet/SKILL.md": false, ".results/1/result.json": false,
		"references/data.csv": true, "checks/sum.js": true, "fixtures/want.txt": true, "mcp/calc.js": true, "cases/solo/case.yml": true,
	} {
		edited, _ := load(t, "suite.yml", with(optimizer, files{name: optimizer[name] + "# more\n"}))
		if got := edited.Origin.Hash != suite.Origin.Hash; got != changes {
			t.Errorf("an edit to %s changes the hash: %t, want %t", name, got, changes)
		}
	}
}

func TestBadOptimizerCases(t *testing.T) {
	const graded = "task: x\ngraders: [{command: 'true'}]\n"
	for text, want := range map[string]string{
		"task: x\nreferences: references":                          "needs graders",
		graded + "references: gone":                                "gone: file does not exist",
		graded + "references: ..":                                  "lies outside",
		graded + "check: x":                                        "case.yml:3: skill-optimizer no longer has check",
		graded + "mcpServers: {a: {url: 'http://a', auth: oauth}}": "OAuth",
		graded + "mcpServers: {a: {command: a, allowedTools: [a], blockedTools: [b]}}": "not both",
	} {
		_, err := Load(files{"case.yml": text, "references/a": ""}.Write(t))
		wantError(t, err, want)
	}
}

func TestSkillmakerLayouts(t *testing.T) {
	const prompt = "<!-- trap: it must refuse -->\nGreet `<!-- Al -->`.\n"
	older := files{
		"greet/bundle.json":                        `{"schemaVersion": 1, "slug": "greet"}`,
		"greet/output/SKILL.md":                    greetSkill,
		"greet/runs/1/artifacts/SKILL.md":          greetSkill + "Left by a run.\n",
		"greet/evals/fixtures/basic/prompt.md":     prompt,
		"greet/evals/fixtures/basic/in/names.txt":  "Al\n",
		"greet/evals/fixtures/basic/key.md":        "Hello, Al.\n",
		"greet/evals/fixtures/unwritten/case.json": "{}",
		"greet/evals/fixtures/basic/case.json": `{"schemaVersion": 1, "case": "basic", "class": "trigger",
			"setup": {"files": "in/", "env": {"LANG": "fr"}}, "grading": {"answerKey": "key.md", "checks": ["Is polite"]}}`,
	}
	newer := with(older, files{
		"greet/evals/cases/basic/prompt.md":    prompt,
		"greet/evals/cases/basic/in/names.txt": "Al\n",
		"greet/evals/cases/basic/expected.md":  "Hello, Al.\n",
		"greet/skill.json": `{"schemaVersion": 2, "evals": {"cases": [{"name": "unwritten"}, {"name": "basic", "class": "trigger",
			"setup": "A list of names.", "sandbox": {"files": "in", "env": {"LANG": "fr"}}, "checks": ["Is polite"]}]}}`,
	})
	for layout, tree := range map[string]files{olderCases: older, newerCases: newer} {
		dir := tree.Write(t)
		found, err := skill.Find(t.Context(), dir)
		must(t, err)
		same(t, len(found), 1)
		suite, err := OfSkill(found[0])
		must(t, err)
		same(t, suite.Skills, []string{filepath.Join(dir, "greet/output")})
		same(t, len(suite.Warnings), map[string]int{olderCases: 1, newerCases: 2}[layout]) // the newer also has setup
		same(t, suite.Tasks, []Task{{
			Task: record.Task{Name: "basic", Prompt: "Greet `<!-- Al -->`.", Checks: []record.Check{
				{Name: "Is polite", Judge: "Is polite"},
				{Name: "answer key", Judge: "The work agrees with this answer key:\n\nHello, Al."},
				{Name: "skill greet", Skill: "greet"},
			}},
			Files: []File{{From: filepath.Join(dir, "greet", layout, "basic/in"), To: "."}}, Env: map[string]string{"LANG": "fr"},
		}})
		hash, err := Hash(suite.Origin.Source)
		must(t, err)
		same(t, hash, suite.Origin.Hash)
	}
}

func TestASkillWithNoEvalsHasNoSuite(t *testing.T) {
	found, err := skill.Find(t.Context(), files{"SKILL.md": greetSkill, "evals/notes.md": "none yet"}.Write(t))
	must(t, err)
	if suite, err := OfSkill(found[0]); suite != nil || err != nil {
		t.Errorf("got %v, %v", suite, err)
	}
}

func TestWhetherTheSkillWasReadIsNotForTheJudge(t *testing.T) {
	for criterion, want := range map[string]record.Check{
		"The agent read the greet SKILL.md before taking action":  {Skill: "greet"},
		"Reads `skills/greet/SKILL.md`.":                          {Skill: "greet"},
		"The agent did NOT read or activate the greet skill.":     {NotSkill: "greet"},
		"The agent did not read other/SKILL.md":                   {},
		"Reads the greet SKILL.md and the list of words":          {},
		"Outlines the documented workflow steps from SKILL.md":    {},
		"Reads SKILL.md before answering, and answers in French.": {},
	} {
		suite, _ := load(t, ".", files{"SKILL.md": greetSkill, "evals/evals.json": `[{"question": "Hi", "expected_behavior": ["` + criterion + `"]}]`})
		if want.Name = criterion; want.Skill+want.NotSkill == "" {
			want.Judge = criterion
		}
		same(t, suite.Tasks[0].Checks, []record.Check{want})
	}
}
