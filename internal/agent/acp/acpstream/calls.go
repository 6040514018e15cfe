package acpstream

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/loose"
	"github.com/bench/bench/record"
)

// maxStreamed is how much is gathered of output that comes in pieces.
const maxStreamed = 64 << 10

var geminiPolicyDenial = regexp.MustCompile(`^Tool execution for ".*" denied by policy`)

// An update is a session update of any kind. For a tool call it has only
// what is new since the last one.
type update struct {
	SessionUpdate string
	Content       loose.Raw // one block of a message, or a tool call's list

	ToolCallID, Title, Kind, Status string
	RawInput, RawOutput             loose.Raw
	Locations                       []struct{ Path string }
	Meta                            struct {
		ClaudeCode struct {
			ToolName, ParentToolUseID, NonExecutionKind string
			ToolResponse                                loose.Raw
		}
		Codex  codexStatus
		Output struct{ Data string } `json:"terminal_output_delta"`
		Exit   struct {
			Code *int `json:"exit_code"`
		} `json:"terminal_exit"`
	} `json:"_meta"`

	Used int64
	Cost *struct {
		Amount   float64
		Currency string
	}
	ConfigOptions []ConfigOption
}

func (u *update) inSubagent() bool { return u.Meta.ClaudeCode.ParentToolUseID != "" }

// compacts reports whether this is Codex's summary of a full context.
func (u *update) compacts() bool { return u.Kind == "think" && u.Title == "Compact conversation" }

// startsCall reports whether an update with a new ID is a tool call. Gemini CLI reports a call
// that fails before it starts by a failed update alone. Codex also sends summaries and the
// progress of subagents as calls, which they are not.
func (d *decoder) startsCall(u *update) bool {
	if u.SessionUpdate != "tool_call" {
		return d.adapter.failsUnopened && u.Status == "failed" && u.ToolCallID != d.refused
	}
	return !u.compacts() && (u.Kind != "other" || cmp.Or(loose.Object(u.RawInput).Text("activityKind"), "started") == "started")
}

// refused reports whether the agent denied a call by itself, without asking.
func (u *update) refused() bool {
	c := &u.Meta.ClaudeCode
	return u.Status == "failed" && (!slices.Contains([]string{"", "interrupted", "cancelled"}, c.NonExecutionKind) ||
		loose.Object(c.ToolResponse).Has("decisionReasonType") || geminiPolicyDenial.MatchString(u.text()))
}

// name is the agent's own name for the tool, for which ACP has no field. Gemini
// CLI starts the ID with it, and opencode gives it as the first title.
func (u *update) name() string {
	if name := u.Meta.ClaudeCode.ToolName; name != "" {
		return name
	}
	if name, _, ok := strings.Cut(u.ToolCallID, "__"); ok {
		return name
	}
	return cmp.Or(u.Title, u.Kind)
}

// tool returns the kind of tool. ACP's own kind decides where it is specific enough, since the
// name may come from a title, and that may be a command or a file's name.
func (u *update) tool() transcript.Tool {
	named := transcript.ToolNamed(u.name())
	switch u.Kind {
	case "execute":
		return transcript.ToolBash
	case "read":
		return transcript.ToolRead
	case "fetch":
		return transcript.ToolWeb
	case "search":
		if named == transcript.ToolOther {
			return transcript.ToolGrep
		}
	case "edit", "delete", "move":
		if named != transcript.ToolWrite {
			return transcript.ToolEdit
		}
	}
	return named
}

// updateCall applies an update to its call. It opens a call with a new ID only if mayOpen is
// set.
func (d *decoder) updateCall(u *update, mayOpen bool) {
	if d.OpenCall(u.ToolCallID) == nil {
		if !mayOpen {
			return
		}
		d.calls++
		d.BeginCall(transcript.Step{ID: u.ToolCallID, Tool: u.tool(), Name: u.name(), Subagent: u.inSubagent()})
	}
	s := d.OpenCall(u.ToolCallID)
	u.describe(s)
	if command, ok := d.Commands[s.ID]; ok {
		s.Tool, s.Command, s.Path = transcript.ToolBash, command, ""
	}
	if u.Status == "completed" || u.Status == "failed" {
		d.EndCall(d.withResult(*s, u))
	}
}

func (u *update) describe(s *transcript.Step) {
	if args := loose.Object(u.RawInput); len(args) > 0 {
		// codex-acp calls a shell command a read or a search if it looks like one.
		if s.Tool != transcript.ToolOther && s.Tool != transcript.ToolMCP && s.Tool != transcript.ToolSkill && args.Has("command") {
			s.Tool = transcript.ToolBash
		}
		known := transcript.NewCall(s.ID, string(s.Tool), u.RawInput)
		s.Input, s.Command, s.Dir, s.Path, s.Part, s.Skill = known.Input, known.Command, known.Dir, known.Path, known.Part, known.Skill
	}
	// Gemini CLI gives no input, only a title: the command, or `"skill": description`.
	switch {
	case s.Tool == transcript.ToolBash && s.Input == "":
		s.Command = cmp.Or(u.Title, s.Command)
	case s.Tool == transcript.ToolSkill && s.Skill == "" && strings.HasPrefix(u.Title, `"`):
		s.Skill, _, _ = strings.Cut(u.Title[1:], `"`)
	case s.Tool != transcript.ToolBash && s.Path == "" && len(u.Locations) > 0:
		s.Path = u.Locations[0].Path
	}
	if u.Status != "pending" {
		s.Output = cmp.Or(u.text(), s.Output)
	}
	if len(s.Output) < maxStreamed {
		s.Output += u.Meta.Output.Data
	}
}

// text is a tool call's content, which is meant for display.
func (u *update) text() string {
	var blocks []struct{ Content struct{ Text string } }
	_ = loose.Unmarshal(u.Content, &blocks) // other shapes have no text
	var texts []string
	for _, block := range blocks {
		if block.Content.Text != "" {
			texts = append(texts, block.Content.Text)
		}
	}
	return strings.Join(texts, "\n")
}

func (d *decoder) withResult(s transcript.Step, u *update) transcript.Step {
	var plain loose.Text
	var raw struct {
		ExitCode *int `json:"exit_code"`
		Metadata struct{ Exit *int }
	}
	_, _ = loose.Unmarshal(u.RawOutput, &plain), loose.Unmarshal(u.RawOutput, &raw) // each agent has its own shape
	s.Output = cmp.Or(string(plain), loose.Object(u.RawOutput).Text("aggregated_output", "output", "stdout"), s.Output)
	if s.Outcome == record.Denied || u.refused() {
		s.Outcome = record.Denied
		return s
	}
	s.Outcome = transcript.OutcomeOf(u.Status == "completed")
	if s.Tool != transcript.ToolBash {
		return s
	}
	s.ExitCode = cmp.Or(raw.ExitCode, raw.Metadata.Exit, u.Meta.Exit.Code)
	firstLine, _, _ := strings.Cut(s.Output, "\n")
	if word, ok := strings.CutPrefix(firstLine, "Exit code "); ok && s.Outcome == record.Failed {
		if code, err := strconv.Atoi(word); err == nil {
			s.ExitCode = &code
		}
	}
	if s.Outcome == record.Succeeded && !d.adapter.failsCommands {
		s.Outcome = record.Unreported
	}
	return s
}

// A permission is an agent's request to make a call, which the client has not yet answered.
type permission struct {
	call    string
	options []PermissionOption
}

// A PermissionOption is one of the answers that an agent offers when it asks for permission.
type PermissionOption struct {
	OptionID string `json:"optionId"`
	Kind     string `json:"kind"`
}

func (d *decoder) askPermission(id string, call *update, options []PermissionOption) {
	call.Status = "pending"
	d.updateCall(call, true)
	if len(d.asked) == transcript.MaxOpenCalls {
		clear(d.asked) // the transcript lacks the client's side
	}
	d.asked[id] = permission{call.ToolCallID, options}
}

func (d *decoder) answerPermission(id, chosen string) {
	asked, ok := d.asked[id]
	delete(d.asked, id)
	allowed := slices.ContainsFunc(asked.options, func(o PermissionOption) bool {
		return o.OptionID == chosen && strings.HasPrefix(o.Kind, "allow")
	})
	if s := d.OpenCall(asked.call); ok && !allowed && s != nil {
		s.Outcome, d.refused = record.Denied, s.ID
		d.EndCall(*s)
	}
}
