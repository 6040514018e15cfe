package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/record"
)

// A baselineRank is how clearly a condition's name says that it is the baseline.
type baselineRank int

const (
	notBaseline  baselineRank = iota
	byLetter                  // "a-...", as opposed to "b-..."
	byOldVersion              // it has an earlier version of the guidance
	byNoGuidance
)

// These are the words that a baseline's name may consist of. A name with any other
// word may be that of a skill, such as version-control or plain-english, and is not
// taken for a baseline.
var (
	unguidedWords = []string{"plain", "baseline", "base", "control", "vanilla", "none", "unguided", "unprimed", "withoutskill", "noskill"}
	negations     = []string{"no", "without", "off"}
	olderWords    = []string{"old", "oldskill", "before", "previous"}
	guidanceWords = []string{"skill", "skills", "guidance", "guide", "rules", "agents", "claude", "md"}
	neutralWords  = []string{"agent", "arm", "condition", "group", "run"}
)

// rankAsBaseline ranks a condition's name, given the names of all conditions. It tries
// the name both whole and without the words that all the names share, so that
// "fd-plain" is found beside "fd-guided".
func rankAsBaseline(name string, all []string) baselineRank {
	words := wordsOf(name)
	own := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return !slices.ContainsFunc(all, func(other string) bool { return !slices.Contains(wordsOf(other), word) })
	})
	if s := max(rankWords(words), rankWords(own)); s != notBaseline {
		return s
	}
	if startsWithWord(name, "a") && slices.ContainsFunc(all, func(other string) bool { return startsWithWord(other, "b") }) {
		return byLetter
	}
	return notBaseline
}

func startsWithWord(name, word string) bool { return slices.Index(wordsOf(name), word) == 0 }

func rankWords(words []string) baselineRank {
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		isLabel := len(word) == 1 || strings.Trim(word, "v0123456789") == "" // as in a-plain or plain-v2
		return isLabel || slices.Contains(neutralWords, word)
	})
	has := func(list []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	only := func(lists ...[]string) bool { return includes(slices.Concat(lists...), words, strings.EqualFold) }
	switch {
	case has(unguidedWords) && only(unguidedWords), has(negations) && only(negations, guidanceWords, unguidedWords):
		return byNoGuidance
	case has(olderWords) && only(olderWords, guidanceWords):
		return byOldVersion
	}
	return notBaseline
}

// chooseBaseline puts the baseline first: the condition asked for, or else the one
// whose name marks it as such. If the names do not tell, it fails. A guess, such as by
// the alphabet, could reverse the sign of every effect.
func chooseBaseline(e *record.Experiment, asked, dir string) error {
	if asked != "" {
		return putFirst(e, asked, dir)
	}
	if len(e.Conditions) < 2 {
		return nil
	}
	var best []string
	top, names := byLetter, e.ConditionNames()
	for _, c := range e.Conditions {
		if s := rankAsBaseline(c.Name, names); s > top {
			best, top = []string{c.Name}, s
		} else if s == top {
			best = append(best, c.Name)
		}
	}
	if len(best) > 1 && slices.Contains(best, record.Plain) {
		best = []string{record.Plain}
	}
	if len(best) != 1 {
		return fmt.Errorf("%s: cannot tell which of %s is the baseline; name it with --baseline", dir, shortList(names, ", "))
	}
	if top == byLetter {
		e.Notes = append(e.Notes, fmt.Sprintf("%s was taken as the baseline for its letter alone. If it is not, name the baseline with --baseline.", best[0]))
	}
	return putFirst(e, best[0], dir)
}

func putFirst(e *record.Experiment, name, dir string) error {
	i := slices.Index(e.ConditionNames(), name)
	if i < 0 {
		return fmt.Errorf("--baseline %s: %s has no such condition; it has %s", name, dir, shortList(e.ConditionNames(), ", "))
	}
	baseline := e.Conditions[i]
	e.Conditions = slices.Insert(slices.Delete(e.Conditions, i, i+1), 0, baseline)
	return nil
}
