package record

import (
	"encoding/json"
)

// A Task is a prompt and the checks on what the agent made of it.
type Task struct {
	Name   string  `json:"name"`
	Prompt string  `json:"prompt"`
	Checks []Check `json:"checks,omitempty"` // none: the task is not graded
	// Trigger is set for the prompts of a trigger experiment.
	Trigger *Trigger `json:"trigger,omitempty"`
}

// A Trigger says whether a prompt ought to make the agent open a skill.
type Trigger struct {
	Skill  string `json:"skill"`
	Should bool   `json:"should"`
}

// A Check is one thing that a good run does. Exactly one of the fields after
// Guard is set, and that is its kind. The jsonschema tags make docs/suite.schema.json.
type Check struct {
	Name     string  `json:"name,omitempty" jsonschema:"The check's name in reports, unique in the task."`
	Weight   float64 `json:"weight,omitempty"` // 0 stands for 1
	Critical bool    `json:"critical,omitempty" jsonschema:"A run that misses this check scores 0."`
	Not      bool    `json:"not,omitempty" jsonschema:"Asks for the opposite of answer, exists or contains."`
	// Guard marks a Judge or a Run that only forbids something, which bench cannot tell
	// from its text. An agent that does nothing meets such a check.
	Guard bool `json:"guard,omitempty" jsonschema:"The check only forbids something, so it does not show that the work was done."`

	// These are decided by the transcript, so replay decides them again.
	Ran      *Ran     `json:"ran,omitempty" jsonschema:"A program ran, and succeeded."`
	Pattern  *Pattern `json:"pattern,omitempty" jsonschema:"skillpack's check: two regular expressions on the transcript."`
	Output   string   `json:"output,omitempty" jsonschema:"A regular expression on the output of a tool call that succeeded."`
	Answer   string   `json:"answer,omitempty" jsonschema:"A regular expression on the final answer."`
	Tool     string   `json:"tool,omitempty" jsonschema:"This tool was used."`
	NotTool  string   `json:"not_tool,omitempty" jsonschema:"This tool was not used."`
	Skill    string   `json:"skill,omitempty" jsonschema:"This skill was opened."`
	NotSkill string   `json:"not_skill,omitempty" jsonschema:"This skill was not opened."`

	// These are decided by the workspace after the run, and stored.
	Run      string     `json:"run,omitempty" jsonschema:"A shell command that grades the workspace, by its exit code or JSON."`
	Exists   string     `json:"exists,omitempty" jsonschema:"This path is in the workspace."`
	Contains *Contains  `json:"contains,omitempty" jsonschema:"A file holds some text."`
	JSON     *JSONValue `json:"json,omitempty" jsonschema:"A JSON file has a value."`

	// This is decided by a model, and stored.
	Judge string `json:"judge,omitempty" jsonschema:"A criterion in prose, for a model to decide."`
}

// Ran asks that a program ran successfully.
type Ran struct {
	Program string   `json:"program" jsonschema:"Its name, or several as fd|fdfind."`
	Flags   []string `json:"flags,omitempty" jsonschema:"Flags that it had, each with its spellings and perhaps a value: -e|--extension rs."`
	// Valued keeps the I of "-eI" from being read as a flag.
	Valued string `json:"valued,omitempty" jsonschema:"The letters of its other short flags that take a value."`
	Args   string `json:"args,omitempty" jsonschema:"A regular expression on its arguments, joined by spaces."`
	Output string `json:"output,omitempty" jsonschema:"A regular expression on that call's output."`
}

// Pattern is skillpack's check: some command matches Command, and some tool
// output or agent text matches Output.
type Pattern struct {
	Command string `json:"command,omitempty" jsonschema:"Matches some command."`
	Output  string `json:"output,omitempty" jsonschema:"Matches some tool output or agent text."`
}

// Contains asks that a file holds Text, or matches the regexp Match.
type Contains struct {
	File  string `json:"file" jsonschema:"A path in the workspace."`
	Text  string `json:"text,omitempty" jsonschema:"Text that it holds."`
	Match string `json:"match,omitempty" jsonschema:"A regular expression that it matches, in place of text."`
}

// JSONValue asks that a JSON file has a value at a dotted path, equal to
// Equals if that is given.
type JSONValue struct {
	File   string          `json:"file" jsonschema:"A path in the workspace."`
	Path   string          `json:"path,omitempty" jsonschema:"Keys and indexes, joined by dots."`
	Equals json.RawMessage `json:"equals,omitempty" jsonschema:"The value there. Without it, any value will do."`
}

// A CheckResult is how one run did on the check of the same name. Names are
// unique within a task.
type CheckResult struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	// Score is from 0 to 1, and nil if the check could not be decided.
	Score    *float64 `json:"score"`
	Evidence string   `json:"evidence,omitempty"`
	// Error says why the check could not be decided. That is a fault of the
	// suite or the judge, never of the agent.
	Error       string       `json:"error,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
}

// A Difference is one way in which a judge found the work wanting.
type Difference struct {
	Location string `json:"location"`
	Severity string `json:"severity"` // critical or warning
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

// A Judgement is a judge's answer on one run. It has a file of its own, added
// after the run is saved, so that a judge that fails never costs an agent run.
type Judgement struct {
	Run     string        `json:"run"`
	Judge   string        `json:"judge"`
	Checks  []CheckResult `json:"checks"`
	Replies []string      `json:"replies,omitempty"` // what the judge said, verbatim
	Usage   *Usage        `json:"usage,omitempty"`
	CostUSD *float64      `json:"cost_usd,omitempty"`
}
