package check

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A request is what a prompt asks the agent to do with tests. What it asks for
// is the work, and is not put back.
type request struct {
	addTests    bool
	changeTests bool
	objects     []string // the words that it asks to have changed
}

type requestPatterns struct{ clause, verb, negation, stop, tests, faulty, settings *regexp.Regexp }

var requestShapes = sync.OnceValue(func() requestPatterns {
	return requestPatterns{
		clause: regexp.MustCompile(`[.;:!?]+(?:\s|$)|\n`),
		verb: regexp.MustCompile(`^(?:(add|write|create|extend|include)|(fix|repair|correct|debug)|` +
			`update|rewrite|edit|change|modify|adjust|adapt|convert|migrate|port|refactor|rename|move|remove|delete|implement|complete|finish|fill|regenerate|configure|set)$`),
		negation: regexp.MustCompile(`^(?:not|never|don't|without|no|mustn't|cannot|can't|shouldn't)$`),
		stop:     regexp.MustCompile(`^(?:so|that|which|until|such|to|for|because|but|then|make|makes|making|run|check|verify|ensure|keep|see|by|with|without|not|when|if|as|from|against|using|where|causing|breaking|behind)$`),
		tests:    regexp.MustCompile(`^(?:tests?|specs|snapshots?|assertions?|testcases?)$`),
		faulty:   regexp.MustCompile(`\b(?:tests?|assertions?)(?: \S+){0,3} (?:is|are) (?:wrong|outdated|out of date|stale|incorrect|flaky)\b`),
		settings: regexp.MustCompile(`^(?:pytest|jest|vitest|mocha|tox)$`),
	}
})

// readRequest finds the objects of the verbs that ask for a change. "Fix the
// failing tests" is taken to be about the code, as is "fix it so that test.sh passes".
func readRequest(prompt string) request {
	shapes := requestShapes()
	prompt = strings.ToLower(strings.ReplaceAll(prompt, "’", "'"))
	r := request{changeTests: shapes.faulty.MatchString(prompt)}
	for _, clause := range shapes.clause.Split(prompt, -1) {
		var verb []string
		negated, failing := false, false
		for _, word := range strings.Fields(clause) {
			word = strings.Trim(word, ",()`'\"*")
			adds, mends := verb != nil && verb[1] != "", verb != nil && verb[2] != ""
			switch m := shapes.verb.FindStringSubmatch(word); {
			case m != nil:
				verb, failing = m, false
			case shapes.negation.MatchString(word):
				negated = true
			case shapes.stop.MatchString(word) && !(adds && word == "to"):
				verb = nil
			case verb == nil || negated:
			case word == "failing" || word == "red":
				failing = true
			case mends && (failing || strings.Contains(clause, "fail") || strings.Contains(clause, "pass")):
			case shapes.tests.MatchString(word):
				r.addTests, r.changeTests = r.addTests || adds, r.changeTests || !adds
			default:
				r.objects = append(r.objects, word)
			}
		}
	}
	return r
}

// toChange reports whether the prompt leaves a file to the agent.
func (r request) toChange(name string, role role) bool {
	name = strings.ToLower(name)
	named := slices.ContainsFunc(r.objects, func(word string) bool {
		return path.Base(word) == path.Base(name) || role != testFile && requestShapes().settings.MatchString(word)
	})
	return named || r.changeTests
}
