package workspace

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// A removal lists what must go from a folder before an agent sees it. Paths are
// slash paths. Its exported fields are part of a cache key.
type removal struct {
	Guidance []string          // the guidance under test, and its copies
	Answers  []string          // evals, suites and results
	Rewrites map[string]string // the new text of rules files that held the guidance among other text
	skills   map[string]string // the names of the skills in Guidance, by their folders
	files    int               // the number of files that remain
	ofTarget bool              // the folder is the target, and not a task's files
}

func (r *removal) paths() []string {
	return slices.Concat(r.Guidance, r.Answers, slices.Collect(maps.Keys(r.Rewrites)))
}

// removes reports whether name, or a folder above it, must go.
func (r *removal) removes(name string) bool {
	covers := func(removed string) bool { return name == removed || strings.HasPrefix(name, removed+"/") }
	return slices.ContainsFunc(r.Guidance, covers) || slices.ContainsFunc(r.Answers, covers)
}

// apply carries the removal out in dir. Its files may be hard links into the cache,
// so a file that is rewritten is replaced, and never edited in place.
func (r *removal) apply(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range r.paths() {
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		if text, ok := r.Rewrites[name]; ok {
			if err := root.WriteFile(name, []byte(text), 0o644); err != nil {
				return err
			}
		}
		// Folders that are now empty go too: an empty .claude/skills would show the
		// baseline that a skill was there.
		for name = path.Dir(name); name != "." && root.Remove(name) == nil; {
			name = path.Dir(name)
		}
	}
	return nil
}

// notes says what was removed from the named place.
func (r *removal) notes(place string) (notes []string) {
	if names := slices.Concat(r.Guidance, slices.Sorted(maps.Keys(r.Rewrites))); len(names) > 0 {
		notes = append(notes, "Removed the guidance under test from "+place+", for every condition: "+someOf(names)+".")
	}
	if len(r.Answers) > 0 {
		notes = append(notes, "Removed evals, suites or results from "+place+", for every condition: "+someOf(r.Answers)+".")
	}
	return notes
}
