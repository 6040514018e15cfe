package replay

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
)

// checkFreshness marks each of our recordings whose local inputs have changed
// or gone: as history if other recordings take its place, and else as stale or unchecked.
func checkFreshness(recordings []*Recording, o Options) {
	c := newCatalog(o)
	own := slices.DeleteFunc(slices.Clone(recordings), func(r *Recording) bool { return r.Experiment.Format == 0 })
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
	var successors []*entry
	if !r.catalog.isCurrent(r.entry) {
		successors = r.catalog.successors(r.entry)
	}
	remedy := "Run the experiment again."
	if len(successors) > 0 {
		if gap := r.catalog.notRerun(r.entry, successors); gap != "" {
			remedy = fmt.Sprintf("%s does not take its place, since it lacks %s. Record that too, or remove this recording.", successors[0].dir, gap)
			successors = nil
		}
	}
	for _, s := range successors {
		r.successors = append(r.successors, s.dir)
	}
	for _, in := range r.catalog.inputsOf(r.entry) {
		switch {
		case in.state == unchanged:
		case in.state == relocated:
			r.problemf(Note, "", "The %s %s has moved to %s, and is unchanged.", in.what, in.name, in.path)
		case len(r.successors) > 0:
			r.problemf(History, "", "The %s %s has changed since it was recorded, and %s takes its place.", in.what, in.path, r.successors[0])
		case in.state == changed:
			r.problemf(Stale, "", "The %s %s has changed since it was recorded. %s", in.what, in.path, remedy)
		default:
			r.problemf(Unchecked, "", "The %s is not at %s from the recording, and no unchanged copy was found in the project, so it is not known whether it has changed. "+
				"If it has not, keep it in one repository with the recording. If it has: %s", in.what, in.Source, remedy)
		}
	}
}

// Current leaves out the recordings that are history, and whose place is taken
// by another of those given.
func Current(recordings []*Recording) []*Recording {
	return slices.DeleteFunc(slices.Clone(recordings), func(r *Recording) bool {
		return slices.ContainsFunc(recordings, func(other *Recording) bool {
			return slices.Contains(r.successors, filepath.Clean(other.Dir))
		})
	})
}

// successors returns the other recordings of the same inputs that are later or,
// as after an edit was undone, up to date. The newest comes first.
func (c *catalog) successors(old *entry) []*entry {
	return slices.DeleteFunc(c.others(old), func(e *entry) bool {
		if e.header.Kind != old.header.Kind || e.header.ID == old.header.ID {
			return true
		}
		for _, in := range c.inputsOf(old) {
			if (in.Local || in.what == suiteInput) && !slices.ContainsFunc(c.inputsOf(e), in.continuesAs) {
				return true
			}
		}
		return !e.header.Created.After(old.header.Created) && !c.isCurrent(e)
	})
}

// continuesAs reports whether later is another version of in. An input that has
// no path, or is no longer at it, is known by its name.
func (in locatedInput) continuesAs(later locatedInput) bool {
	switch {
	case in.what != later.what || in.Local != later.Local:
		return false
	case !in.Local || in.state == lost:
		return in.name == later.name
	}
	return disk.Real(in.path) == disk.Real(later.path)
}

// notRerun names an agent, condition or task of old that its successors lack; ""
// if they have all. Models are retired, so an agent may give way to one that no
// recording of the old version had.
func (c *catalog) notRerun(old *entry, successors []*entry) string {
	before := agentsOf(append(slices.DeleteFunc(c.others(old), func(e *entry) bool {
		return !sameVersion(old.header, e.header) || !includes(inputsOf(e.header), inputsOf(old.header), sameLocalHash)
	}), old))
	mine, after := agentsOf([]*entry{old}), agentsOf(successors)
	dropped := slices.DeleteFunc(slices.Clone(before), func(agent string) bool { return slices.Contains(after, agent) })
	newcomers := 0
	for _, agent := range after {
		gap := notRerunBy(agent, old.header, successors)
		switch {
		case gap != "" && slices.Contains(mine, agent):
			return gap + " for " + agent
		case gap == "" && !slices.Contains(before, agent):
			newcomers++
		}
	}
	for _, agent := range dropped {
		if newcomers < len(dropped) && slices.Contains(mine, agent) {
			return "the agent " + agent
		}
	}
	return ""
}

// sameLocalHash takes any input that cannot go stale as matched.
func sameLocalHash(a, b input) bool { return !a.Local || a.Hash == b.Hash }

// agentsOf names each agent and model of the recordings once.
func agentsOf(entries []*entry) (names []string) {
	for _, e := range entries {
		for _, a := range e.header.Agents {
			names = append(names, prose.Join(" ", a.Name, a.Model))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// notRerunBy names a condition or task of old that the agent has in no successor.
// The baseline may be another, as when a new version is set against the last, and
// a task that the suite no longer has is not asked for.
func notRerunBy(agent string, old *record.Experiment, successors []*entry) string {
	for _, condition := range old.ConditionNames()[1:] {
		having := slices.DeleteFunc(slices.Clone(successors), func(e *entry) bool {
			return e.header.ConditionIndex(condition) < 0 || !slices.Contains(agentsOf([]*entry{e}), agent)
		})
		if len(having) == 0 {
			return "the condition " + condition
		}
		for _, task := range old.Tasks {
			if !slices.ContainsFunc(having, func(e *entry) bool { return !slices.Contains(e.header.OmittedTasks, task.Name) }) {
				return "the task " + task.Name
			}
		}
	}
	return ""
}
