// Package guidance says how the kinds of guidance differ, and which files agents
// take guidance from.
//
// Code that installs, hashes, hides, withdraws, audits or blinds guidance asks
// this package for a property of the kind, and does not name the kind. To add a
// kind, name it in package record, give it a row in kinds, and have package skill
// read it. If it reaches the agent in a new way, also add a property here and an
// entry to installers in package workspace.
package guidance

import "github.com/bench/bench/record"

// A Kind holds what differs between the kinds of guidance. The zero value, which
// stands for a kind that this release does not know, has no property.
type Kind struct {
	// OwnFolder means that the guidance is a folder named after it, with a SKILL.md
	// and any other files. The whole folder is hashed, installed among the agent's
	// skills, removed from the target and withdrawn before grading. The audit and
	// the judge's blinding recognise it by paths in that folder.
	OwnFolder bool
	// InRulesFile means that the guidance is a text, which is hashed with the files
	// that it imports and installed at the top of the agent's rules file. It is
	// removed and withdrawn by cutting that text out, and recognised by its lines.
	InRulesFile bool
	// Listed means that the agent is shown only a name and a description, from the
	// front matter, and opens the rest if it chooses. The audit and the judge's
	// blinding recognise that name, and a check or a trigger test can ask whether
	// the guidance was opened.
	Listed bool
}

var kinds = map[record.GuidanceKind]Kind{
	record.Skill: {OwnFolder: true, Listed: true},
	record.Rules: {InRulesFile: true},
}

// Of returns the properties of a kind.
func Of(kind record.GuidanceKind) Kind { return kinds[kind] }

// MainFile returns the name of the file that holds the text of the named guidance.
func (k Kind) MainFile(name string) string {
	if k.InRulesFile {
		return name
	}
	return SkillFile
}
