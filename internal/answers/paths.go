package answers

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/yamlfile"
)

// A reference is a path that a suite's file names, relative to that file.
type reference struct {
	path     string
	solution bool
}

// pathKeys are the keys of a suite whose values are paths.
var pathKeys = []string{"files", "from", "bin", "tasks", "cases", "repo", "target", "dir", "references", "judge_skill"}

// references lists the paths named in v, which is the value of key.
func references(v yamlfile.Value, key string) []reference {
	var refs []reference
	switch {
	case v.IsMap():
		for _, entry := range v.Entries() {
			refs = append(refs, references(entry.Value, entry.Key)...)
		}
	case v.IsList():
		for _, item := range v.Items() {
			refs = append(refs, references(item, key)...)
		}
	case slices.Contains(pathKeys, key):
		refs = append(refs, reference{path: filetree.Slash(v.Text())})
	default:
		for _, name := range CasePaths(v.Text()) {
			refs = append(refs, reference{name, key == "solution"})
		}
	}
	return refs
}

var casePath = sync.OnceValue(func() *regexp.Regexp {
	// Within quotes a path may hold spaces.
	return regexp.MustCompile(`"\$\{?CASE\}?/([^"$]+)"|\$\{?CASE\}?"?/["']?([^\s"'$;&|<>()` + "`" + `]+)`)
})

// CasePaths returns the paths that a suite's command names below $CASE.
func CasePaths(command string) []string {
	if !strings.Contains(command, "CASE") {
		return nil
	}
	var paths []string
	for _, match := range casePath().FindAllStringSubmatch(command, -1) {
		paths = append(paths, path.Clean(match[1]+match[2]))
	}
	return paths
}

// OfTask returns the host paths of a task's own folder, which its commands know as
// $CASE, and of the files that those commands name in it. The files are listed too
// because the folder may be the target's root, which cannot be removed.
func OfTask(caseDir string, commands []string) []string {
	if caseDir == "" {
		return nil
	}
	paths := []string{caseDir}
	for _, command := range commands {
		for _, name := range CasePaths(command) {
			if filepath.IsLocal(name) {
				paths = append(paths, filepath.Join(caseDir, name))
			}
		}
	}
	return paths
}
