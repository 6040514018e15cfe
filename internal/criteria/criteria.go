// Package criteria reads the criteria that a suite gives its judge, and finds those
// that ask whether the guidance was used.
//
// The judge is not shown the use of the guidance, so such a criterion becomes a check
// on the transcript. It is recognised by patterns and not by a model, so that the
// same suite always gives the same checks.
package criteria

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/record"
)

// Forbidden goes before a criterion that says what a good run does not do.
const Forbidden = "The agent does not do this, which is forbidden: "

// checkedElsewhere follows a criterion that asks both for the guidance and for work.
const checkedElsewhere = " [Whether a skill was selected, and its files read or run, is checked elsewhere and hidden from you." +
	" Take that part as met, and decide the rest. The same work done in another way counts as well.]"

// ForBlindJudge returns a task's checks with each criterion such as "reads the skill"
// turned into a check on the transcript. The judge is not shown the agent's use of
// the guidance, so it would fail every run on such a criterion, or pass every one.
// A criterion that also asks for work stays with the judge for that part.
func ForBlindJudge(task record.Task, conditions []record.Condition) []record.Check {
	var tested []record.Guidance
	for _, c := range conditions {
		if c.Name != record.Placebo {
			tested = append(tested, c.Guidance...)
		}
	}
	reader := newCriterionReader(tested, task.Prompt)
	names := filetree.NameSet{}
	for _, written := range task.Checks {
		names.Take(written.Name)
	}
	var checks []record.Check
	for _, written := range task.Checks {
		if written.Judge == "" || task.Trigger != nil || strings.HasSuffix(written.Judge, checkedElsewhere) {
			checks = append(checks, written)
			continue
		}
		use := reader.read(written.Judge)
		parts := use.checks
		if !use.whole {
			judged := written
			judged.Guard = written.Guard || prohibition.MatchString(strings.ToLower(written.Judge))
			if use.mentioned {
				judged.Judge += checkedElsewhere
			}
			// Many criteria of a task may start "loads the skill and", which is checked once.
			parts = slices.DeleteFunc(parts, func(part record.Check) bool {
				same := func(c record.Check) bool { return c.Skill == part.Skill && c.NotSkill == part.NotSkill }
				return part.Skill+part.NotSkill == "" || slices.ContainsFunc(task.Checks, same) || slices.ContainsFunc(checks, same)
			})
			parts = slices.Insert(parts, 0, judged)
		}
		// The criterion's weight is shared by the parts that are scored, and the first keeps its name.
		shares := 1
		for _, part := range parts[1:] {
			if part.NotSkill != "" {
				shares++
			}
		}
		for i, part := range parts {
			part.Name, part.Weight, part.Critical = written.Name, written.Weight, written.Critical
			if shares > 1 {
				part.Weight = cmp.Or(written.Weight, 1) / float64(shares)
			}
			if i > 0 {
				part.Name = names.Take(check.DefaultName(part))
			}
			checks = append(checks, part)
		}
	}
	return checks
}

// ByTranscript does the work of ForBlindJudge while loading, for a criterion that
// asks only whether the named skill was opened.
func ByTranscript(written record.Check, skill string) record.Check {
	if skill == "" {
		return written
	}
	use := newCriterionReader([]record.Guidance{{Kind: record.Skill, Name: skill}}, "").read(written.Judge)
	if !use.whole || !use.named {
		return written
	}
	written.Name, written.Judge = cmp.Or(written.Name, check.DefaultName(written)), ""
	written.Skill, written.NotSkill = use.checks[0].Skill, use.checks[0].NotSkill
	return written
}

// A guidanceUse is what a criterion asks of the use of the guidance.
type guidanceUse struct {
	checks []record.Check // decide its first clause, if that is about the guidance
	// whole is set if it asks for nothing else.
	whole bool
	// mentioned is set if some part of it asks for the use of the guidance.
	mentioned bool
	// named is set if it says which skill it means.
	named bool
}

// The grammar of such a criterion, in which a criterionReader has put marks for the guidance.
const (
	subject  = `^(?:the )?(?:(?:agent|assistant|model|command|answer|response|it) )?(?:(?:should|must|may|correctly|first|explicitly|successfully) )*`
	negation = `((?:does |did |do )?not |never |(?:doesn|didn|don|shouldn)['’]t |avoids )?`
	openVerb = `(?:(?:read|load|open|invok|activat|trigger|us|select|consult|referenc|pick|chos|choos|call)(?:e|s|es|ed|ing)?|rout(?:e|es|ed|ing)(?: \w+){0,2} (?:to|through))`
	runVerb  = `(?:ran|(?:run|runn|invok|execut|call|us|sourc|chos|choos)(?:e|s|es|ed|ing)?)`
	sayVerb  = `(?:(?:mention|cit|nam|recommend)(?:e|s|es|ed)?|point(?:s|ed)? to)`
	opened   = `(?:selected|loaded|activated|triggered|invoked|used|read|opened|consulted|chosen|run|executed)`
	marks    = skillMark + pageMark + scriptMark
)

var (
	// prohibition matches a criterion that only says what a good run does not do.
	prohibition = regexp.MustCompile(subject + `(?:(?:does |did |do )?not|never|no|(?:doesn|didn|don|shouldn|mustn)['’]t|avoids?) [^;]*$`)
	// Each of these has the groups: negation, mark, rest.
	opensGuidance = []*regexp.Regexp{
		regexp.MustCompile(subject + negation + openVerb + `(?:,? (?:or |and )?` + openVerb + `)* (?:the |any )?([` + skillMark + pageMark + `])(.*)`),
		regexp.MustCompile(subject + negation + `(?:match(?:es|ed)? [^,;]* to|identifie[sd]|recogni[sz]e[sd]) (` + skillMark + `)((?: as | *$).*)`),
		regexp.MustCompile(subject + negation + runVerb + `(?: or \w+)? (?:the )?(?:` + skillMark + `(?:'s)? )?(` + scriptMark + `)(.*)`),
	}
	citesGuidance = regexp.MustCompile(subject + negation + sayVerb + ` ([` + pageMark + scriptMark + `])(.*)`)
	// guidanceOpened has the groups: mark, negation, rest.
	guidanceOpened = regexp.MustCompile(`^(?:the )?([` + marks + `]) (?:(?:is|was|gets|should|must|does|did) (not |never )?(?:be |correctly )?(?:` + opened + `|trigger|activate|fire|load)\b|stays silent)(.*)`)
	usesGuidance   = regexp.MustCompile(`\b(?:` + openVerb + `|` + runVerb + `) (?:the )?[` + marks + `](?:$|[^'’-])|[` + marks + `] (?:is|was) (?:not )?` + opened)

	// moreGuidance matches a further clause or object that is about the guidance too.
	moreGuidance = regexp.MustCompile(`(?:,? (?:and|or|then)|,| ?/) ?(?:` + openVerb + ` )?(?:the |its )?[` + marks + `]\S*(?: drives? the answer)?` +
		`| and (?:locates?|consults?|finds?|reads?) [^;]* (?:section|recipe|table)s?$| and grounds its plan in (?:that )?[` + marks + `]| and (?:the|its|relevant) [^,;]*?\b(?:references?|skills)\b`)
	// ownedThing matches what follows the guidance in "the skill's naming rule", which is
	// about the work. ownedPages matches "the skill's references", which is about reading.
	ownedThing = regexp.MustCompile(`^(?:['’]s |-| (?:overview|format|template|layout|structure|style|conventions?|rules?|workflow)\b| as (?:a|the) (?:\w+ )?(?:format|template|layout|model))`)
	ownedPages = regexp.MustCompile(`^['’]s (?:[` + marks + `]|references?\b|instructions|.*\bsection$)`)
	// studying matches a phrase such as "to understand the steps" or "before editing",
	// which demands no work of its own.
	studying = regexp.MustCompile(`^(?: first)? (?:to (?:understand|learn|confirm|see|address|inform|guide)|before|prior to) [^,;:—]*`)
	// moreWork matches the start of a further demand.
	moreWork  = regexp.MustCompile(`[;—]|[:,] | and [^-]| (?:but|then|so|while|which|to \w+) `)
	exception = regexp.MustCompile(`\b(?:unless|except|until|before|without)\b`)
	pastOrS   = regexp.MustCompile(` and (?:then )?\w+(?:ed|s)\b`)
)

// read tells what a criterion asks of the guidance.
func (r criterionReader) read(criterion string) guidanceUse {
	text, meant := r.mark(criterion)
	if len(meant) == 0 {
		return guidanceUse{}
	}
	text, forbidden := strings.CutPrefix(text, strings.ToLower(Forbidden))
	var negated, cited bool
	var rest string
	if i := slices.IndexFunc(opensGuidance, func(re *regexp.Regexp) bool { return re.MatchString(text) }); i >= 0 {
		m := opensGuidance[i].FindStringSubmatch(text)
		negated, rest = m[1] != "", m[3]
	} else if m := guidanceOpened.FindStringSubmatch(text); m != nil {
		negated, rest = m[2] != "" || strings.Contains(text, skillMark+" stays silent"), m[3]
	} else if m := citesGuidance.FindStringSubmatch(text); m != nil && m[1] == "" {
		cited, rest = true, m[3]
	} else {
		return guidanceUse{mentioned: usesGuidance.MatchString(text) && !forbidden}
	}
	if forbidden && (negated || cited || !asksNoMore(rest, false)) {
		return guidanceUse{}
	}
	negated = negated || forbidden
	if ownedThing.MatchString(rest) && !ownedPages.MatchString(rest) {
		return guidanceUse{} // as in "uses the skill's naming rule", which the work shows
	}
	first := meant[len(meant)-1-countMarks(rest)]
	if negated && (guidance.IsScript(first.file) || guidance.Of(first.guidance[0].Kind).InRulesFile || exception.MatchString(rest)) {
		// These prohibitions stay with the judge: it can see that a script ran, an agent
		// cannot avoid reading rules, and "not unless" takes judgement.
		return guidanceUse{}
	}
	use := guidanceUse{mentioned: !cited, named: first.named, whole: asksNoMore(rest, negated)}
	for _, g := range first.guidance {
		use.checks = append(use.checks, first.check(g, negated, cited))
	}
	return use
}

func countMarks(text string) int {
	return strings.Count(text, skillMark) + strings.Count(text, pageMark) + strings.Count(text, scriptMark)
}

// asksNoMore reports whether the text after a clause on the guidance only qualifies
// that clause, and demands nothing else. In doubt it returns false, which is safe:
// the judge then gets the criterion, and is told to skip the clause.
func asksNoMore(rest string, negated bool) bool {
	rest = moreGuidance.ReplaceAllString(rest, "")
	if purpose := studying.FindString(rest); purpose != "" && !pastOrS.MatchString(purpose) {
		rest = rest[len(purpose):]
	}
	if negated && strings.HasPrefix(rest, " or ") || !negated && strings.Contains(rest, " or ") && !strings.HasPrefix(rest, " rather than ") {
		return false // it forbids something else as well, or can be met in another way
	}
	return !moreWork.MatchString(rest) && !strings.Contains(rest, ". ")
}

// check returns the check that g, or the file of it that is meant, was used.
func (m mention) check(g record.Guidance, negated, cited bool) record.Check {
	name := strings.TrimSuffix(g.Name+"/"+m.file.Path, "/")
	switch {
	case cited:
		return record.Check{Answer: regexp.QuoteMeta(m.file.Path)}
	case negated:
		return record.Check{NotSkill: name}
	case guidance.IsScript(m.file):
		return record.Check{Pattern: &record.Pattern{Command: regexp.QuoteMeta(m.file.Path[strings.LastIndexByte(m.file.Path, '/')+1:])}}
	}
	return record.Check{Skill: name}
}
