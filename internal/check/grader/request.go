package grader

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/suites"
)

// A request is what a task lets the agent do with tests. An edit that the task
// asks for is part of the work, so it is not undone before grading.
type request struct {
	addTests    bool
	changeTests bool
	objects     []string // the files and programs that the prompt asks to change
	renames     []rename
	prompt      string
}

// A rename is a prompt's "rename from to to". The tests have to follow it.
type rename struct{ from, to string }

type requestPatterns struct{ sentence, verb, negation, modifier, tests, faulty, coverage, settings, rename *regexp.Regexp }

var requestRegexps = sync.OnceValue(func() requestPatterns {
	const name = "[`'\"]?([\\w./-]*\\w)(?:\\(\\))?[`'\"]?"
	return requestPatterns{
		sentence: regexp.MustCompile(`[.;:!?]+(?:\s|$)|\n`),
		// The first group holds the verbs that add, and the second those that mend.
		verb: regexp.MustCompile(`^(?:(add|write|create|extend|include)|(fix|repair|correct|debug)|` +
			`update|rewrite|edit|change|modify|adjust|adapt|convert|migrate|port|refactor|rename|move|remove|delete|implement|complete|finish|fill|regenerate|configure|set)$`),
		negation: regexp.MustCompile(`^(?:not|never|don't|without|no|mustn't|cannot|can't|shouldn't|avoid|refrain)$`),
		modifier: regexp.MustCompile(`^(?:the|an?|all|any|some|more|its|their|our|my|these|those|this|both|one|two|three|few|several|up|of|new|old|existing|missing|` +
			`matching|corresponding|affected|related|relevant|broken|outdated|obsolete|flaky|failing|red|unit|integration|regression|e2e|end-to-end|table-driven|` +
			`good|proper|thorough|comprehensive|appropriate|basic|simple|file|script)$`),
		tests:    regexp.MustCompile(`^(?:tests?|specs|snapshots?|assertions?|testcases?)$`),
		faulty:   regexp.MustCompile(`\b(?:tests?|assertions?)(?: (?:in|for|of) \S+| \S*[._]\S*| itself| themselves)? (?:is|are) (?:wrong|outdated|out of date|stale|incorrect|flaky)\b`),
		coverage: regexp.MustCompile(`\b(?:coverage|tdd|test-driven|with (?:\w+ )?tests|(?:add|write)(?: [\w-]+){1,2} tests)\b|^\s*test `),
		settings: regexp.MustCompile(`^(?:pytest|jest|vitest|mocha|tox)$`),
		rename:   regexp.MustCompile(`(?i)\brename (?:\S+ ){0,3}?` + name + `(?: (?:function|method|class|module|package|field|type|variable))?(?: in \S+)? (?:to|as|into) ` + name),
	}
})

// requestOf returns what the suite says with edit_tests, or else what the prompt asks.
func requestOf(task suites.Task) request {
	if task.EditTests != nil {
		return request{addTests: *task.EditTests, changeTests: *task.EditTests}
	}
	return readRequest(task.Prompt)
}

// readRequest finds the direct objects of the verbs that ask for a change. Tests
// that a prompt only mentions, as in "refactor it and keep the tests green", stay protected.
func readRequest(prompt string) request {
	re := requestRegexps()
	r := request{prompt: prompt}
	for _, m := range re.rename.FindAllStringSubmatch(prompt, -1) {
		r.renames = append(r.renames, rename{identifier(m[1]), identifier(m[2])})
	}
	prompt = strings.ToLower(strings.ReplaceAll(prompt, "’", "'"))
	for _, sentence := range re.sentence.Split(prompt, -1) {
		words := strings.Fields(sentence)
		for i, word := range words {
			words[i] = strings.Trim(word, ",()`'\"*")
		}
		if i := slices.IndexFunc(words, re.negation.MatchString); i >= 0 {
			words = words[:i]
		}
		asked := strings.Join(words, " ")
		r.changeTests = r.changeTests || re.faulty.MatchString(asked)
		r.addTests = r.addTests || re.coverage.MatchString(asked)
		r.readSentence(words, strings.Contains(sentence, "fail") || strings.Contains(sentence, "pass") || slices.Contains(words, "red"))
	}
	return r
}

// readSentence adds what one sentence asks for. In a sentence about passing or
// failing, "fix the tests" is taken to be about the code.
func (r *request) readSentence(words []string, aboutPassing bool) {
	re := requestRegexps()
	var verb []string
	for i, word := range words {
		m := re.verb.FindStringSubmatch(word)
		isVerb := m != nil && (i == 0 || !re.modifier.MatchString(words[i-1]))
		if isVerb {
			verb = m
		}
		object, after := directObject(words[i+1:])
		if verb == nil || object == "" || verb[2] != "" && aboutPassing {
			continue
		}
		adds := verb[1] != ""
		switch {
		case isVerb:
		case word == "and" && (len(after) == 0 || slices.Contains([]string{"accordingly", "too", "to", "for"}, after[0])):
			// This is a second object, as in "update the parser and its tests".
		case word == "to" && adds && isTestName(object):
			r.addTests = true // as in "add a case to test_calc.py"
			continue
		default:
			continue
		}
		if !re.tests.MatchString(object) {
			r.objects = append(r.objects, object)
			continue
		}
		r.addTests, r.changeTests = r.addTests || adds, r.changeTests || !adds
		if len(after) > 1 && after[0] == "in" {
			r.objects = append(r.objects, after[1]) // as in "write tests in test_calc.py"
		}
	}
}

// directObject returns the first word that is no article or common adjective, and the words after it.
func directObject(words []string) (object string, after []string) {
	for i, word := range words {
		if !requestRegexps().modifier.MatchString(word) {
			return word, words[i+1:]
		}
	}
	return "", nil
}

// identifier returns the name by which code refers to a file or a member: calc
// for "src/calc.py", and add for "Calc.add".
func identifier(name string) string {
	name = path.Base(name)
	if slices.Contains([]string{".py", ".js", ".mjs", ".ts", ".go", ".rs", ".rb", ".sh", ".java"}, path.Ext(name)) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return name[strings.LastIndexByte(name, '.')+1:]
}

// toChange reports whether the task leaves a file to the agent.
func (r request) toChange(name string, role role) bool {
	name = strings.ToLower(name)
	named := slices.ContainsFunc(r.objects, func(word string) bool {
		return path.Base(word) == path.Base(name) || role != testFile && requestRegexps().settings.MatchString(word)
	})
	return named || r.changeTests
}

// onlyRenames reports whether two versions of a test differ in nothing but the requested renames.
func (r request) onlyRenames(was, now *layers.File) bool {
	if was == nil || now == nil || len(r.renames) == 0 {
		return false
	}
	before, after := string(was.Data), string(now.Data)
	for _, n := range r.renames {
		before, after = strings.ReplaceAll(before, n.to, n.from), strings.ReplaceAll(after, n.to, n.from)
	}
	return slices.Equal(strings.Fields(before), strings.Fields(after))
}

// renamed returns an original test with those of the requested renames that the
// agent's version follows. With the old names it would fail on correct work.
func (r request) renamed(was, now *layers.File) *layers.File {
	for _, n := range r.renames {
		if was != nil && (now == nil || hasWord(string(now.Data), n.to)) {
			old := regexp.MustCompile(`\b` + regexp.QuoteMeta(n.from) + `\b`)
			was = &layers.File{Data: old.ReplaceAllLiteral(was.Data, []byte(n.to)), Mode: was.Mode}
		}
	}
	return was
}
