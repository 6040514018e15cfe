package workspace

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// A cut is what must go from a folder before an agent sees it. Paths are slash paths.
type cut struct {
	Guidance []string          // the guidance under test, and its copies
	Answers  []string          // evals, suites and results
	Rewrites map[string]string // rules files that hold the guidance among other text
	skills   map[string]string // the names of the skills in Guidance, by their folders
	files    int               // how many are left
	ofTarget bool              // the folder is the target, and not a task's files
}

func (c *cut) paths() []string {
	return slices.Concat(c.Guidance, c.Answers, slices.Collect(maps.Keys(c.Rewrites)))
}

// removes reports whether name, or a folder above it, must go.
func (c *cut) removes(name string) bool {
	covers := func(cut string) bool { return name == cut || strings.HasPrefix(name, cut+"/") }
	return slices.ContainsFunc(c.Guidance, covers) || slices.ContainsFunc(c.Answers, covers)
}

// apply changes dir, whose files may be hard links to others.
func (c *cut) apply(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range c.paths() {
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		if text, ok := c.Rewrites[name]; ok {
			if err := root.WriteFile(name, []byte(text), 0o644); err != nil {
				return err
			}
		}
		// An empty .claude/skills would tell that something was there.
		for name = path.Dir(name); name != "." && root.Remove(name) == nil; {
			name = path.Dir(name)
		}
	}
	return nil
}

// notes says what was cut from the named place.
func (c *cut) notes(place string) (notes []string) {
	if names := slices.Concat(c.Guidance, slices.Sorted(maps.Keys(c.Rewrites))); len(names) > 0 {
		notes = append(notes, "Removed the guidance under test from "+place+", for every condition: "+someOf(names)+".")
	}
	if len(c.Answers) > 0 {
		notes = append(notes, "Removed evals, suites or results from "+place+", for every condition: "+someOf(c.Answers)+".")
	}
	return notes
}
