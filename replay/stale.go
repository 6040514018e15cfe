package replay

import (
	"fmt"
	"path/filepath"
	"slices"
)

// checkFreshness adds a problem to each results folder whose local suite or guidance
// has changed or gone. It is History if other recordings supersede it, and otherwise
// Stale or Unchecked.
func checkFreshness(recordings []*Recording, o Options) {
	c := newCatalog(o)
	own := slices.DeleteFunc(slices.Clone(recordings), func(r *Recording) bool { return r.Experiment.Foreign() })
	for _, r := range own {
		r.catalog, r.entry = c, c.add(r.Dir, r.Experiment)
		r.entry.recording = r
		parent := filepath.Join(r.Dir, "..")
		if !slices.Contains(c.unread, parent) {
			c.unread = append(c.unread, parent)
		}
	}
	for _, r := range own {
		r.checkInputs()
	}
}

func (r *Recording) checkInputs() {
	remedy := "Run the experiment again."
	if s := r.catalog.successionOf(r.entry); s.gap != "" {
		remedy = fmt.Sprintf("%s does not take its place, since it lacks %s. Record that too, or remove this recording.", s.successors[0].dir, s.gap)
	} else {
		for _, e := range s.successors {
			r.Successors = append(r.Successors, e.dir)
		}
	}
	for _, in := range r.catalog.inputsOf(r.entry) {
		switch {
		case in.state == unchanged:
		case in.state == relocated:
			r.problemf(Note, "", "The %s %s has moved to %s, and is unchanged.", in.what, in.name, in.path)
		case len(r.Successors) > 0:
			r.problemf(History, "", "The %s %s has changed since it was recorded, and %s takes its place.", in.what, in.path, r.Successors[0])
		case in.state == changed:
			r.problemf(Stale, "", "The %s %s has changed since it was recorded. %s", in.what, in.path, remedy)
		default:
			r.problemf(Unchecked, "", "The %s is not at %s from the recording, and no unchanged copy was found in the project, so it is not known whether it has changed. "+
				"If it has not, keep it in one repository with the recording. If it has: %s", in.what, in.Source, remedy)
		}
	}
}
