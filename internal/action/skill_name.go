package action

import (
	"slices"
	"strings"
)

// SameSkill reports whether an agent's name for a skill, which may start with
// that of a plugin, means the skill called name.
func SameSkill(agents, name string) bool {
	return strings.EqualFold(agents, name) || strings.EqualFold(agents[strings.LastIndexByte(agents, ':')+1:], name)
}

// HasSkill reports whether one of an agent's names for skills means the skill called name.
func HasSkill(list []string, name string) bool {
	return slices.ContainsFunc(list, func(s string) bool { return SameSkill(s, name) })
}
