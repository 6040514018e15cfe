package suites

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/criteria"
	"github.com/bench/bench/internal/yamlfile"
	"github.com/bench/bench/record"
)

// The keys of an assertion that say what is wanted: in prose, and as a value.
var (
	sentenceKeys = []string{"text", "description", "assertion", "criterion", "criteria", "check", "rubric"}
	detailKeys   = []string{
		"type", "pattern", "regex", "phrase", "phrases", "value", "values", "expected", "file", "path", "target", "tool",
		"ignore_case", "case_sensitive",
	}
)

// assertion makes a check of another tool's assertion, which is a sentence or
// keys. With forbidden, it tells what a good run does not do. The check is the
// zero value if the assertion holds nothing that bench can decide.
func (l *loader) assertion(v yamlfile.Value, forbidden bool) (record.Check, error) {
	if !v.IsMap() {
		return record.Check{Judge: prose(v), Not: forbidden}, nil
	}
	var written struct {
		Name     string  `json:"name"`
		Weight   float64 `json:"weight"`
		Critical bool    `json:"critical"`
	}
	var negated bool
	if err := errors.Join(v.Decode(&written), v.Get("negate", "negated", "not", "invert").Decode(&negated)); err != nil {
		return record.Check{}, err
	}
	if written.Weight < 0 || written.Weight > 1e6 {
		return record.Check{}, v.Place().Errorf("weight must be above 0, and at most a million")
	}
	// The first call does not mark keys as read. If no exact check results, the keys
	// that it looked at are still reported as unused.
	check, exact := l.exactCheck(v.Untracked(), negated != forbidden)
	if exact {
		check, _ = l.exactCheck(v, negated != forbidden)
		check.Name = cmp.Or(sentenceOf(v), check.Name)
	} else {
		check = criterionOf(v, written.Name, negated)
		check.Not = check.Not != forbidden
	}
	if !asksSomething(check) {
		l.warn("%s: bench can decide nothing in this assertion, so it is left out; say in its text what is wanted", v.Place())
		return record.Check{}, nil
	}
	if !v.Untracked().Get("weight").IsNull() && written.Weight == 0 {
		l.warn("%s: this assertion has weight 0, so it is left out", v.Place())
		return record.Check{}, nil
	}
	check.Name, check.Weight, check.Critical = cmp.Or(written.Name, check.Name), written.Weight, written.Critical
	return check, nil
}

func sentenceOf(v yamlfile.Value) string {
	var sentences []string
	for _, entry := range v.Entries() {
		if slices.Contains(sentenceKeys, entry.Key) {
			sentences = append(sentences, prose(entry.Value))
		}
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

// criterionOf writes an assertion out for the judge. It returns the zero value if the
// assertion has nothing but a type. If it has both a value and a sentence, negated
// applies to the value alone, since the sentence already describes the wanted result.
func criterionOf(v yamlfile.Value, name string, negated bool) record.Check {
	sentence, hasValue := sentenceOf(v), false
	var details []string
	for _, entry := range v.Entries() {
		if slices.Contains(detailKeys, entry.Key) {
			details, hasValue = append(details, entry.Key+": "+prose(entry.Value)), hasValue || entry.Key != "type"
		}
	}
	if v.Get("command", "script").Exists() && sentence == "" || !hasValue && sentence+name == "" {
		return record.Check{}
	}
	guard := negated && hasValue
	if guard {
		details, negated = append(details, "negated: this must not be found"), false
	}
	sentence = cmp.Or(sentence, name)
	if len(details) > 0 {
		sentence += " (" + strings.Join(details, "; ") + ")"
	}
	return record.Check{Judge: strings.TrimSpace(sentence), Not: negated, Guard: guard}
}

// spelledOut puts the negation of a criterion into its words, for the judge.
func spelledOut(check record.Check) record.Check {
	if check.Not && check.Judge != "" {
		check.Not, check.Guard, check.Judge = false, true, criteria.Forbidden+check.Judge
	}
	return check
}

// exactCheck returns the check that decides a typed assertion with no judge, if
// there is one. Tools disagree on whether a bare "contains" or "regex" is about the
// answer or the files, so that is left to the judge, who sees both.
func (l *loader) exactCheck(v yamlfile.Value, negated bool) (check record.Check, ok bool) {
	kind, opposite := typeOf(v.Get("type").Text())
	negated = negated != opposite
	if expected := v.Untracked().Get("expected").Text(); expected == "true" || expected == "false" {
		negated = negated != (v.Get("expected").Text() == "false")
	}
	switch kind {
	case "file_exists", "exists", "file_created":
		check = record.Check{Exists: fileOf(v, "path", "file", "value"), Not: negated}
		if strings.Contains(check.Exists, "*") {
			check = foundAnywhere(check.Exists, negated)
		}
	case "tool_used", "tool_called", "tool_call", "tool":
		check.Tool = v.Get("tool", "tool_name", "value").Text()
		if negated {
			check.Tool, check.NotTool = "", check.Tool
		}
	case "command", "command_succeeds", "":
		// An assertion's command becomes a grader, except in two cases. If it names one of the suite's
		// own scripts, it would not find that script, since graders run in the workspace. If the
		// assertion has a description and no type, the command may be one that the agent is meant to
		// run.
		command, isGrader := v.Get("command").Text(), kind != "" || sentenceOf(v) == ""
		if isGrader && !negated && !v.Get("expected", "expected_output", "pattern", "value").Exists() && !l.namesOwnFile(command) {
			check.Run = command
		}
	default:
		check = textCheck(v, kind)
		check.Not = negated
	}
	return check, validateCheck(&check) == nil
}

// typeOf returns a type such as file_not_contains without its negation, and
// whether it had one.
func typeOf(written string) (kind string, negated bool) {
	words := strings.FieldsFunc(strings.ToLower(written), func(r rune) bool { return r == '_' || r == '-' })
	rest := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "not" || word == "no" })
	return strings.Join(rest, "_"), len(rest) < len(words)
}

// textCheck returns the check for a type that looks for text or a pattern in a
// place that it names; the zero value for any other.
func textCheck(v yamlfile.Value, kind string) record.Check {
	answers := []string{"output", "response", "answer"}
	place, test, _ := strings.Cut(kind, "_")
	if place != "file" && !slices.Contains(answers, place) {
		place, test = v.Get("target").Text(), kind
	}
	wanted := v.Get("pattern", "regex", "phrase", "value")
	if !wanted.Exists() && !v.Get("expected", "values", "phrases").Exists() && kind != test {
		wanted = v.Get("text")
	}
	expr := wanted.Text()
	switch isPattern := v.Get("pattern", "regex").Exists(); {
	case expr == "":
		return record.Check{}
	case test == "matches" || test == "regex" || test == "contains_pattern" || test == "contains" && isPattern:
	case test == "contains" || test == "contains_phrase":
		expr = regexp.QuoteMeta(expr)
	default:
		return record.Check{}
	}
	if v.Get("ignore_case").Text() == "true" || v.Get("case_sensitive").Text() == "false" {
		expr = "(?i)" + expr
	}
	switch file := fileOf(v, "path", "file"); {
	case file != "":
		return record.Check{Contains: &record.Contains{File: file, Match: expr}}
	// The dialect that has contains_pattern and phrase applies them to the answer.
	case slices.Contains(answers, place) || place == "" && (test == "contains_pattern" || v.Get("phrase").Exists()):
		return record.Check{Answer: expr}
	}
	return record.Check{}
}

func fileOf(v yamlfile.Value, keys ...string) string {
	return strings.TrimPrefix(v.Get(keys...).Text(), foreignWorkspace+"/")
}

// foundAnywhere asks for a file, or a pattern of files, in any folder of the workspace.
func foundAnywhere(name string, negated bool) record.Check {
	name = strings.Trim(strings.TrimPrefix(name, "./"), "/")
	test, label := "-n", "exists "
	if negated {
		test, label = "-z", "not exists "
	}
	pattern := strings.NewReplacer("**/", "", "[", `\[`, "'", `'\''`).Replace(name)
	return record.Check{Name: label + name, Run: "test " + test + ` "$(find . -name .git -prune -o -path '*/` + pattern + `' -print)"`}
}

// namesOwnFile reports whether a command names a file in the suite's folder.
func (l *loader) namesOwnFile(command string) bool {
	return slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		host, err := l.tree.Resolve(l.tree.Dir, strings.Trim(word, `"'`))
		return err == nil && !isDir(host)
	})
}

// prose returns text as it is, and any other value as JSON.
func prose(v yamlfile.Value) string {
	if v.IsText() || v.IsNull() || len(v.Items()) == 0 {
		return strings.TrimSpace(v.Text())
	}
	var raw json.RawMessage
	_ = v.Decode(&raw) // any value can be written as JSON
	return string(raw)
}
