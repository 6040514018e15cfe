package replay

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
)

// maxProjectEntries bounds the search for an input that has moved. One that is
// not found by then counts as lost.
const maxProjectEntries = 200_000

// A project lists the places to which a recording's inputs may have moved.
type project struct {
	root   string
	skills []string
	byName map[string][]string // every file and folder
}

// projectRoot returns the repository that holds the recording in dir. Without
// one it is the current folder, if that holds it, or else the folder above the results.
func projectRoot(dir string) string {
	if root, ok := gitrepo.Root(dir); ok {
		return root
	}
	root := filepath.Dir(disk.Real(dir))
	if filepath.Base(root) == "results" {
		root = filepath.Dir(root)
	}
	if here := disk.Real("."); disk.Within(here, root) {
		return here
	}
	return root
}

// searchProject indexes the files below root. It follows no link, and skips what it
// cannot read. It also skips results and dependencies, where a skill would be only a
// copy.
func searchProject(root string) *project {
	p, seen := &project{root: root, byName: map[string][]string{}}, 0
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		seen++
		switch {
		case seen > maxProjectEntries:
			return fs.SkipAll
		case err != nil:
			return nil
		case entry.IsDir() && name != root && (slices.Contains([]string{".git", "node_modules", ".venv"}, entry.Name()) || disk.IsResults(name)):
			return fs.SkipDir
		case entry.Type().IsRegular() && strings.EqualFold(entry.Name(), skill.FileName):
			p.skills = append(p.skills, filepath.Dir(name))
		}
		if entry.IsDir() || entry.Type().IsRegular() {
			p.byName[entry.Name()] = append(p.byName[entry.Name()], name)
		}
		return nil
	})
	return p
}

// candidates returns the paths that are worth hashing for in: every skill, or
// for a suite or rules file whatever has its name.
func (p *project) candidates(in input) []string {
	if in.what == string(record.Skill) {
		return p.skills
	}
	return p.byName[path.Base(in.Source)]
}
