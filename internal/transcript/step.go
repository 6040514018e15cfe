// Package transcript turns what an agent prints into steps and a trace, in one
// vocabulary for all agents.
//
// A Parser cuts the output into events and recognises its Format. That format's
// Decoder tells a Builder what each event means, and the Builder hands over each
// step as soon as it is whole. So a run can be watched while it lasts, and memory
// does not grow with its length. The decoders are listed in package formats.
package transcript

import (
	"github.com/bench/bench/record"
)

// ScriptedMark ends every final answer of the scripted model, so that a run
// against it is known to be simulated whichever agent made it.
const ScriptedMark = "(scripted model)"

// A Trace is what a transcript says about its run as a whole. The steps are
// not part of it: they are handed over one by one, so that memory is bounded
// by the longest line. A nil figure is one that the transcript cannot tell.
type Trace struct {
	Format    string // the stream's name: claude, codex, gemini, opencode, agy, acp, atif or bench
	Model     string
	Version   string   // of the agent
	Workspace string   // where the agent was started
	Skills    []string // the agent's own list of skills; nil if it gives none
	Simulated bool     // the stream says that no real model was behind it

	Rounds  *int
	Steps   *int // only where the agent counts steps itself
	Usage   *record.Usage
	CostUSD *float64
	Seconds *float64
	// Accuracy says how far the figures above, and the list of tool calls, can be trusted.
	Accuracy Accuracy

	// Denials counts refused tool calls that have no step of their own.
	Denials int
	Answer  string
	// Stop is how the run ended. Its Status is Incomplete until the stream says.
	Stop record.Stop
	// Waiting says that the agent has ended its turn with a command still running in the
	// background, and will start another turn when that command ends.
	Waiting bool
	// Retrying is the provider error that the agent is retrying now, if any.
	Retrying *record.Stop
	// Damage describes lines that could not be read, as "line N: reason".
	Damage []string
}

// Accuracy has a Level for each thing that a transcript may not vouch for. A
// figure that is not known at all is nil in the Trace, and needs no Level.
type Accuracy struct {
	// Rounds is Inferred if it was worked out from the order of the events.
	Rounds Level
	// Usage is Inferred if the tokens and cost may lack a request made outside the
	// conversation, such as for a title.
	Usage Level
	// Calls is Inferred if the format has no event for refused calls, nor for some others.
	Calls Level
}

// A Level says how complete one part of a transcript is. Later levels are worse.
type Level int

// The levels. The last two are for tool calls only.
const (
	Exact    Level = iota
	Inferred       // it may lack something, so a count is the least that it can be
	Partial        // there is a sign that it lacks something, so it cannot be counted
	Absent         // the agent made calls, and the transcript shows none of them
)

// InferredIf returns Inferred if inferred is true, and else Exact.
func InferredIf(inferred bool) Level {
	if inferred {
		return Inferred
	}
	return Exact
}

// A Tool is a kind of tool call, in one vocabulary for all agents. Graders see
// these names.
type Tool string

// The kinds of tool call.
const (
	ToolBash  Tool = "bash"
	ToolRead  Tool = "read"
	ToolWrite Tool = "write"
	ToolEdit  Tool = "edit"
	ToolGrep  Tool = "grep"
	ToolFind  Tool = "find"
	ToolList  Tool = "ls"
	ToolSkill Tool = "skill"
	ToolAgent Tool = "agent"
	ToolWeb   Tool = "web"
	ToolMCP   Tool = "mcp"
	ToolOther Tool = "other"
)

// A Step is something that the agent said, or one tool call with its result.
type Step struct {
	Text string `json:"text,omitempty"` // set, with no Tool, for what the agent said

	Tool    Tool   `json:"tool,omitempty"`
	Name    string `json:"name,omitempty"` // the agent's own name for the tool
	ID      string `json:"id,omitempty"`
	Command string `json:"command,omitempty"` // for ToolBash, without the agent's own wrapper
	Dir     string `json:"dir,omitempty"`     // where the command ran, if the stream says
	Path    string `json:"path,omitempty"`    // the file or folder of a file tool
	Part    string `json:"part,omitempty"`    // which lines a read asked for; empty for all
	Skill   string `json:"skill,omitempty"`   // for ToolSkill
	// Input is the call's arguments as JSON.
	Input    string         `json:"input,omitempty"`
	Output   string         `json:"output,omitempty"`
	ExitCode *int           `json:"exit_code,omitempty"`
	Outcome  record.Outcome `json:"outcome,omitempty"`
	Subagent bool           `json:"subagent,omitempty"` // outside the main conversation

	Marks
}

// Marks are what analysis makes of a step. Parsers leave them empty.
type Marks struct {
	Help     bool   `json:"help,omitempty"`
	Error    bool   `json:"error,omitempty"`
	Inferred bool   `json:"inferred,omitempty"` // Error comes from the output, not an exit code
	Repeated bool   `json:"repeated,omitempty"`
	Opened   string `json:"opened,omitempty"` // the skill that this step loaded
	// Read lists the files that a shell command printed.
	Read []string `json:"read,omitempty"`
	// Topic names the program, and subcommand if any, that a help call asked
	// about or that failed.
	Topic string `json:"topic,omitempty"`
	// Consults is set if the step did nothing but look at guidance.
	Consults bool `json:"-"`
	// Own is the output without what it showed of guidance; nil if it showed none.
	Own *string `json:"-"`
}

// OwnOutput returns what the agent's work printed, as opposed to what the agent
// read or searched out of its guidance.
func (s *Step) OwnOutput() string {
	if s.Own != nil {
		return *s.Own
	}
	return s.Output
}
