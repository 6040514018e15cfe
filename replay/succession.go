package replay

import (
	"slices"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/record"
)

// A succession lists the recordings that may supersede one whose suite or guidance has
// changed or gone. A superseded recording counts as history, and not as stale.
type succession struct {
	successors []*entry
	// gap names an agent, condition or task of the old recording that the successors lack.
	// They supersede it only if gap is empty.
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

// successors returns the other recordings of the same suite and guidance, newest
// first. A successor must be later than old or else up to date, as an earlier
// recording is once an edit has been undone.
func (c *catalog) successors(old *entry) []*entry {
	return slices.DeleteFunc(c.others(old), func(e *entry) bool {
		if e.header.Kind != old.header.Kind || e.header.ID == old.header.ID {
			return true
		}
		for _, in := range c.inputsOf(old) {
			if (in.Local || in.what == suiteInput) && !slices.ContainsFunc(c.inputsOf(e), in.hasLaterVersion) {
				return true
			}
		}
		return !e.header.Created.After(old.header.Created) && !c.isCurrent(e)
	})
}

// hasLaterVersion reports whether later is another version of in. An input that has
// no path, or is no longer at it, is known by its name.
func (in locatedInput) hasLaterVersion(later locatedInput) bool {
	switch {
	case in.what != later.what || in.Local != later.Local:
		return false
	case !in.Local || in.state == lost:
		return in.name == later.name
	}
	return in.real == later.real
}

// notRerun names an agent, condition or task of old that its successors lack; "" if
// they have all. Providers retire models, so an agent and model may be missing if a
// new one, which no recording of the old version used, was run in its place.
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

// sameLocalHash reports whether b has the hash of a. If a is not local, it cannot go
// stale, and matches anything.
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

// notRerunBy names a condition or task of old that no successor ran with the agent.
// The baseline is not required, since a new version is often compared with the last
// one. Nor is a task that the suite no longer has.
func notRerunBy(agent string, old *record.Experiment, successors []*entry) string {
	for _, condition := range old.ConditionNames()[1:] {
		having := slices.DeleteFunc(slices.Clone(successors), func(e *entry) bool {
			return !slices.Contains(e.header.ConditionNames(), condition) || !slices.Contains(agentsOf([]*entry{e}), agent)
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
