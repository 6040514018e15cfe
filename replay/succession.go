package replay

import (
	"slices"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
)

// A succession says what follows a recording whose inputs have changed or gone.
type succession struct {
	successors []*entry
	// gap names something of the recording that they all lack. They take its place only if it is empty.
	gap string
}

func (c *catalog) successionOf(e *entry) *succession {
	if e.succession != nil {
		return e.succession
	}
	s := &succession{}
	if !c.isCurrent(e) {
		s.successors = c.successors(e)
	}
	if len(s.successors) > 0 {
		s.gap = c.notRerun(e, s.successors)
	}
	e.succession = s
	return s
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
	return in.real == later.real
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
