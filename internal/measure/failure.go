package measure

import (
	"slices"
	"strings"

	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// markFailures decides whether a shell step is an error, and which of its calls
// worked. The exit code decides the first, but speaks for only some of the
// calls: "fd --bad | head" exits with 0. The output speaks for the others.
func (a *action) markFailures() {
	failed, reported := a.Outcome == record.Failed, a.Outcome == record.Failed || a.Outcome == record.Succeeded
	if a.ExitCode != nil {
		failed, reported = *a.ExitCode != 0, true
	}
	proven := func(c *call) bool { return reported && !failed && c.Vouched }
	complained := false
	if a.anyCall(func(c *call) bool { return !proven(c) }) {
		for _, k := range a.complaints() {
			complained = a.blame(k, proven) || complained
		}
	}
	switch {
	case !reported:
		a.Error, a.Inferred = complained, complained
	case failed && (complained || !a.foundNothing()):
		a.Error = true
		a.blameExit()
	}
	a.markWorked(proven, failed && !a.Error)
	if a.Error && !a.Help {
		a.Topic = strings.Clone(a.failedTopic())
	}
}

// blame marks the calls that may have made a complaint, and reports whether
// there are any. Where it cannot tell which of several did, it marks them all.
func (a *action) blame(k complaint, proven func(*call) bool) bool {
	suspects := a.callsWhere(func(c *call) bool { return c.Program == k.program })
	signed := len(suspects) > 0
	if !signed {
		suspects = a.callsWhere(func(c *call) bool { return !c.Traits.Has(shell.Signs) })
	}
	suspects = slices.DeleteFunc(suspects, proven)
	if slices.ContainsFunc(suspects, k.names) {
		suspects = slices.DeleteFunc(suspects, func(c *call) bool { return !k.names(c) })
	} else if !signed && k.program == "" && a.anyCall(quotesFile) {
		return false // it may be a line of a log
	}
	for _, c := range suspects {
		c.failed = true
		if c.Text == "" { // run on the results of a search, which then fails too
			a.callOf(c.After).failed = true
		}
	}
	return len(suspects) > 0
}

func quotesFile(c *call) bool {
	return c.Traits.Has(shell.Quotes) && (c.Join != "|" || len(c.Files()) > 0)
}

func (a *action) callsWhere(keep func(*call) bool) []*call {
	var calls []*call
	for i := range a.calls {
		if keep(&a.calls[i]) {
			calls = append(calls, &a.calls[i])
		}
	}
	return calls
}

// foundNothing reports whether the step's failure is only a search's "no".
func (a *action) foundNothing() bool {
	const no, noThroughXargs = 1, 123
	if code := a.ExitCode; code == nil && !a.blank || code != nil && *code != no && *code != noThroughXargs {
		return false
	}
	return a.anyCall(func(c *call) bool { return c.Decides && c.Traits.Has(shell.Answers) }) &&
		(a.blank || !a.anyCall(func(c *call) bool { return c.Decides && !c.Traits.Has(shell.Harmless) }))
}

// blameExit marks the calls that a failing exit code may have come from, unless
// a complaint has shown which. A step that was killed or never started has no
// call that is known to have worked.
func (a *action) blameExit() {
	const timedOut = 124 // and the codes above it: not started, or ended by a signal
	if a.anyCall(func(c *call) bool { return c.Decides && c.failed }) {
		return
	}
	all := a.ExitCode == nil || *a.ExitCode < 0 || *a.ExitCode >= timedOut || !a.anyCall(func(c *call) bool { return c.Decides })
	explained := a.anyCall(func(c *call) bool { return c.failed })
	for i := range a.calls {
		c := &a.calls[i]
		c.failed = c.failed || all || c.Decides && (!explained || !c.Traits.Has(shell.Answers))
	}
}

// markWorked marks the calls that ran and did not fail. With saidNo, the exit
// code is that of a search or test, so what waited for that did not run.
func (a *action) markWorked(proven func(*call) bool, saidNo bool) {
	for i := range a.calls {
		c := &a.calls[i]
		reached, sure := a.reached(c)
		if proven(c) && a.ExitCode != nil {
			reached, sure = true, true
		} else if saidNo && !sure && c.Decides && !c.Traits.Has(shell.Answers) {
			reached = false
		}
		c.ok = reached && !c.failed && c.Program != "false"
		c.sure = c.ok && sure && (proven(c) || !c.Silenced)
	}
	// With its errors thrown away, a call that printed nothing may well have failed.
	for i := range a.calls {
		c := &a.calls[i]
		c.ok = c.ok && (proven(c) || !c.Silenced || c.Captured || !a.blank)
	}
}

// reached reports whether c ran, as far as the call that it waits for tells.
func (a *action) reached(c *call) (reached, sure bool) {
	if c.After == nil {
		return true, true
	}
	before := a.callOf(c.After)
	if before.Traits.Has(shell.Answers) || before.Silenced {
		return !a.blank && (c.Fallback || before.ok), false // that one can fail without a word
	}
	return before.ok != c.Fallback, before.sure || !before.ok
}

func (a *action) failedTopic() string {
	failed := a.callsWhere(func(c *call) bool { return c.failed })
	if i := slices.IndexFunc(failed, func(c *call) bool { return !c.Traits.Has(shell.Signs) }); i >= 0 {
		return failed[i].topic()
	}
	if len(failed) == 0 {
		return string(transcript.ToolBash)
	}
	return failed[len(failed)-1].topic()
}
