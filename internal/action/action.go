// Package action tells what became of each program that an agent's tool step
// started: whether it ran, failed or only asked for help.
//
// One shell command may start many programs and has one exit code. So the shell's
// syntax says which programs that code speaks for, and the error messages in the
// output speak for the others.
package action

import (
	"slices"
	"strings"

	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// An Action is a tool step, with what became of each program that it started.
type Action struct {
	*transcript.Step
	Calls  []Call // empty for any tool but the shell
	EndDir string // where its cd calls left the shell
	Silent bool   // the step printed nothing
}

// A Call is one start of a program, and its outcome.
type Call struct {
	*shell.Call
	AsksHelp bool
	Failed   bool
	OK       bool // it ran, and nothing says that it failed
	Certain  bool // it is OK, and could not have failed or been skipped without a message
	// ReadsGuidance says that it only looks at the run's guidance. The caller of New
	// sets it, since this package does not know the guidance.
	ReadsGuidance bool
}

// DidWork reports whether the call succeeded and was no request for help.
func (c *Call) DidWork() bool { return c.OK && !c.AsksHelp }

// New reads a tool step, and sets its marks for help and errors.
func New(s *transcript.Step) *Action {
	output := strings.TrimSpace(s.Output)
	a := &Action{Step: s, Silent: output == "" || output == "(no output)"}
	if s.Tool != transcript.ToolBash {
		s.Error = s.Outcome == record.Failed && !a.IsEmptySearch()
		if s.Error {
			s.Topic = string(s.Tool)
		}
		return a
	}
	script := shell.Parse(s.Command)
	a.Calls, a.EndDir = make([]Call, len(script.Calls)), script.Dir
	for i, c := range script.Calls {
		a.Calls[i] = Call{Call: c}
	}
	a.markHelp()
	if a.Ended() {
		a.markFailures()
		a.markReads()
	}
	return a
}

// Ended reports whether the step was allowed to run, and has a result.
func (a *Action) Ended() bool { return a.Outcome != record.Denied && a.Outcome != record.Unfinished }

// Succeeded reports whether the step ended with no sign of failure in any part.
func (a *Action) Succeeded() bool {
	return a.Ended() && !a.Error && !a.AnyCall(func(c *Call) bool { return c.Failed })
}

// IsEmptySearch reports whether the step is a search tool that found nothing.
func (a *Action) IsEmptySearch() bool {
	search := a.Tool == transcript.ToolGrep || a.Tool == transcript.ToolFind
	return search && (strings.HasPrefix(a.Output, "No matches found") || strings.HasPrefix(a.Output, "No files found"))
}

// AnyCall reports whether f holds for one of the calls.
func (a *Action) AnyCall(f func(*Call) bool) bool {
	for i := range a.Calls {
		if f(&a.Calls[i]) {
			return true
		}
	}
	return false
}

// CallOf returns what is known of c, which is one of the action's calls.
func (a *Action) CallOf(c *shell.Call) *Call {
	return &a.Calls[slices.IndexFunc(a.Calls, func(other Call) bool { return other.Call == c })]
}

// Shows reports whether what c prints reaches the agent, whole or in part, and
// not as a count or a match.
func (a *Action) Shows(c *Call) bool {
	for c.Traits.Has(shell.PrintsFiles) && !c.Captured {
		if c.Into == nil {
			return true
		}
		c = a.CallOf(c.Into)
	}
	return false
}

func (a *Action) markReads() {
	for _, c := range a.CallsWhere(func(c *Call) bool { return c.Traits.Has(shell.PrintsFiles) && c.DidWork() }) {
		for _, file := range c.Files() {
			a.Read = append(a.Read, shell.Join(a.DirOf(c), file))
		}
	}
}

// Describe names the step in evidence.
func (a *Action) Describe() string {
	if a.Tool == transcript.ToolBash {
		return evidence.Quote(a.Command)
	}
	name := a.Name
	if name == "" {
		name = string(a.Tool)
	}
	if subject := a.Path + a.Skill; subject != "" {
		name += " " + subject
	}
	return evidence.Quote(name)
}

// DirOf returns the folder that a call ran in, as seen from the shell.
func (a *Action) DirOf(c *Call) string {
	if dir := c.Base(); dir != "" {
		return shell.Join(a.Dir, dir)
	}
	return a.Dir
}

// IsEcho reports whether the call prints only what the command itself holds.
func (c *Call) IsEcho() bool {
	return c.Traits.Has(shell.PrintsArgs) || c.Heredoc && c.Traits.Has(shell.PrintsFiles)
}
