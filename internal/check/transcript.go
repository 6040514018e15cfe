package check

import (
	"cmp"
	"errors"
	"regexp/syntax"

	"github.com/bench/bench/internal/action"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// A Step is one of the agent's tool calls, as a check on the transcript sees it.
type Step struct {
	*action.Action
	// Guidance names what the step opened: skills, their files as NAME/PATH, and rules.
	Guidance []string
}

// A watcher decides one check from the steps of one run, which it sees in order.
type watcher interface {
	step(Step)
	result(answer string) record.CheckResult
}

// A textWatcher also sees what the agent says.
type textWatcher interface{ said(text string) }

// A promptWatcher also learns of the skills that the prompt itself loads.
type promptWatcher interface{ loadedByPrompt(skill string) }

// A Watcher decides one check on the transcript of one run. It keeps no steps, so
// its memory does not grow with the transcript.
type Watcher struct {
	check   record.Check
	scored  bool
	watcher watcher
	err     error // set, in place of watcher, for a check that cannot be decided
}

// Watch starts to decide a check whose Basis is the transcript. A scored check
// cannot be met by reading the guidance. One that is not scored asks for just that.
func Watch(c record.Check, scored bool) *Watcher {
	w := &Watcher{check: c, scored: scored}
	k := kindOf(c)
	if k.watch == nil {
		w.err = errors.New("this version of bench does not know the kind of the check")
		return w
	}
	var bad *syntax.Error // a stored recording has not been through Validate
	if k.validate != nil && errors.As(k.validate(&c), &bad) {
		w.err = bad
		return w
	}
	w.watcher = k.watch(c, scored)
	return w
}

// Step takes in the next tool call.
func (w *Watcher) Step(s Step) {
	if w.watcher != nil {
		w.watcher.step(s)
	}
}

// Said takes in a message of the agent's.
func (w *Watcher) Said(text string) {
	if t, ok := w.watcher.(textWatcher); ok {
		t.said(text)
	}
}

// LoadedByPrompt says that the prompt itself loaded a skill, which leaves no step.
func (w *Watcher) LoadedByPrompt(skill string) {
	if p, ok := w.watcher.(promptWatcher); ok {
		p.loadedByPrompt(skill)
	}
}

// Result decides the check, once the transcript has ended with t.
func (w *Watcher) Result(t transcript.Trace) (result record.CheckResult) {
	switch {
	case w.err != nil:
		result = evidence.Undecided("%v", w.err)
	case t.Accuracy.Calls == transcript.Absent && !kindOf(w.check).answerOnly:
		result = evidence.Undecided("the transcript is a result alone, with no tool calls; record it with --output-format stream-json --verbose")
	default:
		w.Said(t.Answer)
		result = w.watcher.result(t.Answer)
	}
	result.Name = w.check.Name
	if !w.scored {
		result.Evidence += " (not scored: it asks for the guidance under test)"
	}
	return result
}

// A firstMatch is the watcher of a check that some one step meets.
type firstMatch struct {
	// match returns the evidence that a step meets the check, or "".
	match   func(Step) string
	found   string
	missing string // the evidence if no step does
}

func (w *firstMatch) step(s Step) {
	if w.found == "" {
		w.found = w.match(s)
	}
}

func (w *firstMatch) result(string) record.CheckResult {
	return evidence.Decided(w.found != "", "%s", cmp.Or(w.found, w.missing))
}

// useResult is the result of a check that wants or forbids the use of a tool or
// skill. By names the step that used it, and is "" if none did.
func useResult(name, by string, wanted bool) record.CheckResult {
	switch {
	case by == "":
		return evidence.Decided(!wanted, "no step used %s", evidence.Quote(name))
	case wanted:
		return evidence.Decided(true, "%s", by)
	}
	return evidence.Decided(false, "used by %s", by)
}

// excluded reports whether a step only read the guidance, and so cannot meet a scored check.
func (s Step) excluded(scored bool) bool {
	return scored && s.Consults && s.Tool != transcript.ToolSkill
}

// output returns what the step printed. For a scored check, that is without the guidance's text.
func (s Step) output(scored bool) string {
	if scored {
		return s.OwnOutput()
	}
	return s.Output
}
