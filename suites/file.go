package suites

import (
	"fmt"
	"strconv"
	"time"

	"github.com/bench/bench/internal/yamlfile"
	"github.com/bench/bench/record"
)

// These types are our own format as it is written. docs/suite.schema.json is
// made from them.

type suiteFile struct {
	Schema      string       `json:"$schema,omitempty" jsonschema:"The address of this schema, for editors."`
	Name        string       `json:"name,omitempty" jsonschema:"The suite's name; by default, that of the file."`
	Description string       `json:"description,omitempty" jsonschema:"What the suite measures."`
	Skill       []string     `json:"skill,omitempty" jsonschema:"The guidance under test: a path, a git URL or owner/repo@name."`
	Target      *targetEntry `json:"target,omitempty" jsonschema:"The repository that the agent works in."`
	Models      []string     `json:"models,omitempty" jsonschema:"The models that the api agent runs by default."`
	Judge       string       `json:"judge,omitempty" jsonschema:"The model or agent that decides judge checks by default."`
	JudgeSkill  string       `json:"judge_skill,omitempty" jsonschema:"A skill for the judge."`
	settings
	Tasks []taskEntry `json:"tasks" jsonschema:"The tasks. Text is the path or pattern of files that hold one task each."`
}

type targetEntry struct {
	Target
	At yamlfile.Place
}

func (t *targetEntry) UnmarshalText(text []byte) error {
	t.Repo = string(text)
	return nil
}

type taskEntry struct {
	Name     string `json:"name,omitempty" jsonschema:"The task's name, unique in the suite."`
	Prompt   string `json:"prompt" jsonschema:"What the agent is asked. It should not name the skill."`
	Solution string `json:"solution,omitempty" jsonschema:"A shell command that does the task, for bench verify."`
	settings

	At   yamlfile.Place
	file string // set, in place of the rest, for tasks in files of their own
}

func (t *taskEntry) UnmarshalText(text []byte) error {
	t.file = string(text)
	return nil
}

// settings may be given for the suite, for a task, or both.
type settings struct {
	Files    []fileEntry          `json:"files,omitempty" jsonschema:"What the workspace starts with. Text names a file, or a folder whose contents are copied."`
	Bin      string               `json:"bin,omitempty" jsonschema:"A folder of programs that goes first on PATH."`
	Setup    []string             `json:"setup,omitempty" jsonschema:"Shell commands that run in the workspace before the agent."`
	Cleanup  []string             `json:"cleanup,omitempty" jsonschema:"Shell commands that run after the checks."`
	Env      map[string]string    `json:"env,omitempty" jsonschema:"Variables and their values."`
	NeedEnv  []string             `json:"need_env,omitempty" jsonschema:"Variables that the user must grant with --env."`
	System   string               `json:"system,omitempty" jsonschema:"Text added to the agent's system prompt in every condition."`
	Timeout  timeout              `json:"timeout,omitempty" jsonschema:"The agent's time: seconds, or a duration such as 5m."`
	MCP      map[string]MCPServer `json:"mcp,omitempty" jsonschema:"MCP servers, by name."`
	Services map[string]Service   `json:"services,omitempty" jsonschema:"Programs that run beside the agent and out of its sight, by name."`
	Checks   []checkEntry         `json:"checks,omitempty" jsonschema:"What a good run does. A task with none is not graded."`

	EditTests *bool `json:"edit_tests,omitempty" jsonschema:"Whether the agent may change the tests that check it; by default, only if the prompt asks for that."`
}

type fileEntry struct {
	From string  `json:"from,omitempty" jsonschema:"A file or folder in the suite's folder."`
	To   string  `json:"to,omitempty" jsonschema:"Its path in the workspace; by default, the root."`
	Text *string `json:"text,omitempty" jsonschema:"The file's content, in place of from."`
	At   yamlfile.Place
}

func (f *fileEntry) UnmarshalText(text []byte) error {
	f.From = string(text)
	return nil
}

type checkEntry struct {
	record.Check
	// Weight is a pointer so that a written 0, which is refused, differs from no value.
	Weight *float64 `json:"weight,omitempty" jsonschema:"Its share of the score, above 0; by default, 1."`
	At     yamlfile.Place
}

// A timeout is written as seconds or as a duration.
type timeout time.Duration

func (t *timeout) UnmarshalText(text []byte) error {
	written := string(text)
	if _, err := strconv.ParseFloat(written, 64); err == nil {
		written += "s"
	}
	d, err := time.ParseDuration(written)
	if err != nil || d <= 0 {
		return fmt.Errorf("%q is not a time above 0; write seconds, or a duration such as 90s or 5m", text)
	}
	*t = timeout(d)
	return nil
}
