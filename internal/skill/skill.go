// Package skill finds, reads, hashes, installs, lints and graphs guidance: a
// skill, which is a folder with a SKILL.md, or a rules file such as AGENTS.md.
//
// One list of files decides both what is installed and what is hashed, so a
// recording goes stale when what the agent saw has changed, and only then. Package
// answers decides which files are left off that list.
package skill

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/record"
)

// FileName is the name under which agents look for a skill.
const FileName = guidance.SkillFile

// A Skill is one piece of guidance, ready to install. Despite the name it may be a
// rules file; Kind tells.
type Skill struct {
	Kind record.GuidanceKind
	// Name is safe to use as a folder's name. For rules it is the file's name.
	Name        string
	Description string
	Written     string // the whole file, as UTF-8 with "\n" line ends
	Text        string // what an agent gets: Written, and for rules the text of their imports
	Body        string // Text without the front matter
	Dir         string // the skill's folder; empty for rules and a skill made from text
	File        string // the host path of Text; empty for guidance made from text
	// Manual marks a skill that agents never open by themselves.
	Manual   bool
	Origin   record.Origin // Source is absolute if Local
	Remote   bool          // fetched from someone else's repository
	Warnings []string      // reasons why an agent may drop it
	// Withheld lists the slash paths in Dir that no agent sees: evals, suites
	// and results.
	Withheld []string
	// Private lists the slash paths in Dir that are not installed because git
	// ignores them, or because they hold the values of variables.
	Private []string
	Imports []Import // the files that rules import, in the order in which they are named

	front    frontMatter
	problems []Problem       // the Warnings, with their lines
	files    []filetree.File // those that are installed beside the main file
	checkout checkout        // where a fetched skill came from
}

// Properties says how the kind of guidance that s is gets installed and found.
func (s *Skill) Properties() guidance.Kind { return guidance.Of(s.Kind) }

// Guidance describes s as a results folder stores it.
func (s *Skill) Guidance() record.Guidance {
	return record.Guidance{Kind: s.Kind, Name: s.Name, Origin: s.Origin, Text: s.Text}
}

// Hash returns what Origin.Hash is now for the local guidance at path.
func Hash(path string) (string, error) {
	s, err := loadPath(path, checkout{})
	if err != nil {
		return "", err
	}
	return s.Origin.Hash, nil
}

// Committed returns the guidance in file, which is part of the checkout at root.
// It reads nothing outside root.
func Committed(root, file string) (*Skill, error) {
	tree, err := filetree.Open(root)
	if err != nil {
		return nil, err
	}
	return loadPath(file, checkout{Tree: tree})
}

// loadPath loads one skill's folder or file, or a rules file. home is empty for
// the user's own files.
func loadPath(path string, home checkout) (*Skill, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		file := guidance.SkillFileIn(path)
		if file == "" {
			return nil, fmt.Errorf("%s: %w", filepath.Join(path, FileName), os.ErrNotExist)
		}
		path = file
	}
	s, err := read(path)
	if err != nil {
		return nil, err
	}
	s.checkout = home
	return s, s.loadFiles()
}
