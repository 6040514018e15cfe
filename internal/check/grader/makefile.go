package grader

import (
	"regexp"
	"slices"
	"strings"
)

// A makefile is the text of a Makefile. Only its plain rules are understood.
type makefile string

func makeRule(target string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(strings.ToValidUTF8(target, "")) + `\s*:.*\n?(?:\t.*\n?)*`)
}

// splitRule returns a rule's first line, its prerequisites and its recipe.
func splitRule(rule string) (head string, needs []string, recipe string) {
	head, recipe, _ = strings.Cut(rule, "\n")
	head, _, _ = strings.Cut(head, "#")
	_, list, _ := strings.Cut(head, ":")
	return head, strings.Fields(list), recipe
}

func (m makefile) rule(target string) string { return makeRule(target).FindString(string(m)) }

// commands returns a target's recipe as a shell script.
func (m makefile) commands(target string) string {
	_, _, recipe := splitRule(m.rule(target))
	return strings.NewReplacer("\t@", "\t", "$$", "$").Replace(testRegexps().makeVariable.ReplaceAllString(recipe, "$$VARIABLE"))
}

// testTargets returns the given targets, and those of their prerequisites that
// run tests. The other prerequisites build the work, and are the agent's to change.
func (m makefile) testTargets(targets []string) []string {
	found, seen := slices.Clone(targets), slices.Clone(targets)
	var visit func(target string) bool
	visit = func(target string) bool {
		runsTests := testRegexps().testTarget.MatchString(target) || slices.ContainsFunc(newSource("", m.commands(target)).calls, startsTests)
		_, needs, _ := splitRule(m.rule(target))
		for _, need := range needs {
			if !slices.Contains(seen, need) && m.rule(need) != "" {
				seen = append(seen, need)
				if visit(need) {
					found = append(found, need)
				}
			}
			runsTests = runsTests || slices.Contains(found, need)
		}
		return runsTests
	}
	for _, target := range targets {
		visit(target)
	}
	return found
}

// restoreIn returns the agent's Makefile with the recipes that m has for the
// test targets, and with the prerequisites by which one leads to another.
func (m makefile) restoreIn(agents string, targets []string) string {
	targets = m.testTargets(targets)
	for _, target := range targets {
		original := m.rule(target)
		if original != "" && makefile(agents).rule(target) == "" {
			agents += "\n" + original
			continue
		}
		_, needs, recipe := splitRule(original)
		agents = makeRule(target).ReplaceAllStringFunc(agents, func(rule string) string {
			head, has, is := splitRule(rule)
			dropped := slices.DeleteFunc(slices.Clone(needs), func(need string) bool {
				return !slices.Contains(targets, need) || slices.Contains(has, need)
			})
			if len(dropped) == 0 && (recipe == "" || strings.TrimSpace(is) == strings.TrimSpace(recipe)) {
				return rule
			}
			return strings.Join(append([]string{head}, dropped...), " ") + "\n" + strings.TrimRight(recipe, "\n") + "\n"
		})
	}
	return agents
}
