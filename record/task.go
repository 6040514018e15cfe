package record

import (
	"encoding/json"
	"slices"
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
// Guard is set.
type Check struct {
	Name   string  `json:"name,omitempty"`
	Weight float64 `json:"weight,omitempty"` // 0 stands for 1
	// Critical makes the run's score 0 if the check is not met.
	Critical bool `json:"critical,omitempty"`
	// Not asks for the opposite of Answer, Exists or Contains.
	Not bool `json:"not,omitempty"`
	// Guard says that the check only forbids something, so that an agent which does
	// nothing meets it. It is for a Judge or a Run, whose text does not show that.
	Guard bool `json:"guard,omitempty"`

	// These are decided by the transcript, so replay decides them again.
	Ran      *Ran     `json:"ran,omitempty"`
	Pattern  *Pattern `json:"pattern,omitempty"`
	Output   string   `json:"output,omitempty"` // regexp on the output of a tool call that succeeded
	Answer   string   `json:"answer,omitempty"` // regexp on the final answer
	Tool     string   `json:"tool,omitempty"`   // a Tool, or the agent's own name for one
	NotTool  string   `json:"not_tool,omitempty"`
	Skill    string   `json:"skill,omitempty"`
	NotSkill string   `json:"not_skill,omitempty"`

	// These are decided by the workspace after the run, and stored.
	Run      string     `json:"run,omitempty"` // a grader command
	Exists   string     `json:"exists,omitempty"`
	Contains *Contains  `json:"contains,omitempty"`
	JSON     *JSONValue `json:"json,omitempty"`

	// Judge is a criterion in prose, decided by a model and stored.
	Judge string `json:"judge,omitempty"`
}

// Ran asks that a program ran successfully.
type Ran struct {
	Program string `json:"program"`
	// Flags must all be present. Each lists its spellings, with an optional
	// value: "-I|--no-ignore", "-e|--extension rs".
	Flags []string `json:"flags,omitempty"`
	// Valued lists the program's other short flags that take a value, as
	// letters, so that the I of "-eI" is not read as a flag.
	Valued string `json:"valued,omitempty"`
	Args   string `json:"args,omitempty"`   // regexp on the arguments, joined by spaces
	Output string `json:"output,omitempty"` // regexp on that call's output
}

// Pattern is skillpack's check: some command matches Command, and some tool
// output or agent text matches Output.
type Pattern struct {
	Command string `json:"command,omitempty"`
	Output  string `json:"output,omitempty"`
}

// Contains asks that a file holds Text, or matches the regexp Match.
type Contains struct {
	File  string `json:"file"`
	Text  string `json:"text,omitempty"`
	Match string `json:"match,omitempty"`
}

// JSONValue asks that a JSON file has a value at a dotted path, equal to
// Equals if that is given.
type JSONValue struct {
	File   string          `json:"file"`
	Path   string          `json:"path,omitempty"`
	Equals json.RawMessage `json:"equals,omitempty"`
}

// A Basis is what decides a check.
type Basis int

// The bases of a check.
const (
	ByTranscript Basis = iota
	ByWorkspace
	ByJudge
)

// Basis says what decides c.
func (c Check) Basis() Basis {
	switch {
	case c.Judge != "":
		return ByJudge
	case c.Run != "" || c.Exists != "" || c.Contains != nil || c.JSON != nil:
		return ByWorkspace
	}
	return ByTranscript
}

// Forbids reports whether c only asks that something is not done or not there.
func (c Check) Forbids() bool {
	// A negated Contains still needs its file, which may be the work.
	return c.Guard || c.NotTool != "" || c.NotSkill != "" || c.Not && c.Contains == nil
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

// Decided returns the result of a check that is either met or not.
func Decided(name string, passed bool, evidence string) CheckResult {
	score := 0.0
	if passed {
		score = 1
	}
	return CheckResult{Name: name, Passed: passed, Score: &score, Evidence: evidence}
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

// Whole reports whether there is a judgement, and it decides every criterion.
func (j *Judgement) Whole() bool {
	return j != nil && !slices.ContainsFunc(j.Checks, func(c CheckResult) bool { return c.Score == nil })
}
