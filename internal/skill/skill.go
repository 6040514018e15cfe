// Package skill finds, reads, hashes, installs, lints and graphs guidance: a
// skill, which is a folder with a SKILL.md, or a rules file such as AGENTS.md.
//
// One list of files decides both what is installed and what is hashed, so a
// recording goes stale when what the agent saw has changed, and only then.
package skill

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/record"
)

// FileName is the name under which agents look for a skill.
const FileName = "SKILL.md"

// A Skill is a piece of guidance of either kind.
type Skill struct {
	Kind record.GuidanceKind
	// Name is safe to use as a folder's name. For rules it is the file's name.
	Name        string
	Description string
	Written     string // the whole file, as UTF-8 with "\n" line ends
	Text        string // what an agent gets: Written, and for rules the text of their imports
	Body        string // Text without the front matter
	Dir         string // the skill's folder; empty for rules and made-up skills
	File        string // the host path of Text; empty for made-up guidance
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
	Imports []Import // of rules, in the order in which they were met

	front    frontMatter
	problems []Problem       // those in Warnings
	files    []filetree.File // beside the main file
	home     checkout        // where a fetched skill came from
}

// Guidance describes s for the record.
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
		file := mainFile(path)
		if file == "" {
			return nil, fmt.Errorf("%s: %w", filepath.Join(path, FileName), os.ErrNotExist)
		}
		path = file
	}
	s, err := read(path)
	if err != nil {
		return nil, err
	}
	s.home = home
	return s, s.gather()
}

// mainFile returns the SKILL.md in dir, in any letter case, or "".
func mainFile(dir string) string {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read holds no skill
	for _, entry := range entries {
		if isMainFile(entry.Name()) && !entry.IsDir() {
			return filepath.Join(dir, entry.Name())
		}
	}
	return ""
}

func isMainFile(path string) bool { return strings.EqualFold(filepath.Base(path), FileName) }
