package skill

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/secret"
)

// project returns the folder from which the rules of s may import: the checkout
// that they were fetched in, else their repository, else their own folder.
func (s *Skill) project() filetree.Tree {
	if s.checkout.Dir != "" {
		return s.checkout.Tree
	}
	dir := filepath.Dir(disk.Real(s.File))
	if root, ok := gitrepo.Root(dir); ok {
		return filetree.Tree{Dir: root}
	}
	// A folder such as .claude belongs to the project above it.
	if home, _ := os.UserHomeDir(); strings.HasPrefix(filepath.Base(dir), ".") && filepath.Dir(dir) != disk.Real(home) {
		dir = filepath.Dir(dir)
	}
	return filetree.Tree{Dir: dir}
}

// privateFiles returns a test for the slash paths in the folder of s that stay
// on the author's machine: what git ignores, and files of variables.
func (s *Skill) privateFiles() func(name string) bool {
	work := gitrepo.NewWorktree(s.Dir)
	committed := s.checkout.Dir != ""
	// An installer may add the whole skill to .gitignore. Every file is then ignored,
	// so being ignored does not mark a file as private.
	useIgnores := !committed && !work.Ignores(filepath.Base(s.File), false)
	return func(name string) bool {
		if name == "." || filetree.InNodeModules(name+"/") {
			return false // the skill's scripts need their packages
		}
		info, err := os.Lstat(filepath.Join(s.Dir, name))
		isDir := err == nil && info.IsDir()
		if base := path.Base(name); secret.IsEnvFile(base) && !isDir {
			return base == ".env" || !strings.Contains(s.Text, base) || !committed && !work.Tracks(name)
		}
		return useIgnores && work.Ignores(name, isDir)
	}
}
