package check

import (
	"path"
	"strings"

	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/record"
)

// Needs reports whether a check cannot be met without g, as when it asks that one
// of a skill's scripts ran. The target is nil if the experiment has none.
func Needs(c record.Check, g record.Guidance, target *record.Target) bool {
	k := kindOf(c)
	return guidance.Of(g.Kind).OwnFolder && !c.Not && k.needs != nil && k.needs(c, skillFiles{g, target})
}

// skillFiles tells whether a word in a check refers to a file of one skill.
type skillFiles struct {
	skill  record.Guidance
	target *record.Target
}

// hasPath reports whether a word is a path in the skill. A file's name alone
// is not enough: an agent may write a report.md where the skill has a model of one.
func (s skillFiles) hasPath(word string) bool {
	_, known := guidance.FileNamed(s.skill, word)
	word = "/" + word + "/"
	return known && strings.Count(word, "/") > 2 ||
		strings.Contains(word, "/skills/"+s.skill.Name+"/") || strings.Contains(word, "/"+s.skill.Name+"/SKILL.md/")
}

// hasCommand is hasPath for a word of a command, where a script's name alone is enough.
func (s skillFiles) hasCommand(word string) bool {
	file, ok := guidance.FileNamed(s.skill, word)
	return s.hasPath(word) || ok && guidance.IsScript(file)
}

// hasProgram is hasCommand for the name of a program. A script that is named like
// the target's program does not count, since every condition has the target.
func (s skillFiles) hasProgram(name string) bool {
	_, isScript := guidance.FileNamed(s.skill, "scripts/"+name)
	return s.hasCommand(name) || isScript && (s.target == nil || path.Base(s.target.Bin) != name)
}
