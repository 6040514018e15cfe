package action

import (
	"slices"
	"strings"

	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// markFailures decides whether a shell step is an error, and which of its calls worked.
// The exit code decides the first. It covers only some of the calls, since "fd --bad |
// head" exits with 0, so the others are judged by the error messages in the output.
func (a *Action) markFailures() {
	failed, reported := a.Outcome == record.Failed, a.Outcome == record.Failed || a.Outcome == record.Succeeded
	if a.ExitCode != nil {
		failed, reported = *a.ExitCode != 0, true
	}
	proven := func(c *Call) bool { return reported && !failed && c.ProvenBySuccess }
	hasMessage := false
	if a.AnyCall(func(c *Call) bool { return !proven(c) }) {
		for _, k := range a.errorLines() {
			hasMessage = a.blame(k, proven) || hasMessage
		}
	}
	switch {
	case !reported:
		a.Error, a.Inferred = hasMessage, hasMessage
	case failed && (hasMessage || !a.foundNothing()):
		a.Error = true
		a.blameExit()
	}
	a.markWorked(proven, failed && !a.Error)
	if a.Error && !a.Help {
		a.Topic = strings.Clone(a.failedTopic())
	}
}

// blame marks the calls that may have made an error message, and reports whether
// there are any. Where it cannot tell which of several did, it marks them all.
func (a *Action) blame(k errorLine, proven func(*Call) bool) bool {
	suspects := a.CallsWhere(func(c *Call) bool { return c.Program == k.program })
	named := len(suspects) > 0
	if !named {
		suspects = a.CallsWhere(func(c *Call) bool { return !c.Traits.Has(shell.NamedInErrors) })
	}
	suspects = slices.DeleteFunc(suspects, proven)
	if slices.ContainsFunc(suspects, k.names) {
		suspects = slices.DeleteFunc(suspects, func(c *Call) bool { return !k.names(c) })
	} else if !named && k.program == "" && a.AnyCall((*Call).QuotesFile) {
		return false // it may be a line of a log
	}
	for _, c := range suspects {
		c.Failed = true
		if c.Text == "" { // a search started it, as with fd -x, so the search fails too
			a.CallOf(c.After).Failed = true
		}
	}
	return len(suspects) > 0
}

// QuotesFile reports whether the call may print the text of a file.
func (c *Call) QuotesFile() bool {
	return c.Traits.Has(shell.ShowsFileText) && (c.Join != "|" || len(c.Files()) > 0)
}

// CallsWhere returns the calls for which keep holds.
func (a *Action) CallsWhere(keep func(*Call) bool) []*Call {
	var calls []*Call
	for i := range a.Calls {
		if keep(&a.Calls[i]) {
			calls = append(calls, &a.Calls[i])
		}
	}
	return calls
}

// foundNothing reports whether the step's failure is only that of a search with no match.
func (a *Action) foundNothing() bool {
	const no, noThroughXargs = 1, 123
	if code := a.ExitCode; code == nil && !a.Silent || code != nil && *code != no && *code != noThroughXargs {
		return false
	}
	return a.AnyCall(func(c *Call) bool { return c.SetsExitCode && c.Traits.Has(shell.ExitOneMeansNo) }) &&
		(a.Silent || !a.AnyCall(func(c *Call) bool { return c.SetsExitCode && !c.Traits.Has(shell.ReadOnly) }))
}

// blameExit marks as failed the calls that a failing exit code may have come from, unless
// an error message has already shown which. If the step was killed or never started, it
// marks them all.
func (a *Action) blameExit() {
	const timedOut = 124 // and the codes above it: not started, or ended by a signal
	if a.AnyCall(func(c *Call) bool { return c.SetsExitCode && c.Failed }) {
		return
	}
	all := a.ExitCode == nil || *a.ExitCode < 0 || *a.ExitCode >= timedOut || !a.AnyCall(func(c *Call) bool { return c.SetsExitCode })
	explained := a.AnyCall(func(c *Call) bool { return c.Failed })
	for i := range a.Calls {
		c := &a.Calls[i]
		c.Failed = c.Failed || all || c.SetsExitCode && (!explained || !c.Traits.Has(shell.ExitOneMeansNo))
	}
}

// markWorked marks the calls that ran and did not fail. With noMatch, the failing
// exit code is that of a search or test, so the calls after its && did not run.
func (a *Action) markWorked(proven func(*Call) bool, noMatch bool) {
	for i := range a.Calls {
		c := &a.Calls[i]
		reached, sure := a.reached(c)
		if proven(c) && a.ExitCode != nil {
			reached, sure = true, true
		} else if noMatch && !sure && c.SetsExitCode && !c.Traits.Has(shell.ExitOneMeansNo) {
			reached = false
		}
		c.OK = reached && !c.Failed && c.Program != "false"
		c.Certain = c.OK && sure && (proven(c) || !c.Silenced)
	}
	// With its errors thrown away, a call that printed nothing may well have failed.
	for i := range a.Calls {
		c := &a.Calls[i]
		c.OK = c.OK && (proven(c) || !c.Silenced || c.Captured || !a.Silent)
	}
}

// reached reports whether c ran, judging by the call before its && or ||, and whether that
// is certain.
func (a *Action) reached(c *Call) (reached, sure bool) {
	if c.After == nil {
		return true, true
	}
	before := a.CallOf(c.After)
	if before.Traits.Has(shell.ExitOneMeansNo) || before.Silenced {
		return !a.Silent && (c.Fallback || before.OK), false // the earlier call can fail with no message
	}
	return before.OK != c.Fallback, before.Certain || !before.OK
}

func (a *Action) failedTopic() string {
	failed := a.CallsWhere(func(c *Call) bool { return c.Failed })
	if i := slices.IndexFunc(failed, func(c *Call) bool { return !c.Traits.Has(shell.NamedInErrors) }); i >= 0 {
		return failed[i].topic()
	}
	if len(failed) == 0 {
		return string(transcript.ToolBash)
	}
	return failed[len(failed)-1].topic()
}
