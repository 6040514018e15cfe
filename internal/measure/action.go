package measure

import (
	"slices"
	"strings"

	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// An action is a tool step, with what became of each program that it started.
type action struct {
	*transcript.Step
	calls  []call
	endDir string // where its cd calls left the shell
	// blank is set if the step printed nothing.
	blank bool
}

type call struct {
	*shell.Call
	help   bool // it asked for help
	failed bool
	ok     bool // it ran, and nothing says that it failed
	sure   bool // and it could not have failed, or been skipped, in silence
	// consults is set if it only looks at the run's guidance.
	consults bool
}

// works reports whether the call did something, as opposed to asking about it.
func (c *call) works() bool { return c.ok && !c.help }

// newAction reads a tool step, and sets its marks for help and errors.
func newAction(s *transcript.Step) *action {
	output := strings.TrimSpace(s.Output)
	a := &action{Step: s, blank: output == "" || output == "(no output)"}
	if s.Tool != transcript.ToolBash {
		s.Error = s.Outcome == record.Failed && !a.emptySearch()
		if s.Error {
			s.Topic = string(s.Tool)
		}
		return a
	}
	script := shell.Parse(s.Command)
	a.calls, a.endDir = make([]call, len(script.Calls)), script.Dir
	for i, c := range script.Calls {
		a.calls[i] = call{Call: c}
	}
	a.markHelp()
	if a.ended() {
		a.markFailures()
		a.markReads()
	}
	return a
}

// ended reports whether the call was let run, and has a result.
func (a *action) ended() bool { return a.Outcome != record.Denied && a.Outcome != record.Unfinished }

// succeeded reports whether the step ended with no sign of failure in any part.
func (a *action) succeeded() bool {
	return a.ended() && !a.Error && !a.anyCall(func(c *call) bool { return c.failed })
}

func (a *action) emptySearch() bool {
	search := a.Tool == transcript.ToolGrep || a.Tool == transcript.ToolFind
	return search && (strings.HasPrefix(a.Output, "No matches found") || strings.HasPrefix(a.Output, "No files found"))
}

func (a *action) anyCall(f func(*call) bool) bool {
	for i := range a.calls {
		if f(&a.calls[i]) {
			return true
		}
	}
	return false
}

// callOf returns what is known of c, which is one of the action's calls.
func (a *action) callOf(c *shell.Call) *call {
	return &a.calls[slices.IndexFunc(a.calls, func(other call) bool { return other.Call == c })]
}

// shows reports whether what c prints reaches the agent, whole or in part, and
// not as a count or a match.
func (a *action) shows(c *call) bool {
	for c.Traits.Has(shell.Pages) && !c.Captured {
		if c.Into == nil {
			return true
		}
		c = a.callOf(c.Into)
	}
	return false
}

func (a *action) markReads() {
	for _, c := range a.callsWhere(func(c *call) bool { return c.Traits.Has(shell.Pages) && c.works() }) {
		for _, file := range c.Files() {
			a.Read = append(a.Read, shell.Join(a.dirOf(c), file))
		}
	}
}

// describe names the step in evidence.
func (a *action) describe() string {
	if a.Tool == transcript.ToolBash {
		return quote(a.Command)
	}
	name := a.Name
	if name == "" {
		name = string(a.Tool)
	}
	if subject := a.Path + a.Skill; subject != "" {
		name += " " + subject
	}
	return quote(name)
}
