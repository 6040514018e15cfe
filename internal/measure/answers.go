package measure

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/record"
)

// AnswersInGuidance finds each condition whose guidance holds the very text that
// a check wants, where neither the prompt nor the baseline's guidance has it. An
// agent can meet such a check by copying. It needs no runs.
func AnswersInGuidance(e *record.Experiment) []record.AuditFinding {
	const named = 3 // checks in the evidence of one finding
	if len(e.Conditions) < 2 || e.Kind == record.KindTrigger {
		return nil
	}
	var findings []record.AuditFinding
	for _, c := range e.Conditions[1:] {
		found := answersIn(e, c)
		if len(found) == 0 || c.Name == record.Placebo {
			continue
		}
		text := strings.Join(found[:min(len(found), named)], "; ")
		if len(found) > named {
			text += "; and " + strconv.Itoa(len(found)-named) + " more"
		}
		kind := record.AnswerInGuidance
		findings = append(findings, record.AuditFinding{Kind: kind, Condition: c.Name, Evidence: text, Remedy: ruleOf(kind).remedy})
	}
	return findings
}

// answersIn describes each check whose answer is in the guidance of c.
func answersIn(e *record.Experiment, c record.Condition) []string {
	var found []string
	for _, task := range e.Tasks {
		for _, asked := range task.Checks {
			for _, text := range check.WantedTexts(asked) {
				if !distinctive(text) || !Scored(e, asked) || holdsText(strings.ToLower(task.Prompt), strings.ToLower(text)) {
					continue
				}
				if file := fileWith(c.Guidance, text); file != "" && fileWith(e.Conditions[0].Guidance, text) == "" {
					found = append(found, file+" holds "+evidence.Quote(text)+", which the check "+evidence.Quote(asked.Name)+" of "+task.Name+" wants")
					break
				}
			}
		}
	}
	return found
}

// fileWith names the first file of the guidance that holds text; "" if none does.
func fileWith(tested []record.Guidance, text string) string {
	for _, g := range tested {
		for _, file := range textsOf(g) {
			if !holdsText(file.Text, text) {
				continue
			}
			if guidance.Of(g.Kind).OwnFolder {
				return g.Name + "/" + file.Path
			}
			return file.Path
		}
	}
	return ""
}

// holdsText reports whether whole has text, other than within a longer word or number.
func holdsText(whole, text string) bool {
	inWord := func(s string, i int) bool {
		return i >= 0 && i < len(s) && s[i] < utf8.RuneSelf && (unicode.IsLetter(rune(s[i])) || unicode.IsDigit(rune(s[i])))
	}
	for from := 0; ; from++ {
		i := strings.Index(whole[from:], text)
		if i < 0 {
			return false
		}
		from += i
		startsMidWord := inWord(text, 0) && inWord(whole, from-1)
		endsMidWord := inWord(text, len(text)-1) && inWord(whole, from+len(text))
		if !startsMidWord && !endsMidWord {
			return true
		}
	}
}

// unusual matches a code with both letters and digits, a number of four digits
// that is no year or round, and a compound name such as retry_after or maxAge.
var unusual = regexp.MustCompile(`\pL[_-]?\d+[_-]?\pL|\pL[_-]?\d{3}|\d{3}[_-]?\pL|\d[\d.,]{2,}\d|\w_\w|\p{Ll}\p{Lu}|\w-\w+-\w|\p{Lu}{2}-\w`)

// roundNumber matches a year, and a number such as 1000 or 0.50.
var roundNumber = regexp.MustCompile(`^(?:(?:19|20)\d\d|\d[.,]?\d?[0,.]+)$`)

// distinctive reports whether a text is unlikely to be in the guidance by chance, as one
// or two ordinary words could be.
func distinctive(text string) bool {
	const shortest, phrase, longWord = 4, 3, 16
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return len(text) >= shortest && !roundNumber.MatchString(text) &&
		(unusual.MatchString(text) || len(words) >= phrase && len(text) >= 4*phrase || len(words) > 0 && len(text) >= longWord)
}
