package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/suites"
)

// An ownedSuite is the suite that is kept with a skill, or why it cannot be read.
type ownedSuite struct {
	*suites.Suite
	err    error
	skill  *skill.Skill
	source int // the index of the source at which the skill was found
}

// ownSuite returns the suite that the named skills bring; nil if they bring none.
// An experiment has one suite, so several that differ are an error.
func (o Options) ownSuite(named [][]*skill.Skill) (*suites.Suite, error) {
	var found []ownedSuite
	for i, atSource := range named {
		for _, skill := range atSource {
			suite, err := suites.OfSkill(skill)
			isCopy := func(other ownedSuite) bool { return other.err == nil && other.Origin.Hash == suite.Origin.Hash }
			if err != nil || suite != nil && !slices.ContainsFunc(found, isCopy) {
				found = append(found, ownedSuite{suite, err, skill, i})
			}
		}
	}
	if len(found) == 0 {
		return nil, nil
	} else if len(found) > 1 {
		return nil, o.severalSuites(found, named)
	}
	own := found[0]
	if own.err != nil {
		return nil, own.err
	}
	// The suite of a fetched skill may not choose the target, because its build
	// command would run before the user is asked whether to trust the skill.
	if own.skill.Remote && own.Target != nil {
		if o.Repo == "" {
			return nil, fmt.Errorf("the suite of %s has a target to build; if you trust it, clone it and name the clone, or name a target with --repo", own.Origin.Source)
		}
		own.Target = nil
	}
	if n := len(named[own.source]); n > 1 {
		own.Warnings = append(own.Warnings, fmt.Sprintf("%d skills are tested together, on the tasks of %s alone", n, own.skill.Name))
	}
	return own.Suite, nil
}

// severalSuites names the suites, and the flags that would pick one of them.
func (o Options) severalSuites(found []ownedSuite, named [][]*skill.Skill) error {
	const maxNamed = 5
	var names []string
	for _, own := range found[:min(len(found), maxNamed)] {
		if own.err != nil {
			names = append(names, own.skill.Name+" (unreadable)")
		} else {
			names = append(names, own.skill.Name+" ("+prose.Count(len(own.Tasks), "task")+")")
		}
	}
	if more := len(found) - maxNamed; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	own := found[max(slices.IndexFunc(found, func(s ownedSuite) bool { return s.err == nil }), 0)]
	alone := o.Skills[own.source]
	if len(named[own.source]) > 1 {
		alone += "#" + own.skill.Name
	}
	text := fmt.Sprintf("%d skills have different suites of their own, and an experiment runs one suite: %s; test each by itself, as with --skill %s",
		len(found), strings.Join(names, ", "), shell.Quote(alone))
	if own.err == nil && own.Origin.Local {
		text += ", or test them all on one suite by adding --suite " + shell.Quote(own.Origin.Source)
	}
	return errors.New(text)
}
