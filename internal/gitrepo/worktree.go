package gitrepo

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/textfile"
)

// A Worktree says which files of a folder git ignores or tracks. The folder may
// lie anywhere in a repository, or in none. Names are slash paths within it.
type Worktree struct {
	dir     string
	root    string             // of the repository; empty if there is none
	rules   map[string]ignores // by folder
	tracked map[string]bool    // files and the folders above them; nil until needed
}

// NewWorktree returns the Worktree at dir, whose path is free of links.
func NewWorktree(dir string) *Worktree {
	w := &Worktree{dir: dir}
	w.root, _ = Root(dir)
	w.rules = map[string]ignores{".": w.inherited().with(dir)}
	return w
}

// Ignores reports whether git would leave name out of a commit of everything.
func (w *Worktree) Ignores(name string, isDir bool) bool {
	return w.rulesIn(path.Dir(name)).match(path.Base(name), isDir) && !w.Tracks(name)
}

// Tracks reports whether name, or a file below it, is in the repository's index.
func (w *Worktree) Tracks(name string) bool {
	if w.root == "" {
		return false
	}
	if w.tracked == nil {
		w.tracked = map[string]bool{}
		for _, file := range indexOf(w.root) {
			for ; file != "." && !w.tracked[file]; file = path.Dir(file) {
				w.tracked[file] = true
			}
		}
	}
	inRepository, _ := disk.Name(w.root, filepath.Join(w.dir, name))
	return w.tracked[inRepository]
}

// indexOf lists the tracked files. It asks git about an index that go-git cannot read.
func indexOf(root string) []string {
	if repo, err := openLocal(root); err == nil {
		if index, err := repo.Storer.Index(); err == nil {
			names := make([]string, len(index.Entries))
			for i, entry := range index.Entries {
				names[i] = entry.Name
			}
			return names
		}
	}
	out, _ := runGit(context.Background(), root, "ls-files", "-z") // without git, nothing counts as tracked
	return strings.Split(out, "\x00")
}

func (w *Worktree) rulesIn(dir string) ignores {
	rules, ok := w.rules[dir]
	if !ok {
		rules = w.rulesIn(path.Dir(dir)).below(path.Base(dir)).with(filepath.Join(w.dir, dir))
		w.rules[dir] = rules
	}
	return rules
}

// inherited returns the ignore rules that come from outside the folder: from the
// user's settings, and from the repository that the folder lies in. That is where a
// .env is usually ignored.
func (w *Worktree) inherited() (rules ignores) {
	if w.root == "" {
		return rules
	}
	for _, file := range []string{usersIgnoreFile(), filepath.Join(w.root, ".git", "info", "exclude")} {
		rules = rules.withFile(disk.Real(file))
	}
	rel, _ := disk.Name(w.root, w.dir)
	if rel == "." {
		return rules
	}
	above := w.root
	for part := range strings.SplitSeq(rel, "/") {
		rules = rules.with(above)
		if rules.match(part, true) {
			return ignores{} // the repository ignores the whole folder, so its rules are not meant for it
		}
		rules, above = rules.below(part), filepath.Join(above, part)
	}
	return rules
}

// usersIgnoreFile returns the path of the rules that hold in all of the user's repositories.
func usersIgnoreFile() string {
	home, _ := os.UserHomeDir()
	if settings, err := config.LoadConfig(config.GlobalScope); err == nil {
		file := settings.Raw.Section("core").Option("excludesfile")
		if rest, inHome := strings.CutPrefix(file, "~/"); inHome {
			return filepath.Join(home, rest)
		} else if file != "" {
			return file
		}
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
}

// ignores are the rules that hold in one folder.
type ignores struct {
	patterns []gitignore.Pattern
	at       []string // the folder, from the outermost one that has rules
}

func (r ignores) below(name string) ignores {
	return ignores{r.patterns, append(slices.Clip(r.at), name)}
}

func (r ignores) with(dir string) ignores { return r.withFile(filepath.Join(dir, ".gitignore")) }

func (r ignores) withFile(file string) ignores {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return r
	}
	text, _ := textfile.Read(file)
	r.patterns = append(slices.Clip(r.patterns), ParseIgnores(text, r.at)...)
	return r
}

// ParseIgnores returns the patterns of a .gitignore in the folder whose path has the given parts.
func ParseIgnores(text string, folder []string) (patterns []gitignore.Pattern) {
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, slices.Clone(folder)))
		}
	}
	return patterns
}

func (r ignores) match(name string, isDir bool) bool {
	return gitignore.NewMatcher(r.patterns).Match(append(slices.Clip(r.at), name), isDir)
}
