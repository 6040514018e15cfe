package measure

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/shell"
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
		found := giveaways(e, c)
		if len(found) == 0 || c.Name == record.Placebo {
			continue
		}
		evidence := strings.Join(found[:min(len(found), named)], "; ")
		if len(found) > named {
			evidence += "; and " + strconv.Itoa(len(found)-named) + " more"
		}
		kind := record.AnswerInGuidance
		findings = append(findings, record.AuditFinding{Kind: kind, Condition: c.Name, Evidence: evidence, Remedy: ruleOf(kind).remedy})
	}
	return findings
}

// giveaways describes each check whose answer is in the guidance of c.
func giveaways(e *record.Experiment, c record.Condition) []string {
	var found []string
	for _, task := range e.Tasks {
		for _, check := range task.Checks {
			for _, text := range wantedTexts(check) {
				if !distinctive(text) || !Scored(e, check) || holdsText(strings.ToLower(task.Prompt), strings.ToLower(text)) {
					continue
				}
				if file := fileWith(c.Guidance, text); file != "" && fileWith(e.Conditions[0].Guidance, text) == "" {
					found = append(found, file+" holds "+quote(text)+", which the check "+quote(check.Name)+" of "+task.Name+" wants")
					break
				}
			}
		}
	}
	return found
}

// fileWith names the first file of the guidance that holds text; "" if none does.
func fileWith(guidance []record.Guidance, text string) string {
	for _, g := range guidance {
		for _, file := range textsOf(g) {
			if !holdsText(file.Text, text) {
				continue
			}
			if g.Kind == record.Skill {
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
		if !(inWord(text, 0) && inWord(whole, from-1)) && !(inWord(text, len(text)-1) && inWord(whole, from+len(text))) {
			return true
		}
	}
}

// wantedTexts returns the texts that a check looks for. What a command must
// hold is left out, since to teach a command is what guidance is for.
func wantedTexts(check record.Check) []string {
	switch {
	case check.Not:
		return nil
	case check.Contains != nil:
		return append(literals(check.Contains.Match), strings.TrimSpace(check.Contains.Text))
	case check.JSON != nil:
		return leaves(gjson.ParseBytes(check.JSON.Equals))
	case check.Ran != nil:
		return literals(check.Ran.Output)
	case check.Pattern != nil:
		return literals(check.Pattern.Output)
	case check.Run != "":
		return grepTexts(check.Run)
	}
	return literals(check.Output + check.Answer)
}

// literals returns the longest text that a regexp spells out, for each way to match it.
func literals(source string) []string {
	var texts []string
	for _, way := range spellings(source) {
		longest := slices.MaxFunc(strings.Split(way.text, gap), func(a, b string) int { return len(a) - len(b) })
		texts = append(texts, strings.TrimSpace(longest))
	}
	return texts
}

// leaves returns the strings and numbers in a JSON value.
func leaves(value gjson.Result) []string {
	if !value.IsObject() && !value.IsArray() {
		return []string{value.String()}
	}
	var texts []string
	for _, part := range value.ForEach {
		texts = append(texts, leaves(part)...)
	}
	return texts
}

// grepTexts returns what a grader's own command searches the workspace for, or compares with.
func grepTexts(command string) []string {
	var texts []string
	for _, c := range searches(command) {
		if !strings.Contains(c.Text, "$RESULTS") {
			texts = append(append(texts, searchedFor(c)), literals(searchedFor(c))...)
		}
	}
	for _, c := range shell.Parse(command).Calls {
		i := slices.IndexFunc(c.Args, func(arg string) bool { return arg == "=" || arg == "-eq" })
		if c.Is("test|[") && i > 0 && i+1 < len(c.Args) {
			texts = append(texts, c.Args[i-1], c.Args[i+1])
		}
	}
	return texts
}

// searches returns the calls of a grader's command that want a text to be found.
func searches(command string) []*shell.Call {
	return slices.DeleteFunc(slices.Clone(shell.Parse(command).Calls), func(c *shell.Call) bool {
		negated := strings.HasPrefix(c.Text, "!") || strings.Contains(command, "! "+c.Text) || c.Has("-v|--invert-match", "efABCm")
		return negated || !c.Is("grep|egrep|fgrep|rg") || searchedFor(c) == ""
	})
}

// searchedFor returns the pattern of a search; "" if it has none.
func searchedFor(c *shell.Call) string {
	if operands := c.Operands("fABCm"); len(operands) > 0 {
		return operands[0]
	}
	return ""
}

// unusual matches a code with both letters and digits, a number of four digits
// that is no year or round, and a compound name such as retry_after or maxAge.
var unusual = regexp.MustCompile(`\pL[_-]?\d+[_-]?\pL|\pL[_-]?\d{3}|\d{3}[_-]?\pL|\d[\d.,]{2,}\d|\w_\w|\p{Ll}\p{Lu}|\w-\w+-\w|\p{Lu}{2}-\w`)

// roundNumber matches a year, and a number such as 1000 or 0.50.
var roundNumber = regexp.MustCompile(`^(?:(?:19|20)\d\d|\d[.,]?\d?[0,.]+)$`)

// distinctive reports whether a text would hardly be in the guidance by chance.
// A word or two of ordinary language would.
func distinctive(text string) bool {
	const shortest, phrase, longWord = 4, 3, 16
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return len(text) >= shortest && !roundNumber.MatchString(text) &&
		(unusual.MatchString(text) || len(words) >= phrase && len(text) >= 4*phrase || len(words) > 0 && len(text) >= longWord)
}
