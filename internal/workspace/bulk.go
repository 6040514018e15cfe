package workspace

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/bench/bench/internal/gitrepo"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/record"
)

// The names that mark files as made by a tool, in a project with no .gitignore for them.
var (
	dependencyFolders = []string{"node_modules", "bower_components", "vendor", "site-packages", ".venv", "Pods", ".yarn", ".pnpm-store", ".bundle", ".terraform"}
	cacheFolders      = []string{"__pycache__", ".cache", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".gradle", ".turbo", ".parcel-cache", ".npm"}
	buildFolders      = []string{"build", "dist", "target", "obj", "_build", "coverage", "htmlcov", ".next", ".nuxt", ".svelte-kit", "CMakeFiles"}
	lockFiles         = []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "go.sum", "bun.lockb"}
)

// A folderRules is what holds for the files in one folder.
type folderRules struct {
	ignores []gitignore.Pattern
	// bulk is the kind of file that the name of the folder, or of one above it, implies.
	bulk  record.Bulk
	cache bool
}

// A folderIndex finds the rules of each folder of a workspace once.
type folderIndex struct {
	files   layers.Stack
	folders map[string]folderRules
}

func newFolderIndex(files layers.Stack) folderIndex {
	return folderIndex{files, map[string]folderRules{}}
}

func (x folderIndex) rules(dir string) folderRules {
	r, known := x.folders[dir]
	if known {
		return r
	}
	var parts []string
	if dir != "." {
		r, parts = x.rules(path.Dir(dir)), strings.Split(dir, "/")
	}
	if r.bulk == record.Dependency {
		return r // nothing further down can change that
	}
	switch name := path.Base(dir); {
	case slices.Contains(cacheFolders, name):
		r.bulk, r.cache = record.Dependency, true
	case slices.Contains(dependencyFolders, name), dir != "." && x.has(path.Join(dir, "pyvenv.cfg")):
		r.bulk = record.Dependency
	case slices.Contains(buildFolders, name), strings.HasSuffix(name, ".egg-info"):
		r.bulk = record.Built
	}
	text, _ := readText(x.files, path.Join(dir, ".gitignore")) // most folders have none
	r.ignores = append(slices.Clip(r.ignores), gitrepo.ParseIgnores(text, parts)...)
	x.folders[dir] = r
	return r
}

func (x folderIndex) has(name string) bool {
	_, ok := x.files.Lstat(name)
	return ok
}

// bulkOf says whether a changed file is a dependency, build output or ignored; it
// returns "" for the agent's own work. For a file that existed at the start, the
// caller uses the index of that time, so that the agent cannot hide an edit by adding
// the file to .gitignore. Such a file is not judged by its folder's name either,
// since a project may keep sources in build/ or vendor/.
func (x folderIndex) bulkOf(name string, existed bool) record.Bulk {
	r := x.rules(path.Dir(name))
	switch {
	case r.cache, path.Ext(name) == ".lock", slices.Contains(lockFiles, path.Base(name)):
		return record.Dependency
	case r.bulk != "" && !existed:
		return r.bulk
	case gitignore.NewMatcher(r.ignores).Match(strings.Split(name, "/"), false):
		return cmp.Or(r.bulk, record.Ignored)
	}
	return ""
}

var bulkOrder = []record.Bulk{"", record.Ignored, record.Built, record.Dependency}

// ByImportance returns changes in the order in which to spend limited room on
// them: the agent's own files, and then each kind of bulk. Within a kind the
// folders take turns, so that a flood in one does not crowd out another.
func ByImportance(changes []record.Change) []record.Change {
	var ordered []record.Change
	for _, bulk := range bulkOrder {
		kind := slices.DeleteFunc(slices.Clone(changes), func(c record.Change) bool { return c.Bulk != bulk })
		slices.SortFunc(kind, func(a, b record.Change) int { return strings.Compare(a.Path, b.Path) })
		ordered = append(ordered, roundRobin(kind, 0)...)
	}
	return ordered
}

// roundRobin takes one file from each folder in turn, at every depth. The paths are
// sorted, and share their first start bytes. Files that are directly in that shared
// folder count as one more folder.
func roundRobin(changes []record.Change, start int) []record.Change {
	queues := [][]record.Change{nil}
	for rest := changes; len(rest) > 0; {
		folder, _, nested := strings.Cut(rest[0].Path[start:], "/")
		if !nested {
			queues[0], rest = append(queues[0], rest[0]), rest[1:]
			continue
		}
		n := 1
		for n < len(rest) && strings.HasPrefix(rest[n].Path[start:], folder+"/") {
			n++
		}
		queues, rest = append(queues, roundRobin(rest[:n], start+len(folder)+1)), rest[n:]
	}
	var ordered []record.Change
	for len(ordered) < len(changes) {
		queues = slices.DeleteFunc(queues, func(queue []record.Change) bool { return len(queue) == 0 })
		for i, queue := range queues {
			ordered, queues[i] = append(ordered, queue[0]), queue[1:]
		}
	}
	return ordered
}
