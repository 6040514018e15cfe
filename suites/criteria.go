package suites

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/bench/bench/record"
)

// openingOf matches a criterion that asks only whether the named skill was opened,
// as in "The agent did not read x/SKILL.md". Its group is the negation.
func openingOf(skill string) *regexp.Regexp {
	const verb = `(?:read|load|open|invoke|activate|trigger|use|select|consult|reference)(?:s|d|ed)?`
	return regexp.MustCompile(`(?i)^(?:the )?(?:agent )?(?:should |must )?((?:does |did |do )?not |never )?` +
		verb + `(?:,? (?:or |and )?` + verb + `)* (?:the )?` +
		`(?:(?:[\w./-]*/)?` + regexp.QuoteMeta(strings.ToValidUTF8(skill, "")) + `[ /])?(?:skill(?:'s)? )?(?:SKILL\.md|skill)(?: file)?` +
		`(?: before [^,;.]*| first)?\.?$`)
}

// byTranscript takes such a criterion from the judge, who is kept from knowing
// of the skill, and so would fail every run on it or pass every one.
func (e *evals) byTranscript(check record.Check) record.Check {
	m := e.opening.FindStringSubmatch(strings.ReplaceAll(check.Judge, "`", ""))
	if m == nil || e.skill == "" {
		return check
	}
	check.Name, check.Judge = cmp.Or(check.Name, checkName(check)), ""
	if m[1] == "" {
		check.Skill = e.skill
	} else {
		check.NotSkill = e.skill
	}
	return check
}
