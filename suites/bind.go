package suites

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
)

// Bind points the checks on a foreign suite's Subject at the guidance of each
// condition, which may have another name. Where rivals differ in name, each gets
// an equal share of a check, so that none is held to it alone.
func (s *Suite) Bind(conditions [][]*skill.Skill) {
	if s.Subject == "" {
		return
	}
	var names []string
	for _, guidance := range conditions {
		if name := standIn(s.Subject, guidance); name == "" {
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
			s.Tasks[i].Checks = append(s.Tasks[i].Checks, bound(check, s.Subject, names)...)
		}
	}
}

// standIn returns the name of the guidance that is meant by subject; "" if none is.
func standIn(subject string, guidance []*skill.Skill) string {
	name := ""
	for _, skill := range guidance {
		if skill.Name == subject || name == "" && (len(guidance) == 1 || isAlias(skill.Name, subject)) {
			name = skill.Name
		}
	}
	return name
}

// bound returns a check on subject, or on one of its files, once for each name.
func bound(check record.Check, subject string, names []string) []record.Check {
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
