package check

import (
	"strings"

	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/record"
)

// answerKind asks that the agent's final answer matches a regexp.
var answerKind = kind{
	key:        "answer",
	field:      func(c record.Check) any { return c.Answer },
	negatable:  true,
	validate:   func(c *record.Check) error { return validateRegexps(c.Answer) },
	watch:      func(c record.Check, _ bool) watcher { return answerWatcher{c.Answer, c.Not} },
	answerOnly: true,
	wants:      func(c record.Check) []string { return literals(c.Answer) },
	needs:      func(c record.Check, s skillFiles) bool { return mustName(c.Answer, s.hasPath) },
}

type answerWatcher struct {
	regexp  string
	negated bool
}

func (answerWatcher) step(Step) {}

func (w answerWatcher) result(answer string) record.CheckResult {
	line := findLine(validRegexp("", w.regexp), answer)
	switch {
	case line != "" && w.negated:
		return evidence.Decided(false, "the answer has %s", line)
	case line != "":
		return evidence.Decided(true, "%s", line)
	case w.negated && strings.TrimSpace(answer) == "":
		// An empty answer lacks every forbidden word, and must not pass for that.
		return evidence.Decided(false, "there is no answer")
	}
	return evidence.Decided(w.negated, "the answer does not match %s", evidence.Quote(w.regexp))
}
