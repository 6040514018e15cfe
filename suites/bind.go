package suites

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/record"
)

// Bind adapts a suite from another tool to the conditions that have guidance. Such a
// suite checks whether one named skill was opened, and the skill under test may have
// another name, so Bind rewrites those checks. If the conditions' skills differ in
// name, each name gets a copy of the check with an equal share of its weight.
func (s *Suite) Bind(guided []conditions.Condition) {
	if s.Subject == "" {
		return
	}
	var names []string
	for _, c := range guided {
		if name := nameIn(c, s.Subject); name == "" {
			s.Warnings = append(s.Warnings, "the suite is for the skill "+s.Subject+", which is not among those that a condition tests")
		} else if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return
	}
	for i, task := range s.Tasks {
		s.Tasks[i].Checks = nil
		for _, check := range task.Checks {
			s.Tasks[i].Checks = append(s.Tasks[i].Checks, forEachName(check, s.Subject, names)...)
		}
	}
}

// nameIn returns the name that the skill called subject has in c, or "" if c lacks it.
func nameIn(c conditions.Condition, subject string) string {
	name := ""
	for _, component := range c.Components {
		g := component.Guidance()
		if g.Name == subject || name == "" && (len(c.Components) == 1 || isAlias(g.Name, subject)) {
			name = g.Name
		}
	}
	return name
}

// forEachName returns a check on subject, or on one of its files, once for each name.
func forEachName(check record.Check, subject string, names []string) []record.Check {
	file, about := strings.CutPrefix(check.Skill+check.NotSkill, subject)
	if !about || file != "" && file[0] != '/' {
		return []record.Check{check}
	}
	checks := slices.Repeat([]record.Check{check}, len(names))
	for i, name := range names {
		if check.Skill != "" {
			checks[i].Skill = name + file
		} else {
			checks[i].NotSkill = name + file
		}
		if len(names) > 1 {
			checks[i].Name += " (" + name + ")"
			checks[i].Weight = cmp.Or(check.Weight, 1) / float64(len(names))
		}
	}
	return checks
}
