package check

import (
	"github.com/bench/bench/internal/action"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/record"
)

// outputKind asks that a successful tool call printed something. A help text does
// not count, nor a command that only echoes the agent's own words.
var outputKind = kind{
	key:      "output",
	field:    func(c record.Check) any { return c.Output },
	validate: func(c *record.Check) error { return validateRegexps(c.Output) },
	watch:    watchOutput,
	wants:    func(c record.Check) []string { return literals(c.Output) },
	needs:    func(c record.Check, s skillFiles) bool { return mustName(c.Output, s.hasPath) },
}

func watchOutput(c record.Check, scored bool) watcher {
	wanted := validRegexp("", c.Output)
	match := func(s Step) string {
		onlyEchoes := len(s.Calls) > 0 && !s.AnyCall(func(c *action.Call) bool { return !c.IsEcho() })
		if s.excluded(scored) || !s.Succeeded() || s.Help || onlyEchoes {
			return ""
		}
		if line := findLine(wanted, s.output(scored)); line != "" {
			return s.Describe() + " printed " + line
		}
		return ""
	}
	return &firstMatch{match: match, missing: "no successful tool call printed " + evidence.Quote(c.Output)}
}
